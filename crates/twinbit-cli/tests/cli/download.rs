//! Downloads from a stand-in for the model hub, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::fixture::{Desk, Run};

/// Serves the desk's model as `test/tiny`, and breaks off every reply after 40,000 bytes.
/// Returns its address and the offsets that it has been asked for.
fn unreliable_hub(desk: &Desk) -> (String, Arc<Mutex<Vec<usize>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (folder, offsets) = (desk.path("model"), Arc::new(Mutex::new(Vec::new())));
    let log = offsets.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let range = request.iter().find_map(|line| line.strip_prefix("range: bytes="));
            let start = range.map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
            log.lock().unwrap().push(start);
            let name =
                request[0].split(' ').nth(1).unwrap().strip_prefix("/test/tiny/resolve/main/");
            let (status, bytes) = match name {
                Some(name) => {
                    (if start > 0 { 206 } else { 200 }, std::fs::read(folder.join(name)).unwrap())
                }
                None => (404, Vec::new()),
            };
            let body = &bytes[start..];
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nETag: \"1\"\r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body[..body.len().min(40_000)]).unwrap();
        }
    });
    (address, offsets)
}

#[test]
fn a_broken_download_resumes_and_then_needs_no_network() {
    let desk = Desk::new();
    let (hub, offsets) = unreliable_hub(&desk);
    let command = |line| {
        let mut command = desk.command(line);
        command.env("HF_ENDPOINT", &hub).env("NO_PROXY", "127.0.0.1");
        command
    };
    let message = command("index photos --model test/absent").stderr_with_code(1);
    assert!(message.contains("test/absent") && message.contains("404"), "{message}");
    assert!(!desk.path("photos/.twinbit").exists());

    command("index photos --model test/tiny").finish(0);
    let weights =
        |folder: &str| std::fs::read(desk.path(folder).join("model.safetensors")).unwrap();
    assert!(weights("model") == weights("cache/models/test/tiny"));
    assert!(offsets.lock().unwrap().drain(..).any(|offset| offset > 0));
    assert_eq!(command("search boat --in photos").lines().len(), 3);
    assert!(offsets.lock().unwrap().is_empty());
}
