//! Downloads a model's files into the cache. A file gets its final name only once it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use twinbit_core::{Progress, Task, Unit};
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use super::config::{self, Config};
use super::{tokens, weights};
use crate::Error;

const FILES: [&str; 5] =
    [config::MODEL_FILE, config::PIXELS_FILE, tokens::CONFIG_FILE, tokens::FILE, weights::FILE];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A connection that has stalled is noticed after this long; a slow one is simply resumed.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);

pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("TWINBIT_CACHE").map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("twinbit")))
}

/// The folder that holds the model `name`, downloaded if it is not there yet.
pub fn fetch(name: &str, progress: &dyn Progress) -> Result<PathBuf, Error> {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let (owner, model) = name
        .split_once('/')
        .filter(|(owner, model)| is_part(owner) && is_part(model))
        .ok_or_else(|| Error::UnknownModel(name.into()))?;
    let folder = cache_folder().ok_or(Error::NoCache)?.join("models").join(owner).join(model);
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());

    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        // The first file says whether the gigabytes that follow are of any use.
        if file != config::MODEL_FILE {
            Config::read_model_file(&folder)?;
        }
        let url = format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'));
        download(&url, &folder, file, progress).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::StorageFull => {
                Error::Cache { path: folder.clone(), reason: error.to_string() }
            }
            _ => Error::Download { url, reason: error.to_string() },
        })?;
    }
    Ok(folder)
}

fn download(url: &str, folder: &Path, name: &str, progress: &dyn Progress) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let (target, partial) = (folder.join(name), folder.join(format!("{name}.partial")));
    // Another process may be fetching the same model.
    let lock = File::create(folder.join("download.lock"))?;
    lock.lock()?;
    if target.exists() {
        return Ok(());
    }
    let mut file = File::options().create(true).append(true).open(&partial)?;
    // The server's tag for the version that the partial file is a part of.
    let tag_path = folder.join(format!("{name}.partial.etag"));
    loop {
        let before = file.metadata()?.len();
        match resume(url, &mut file, &tag_path, name, progress) {
            Ok(()) => break,
            Err(_) if file.metadata()?.len() > before => {}
            Err(error) => return Err(error),
        }
    }
    file.sync_all()?;
    fs::rename(partial, target)?;
    fs::remove_file(tag_path)
}

/// Appends the rest of `url` to `file`, or all of it afresh if the server's file is another now.
fn resume(
    url: &str,
    file: &mut File,
    tag_path: &Path,
    name: &str,
    progress: &dyn Progress,
) -> io::Result<()> {
    let tag = fs::read_to_string(tag_path).unwrap_or_default();
    // Asking for the last byte again keeps the range valid when nothing is missing.
    let start = if tag.is_empty() { 0 } else { file.metadata()?.len().saturating_sub(1) };
    let mut request = agent().get(url);
    if start > 0 {
        request = request.header("Range", format!("bytes={start}-")).header("If-Range", &tag);
    }
    let response = request.call().map_err(ureq::Error::into_io)?;
    let start = if response.status() == StatusCode::PARTIAL_CONTENT { start } else { 0 };
    file.set_len(start)?;
    fs::write(tag_path, response.headers().get("ETag").map_or(&[][..], |tag| tag.as_bytes()))?;

    let rest = response.body().content_length().unwrap_or(0) as usize;
    let task = Task::begin(progress, &format!("Downloading {name}"), rest, Unit::Bytes);
    // The reader reports an error if the body is shorter than its stated length.
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 18];
    loop {
        match body.read(&mut buffer)? {
            0 => return Ok(()),
            count => {
                file.write_all(&buffer[..count])?;
                task.advance(count);
            }
        }
    }
}

#[allow(deprecated, reason = "post-quantum secrecy is not worth a longer build for public files")]
fn agent() -> ureq::Agent {
    // The system's certificates, so that company proxies work.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("twinbit/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(TRANSFER_TIMEOUT))
        .timeout_recv_body(Some(TRANSFER_TIMEOUT))
        .build()
        .into()
}
