use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use twinbit_testkit::{tiny_model, write_squares};

pub fn twinbit(args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twinbit"));
    command.args(args);
    command
}

/// A scratch folder with a tiny model in `model` and three images in `photos`.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        tiny_model::write(&desk.path("model"), 1);
        for (seed, name) in (0..).zip(["a.png", "b.JPG", "trip/c.png"]) {
            write_squares(&desk.path("photos").join(name), seed);
        }
        desk
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// A command whose arguments are the words of `line`. It cannot reach the real model cache.
    pub fn command(&self, line: &str) -> Command {
        let mut command = twinbit(line.split(' '));
        command.current_dir(self.path("")).env("TWINBIT_CACHE", self.path("cache"));
        command
    }
}

pub trait Run {
    fn finish(&mut self, code: i32) -> Output;

    fn lines(&mut self) -> Vec<String> {
        String::from_utf8(self.finish(0).stdout).unwrap().lines().map(String::from).collect()
    }

    fn json(&mut self) -> Vec<Value> {
        self.lines().iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn stderr_with_code(&mut self, code: i32) -> String {
        String::from_utf8(self.finish(code).stderr).unwrap()
    }
}

impl Run for Command {
    fn finish(&mut self, code: i32) -> Output {
        let output = self.output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{self:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }
}
