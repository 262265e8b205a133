//! The `skyridge` command, run as users run it.

mod conduct;
mod terrain;
mod world;

use std::{fs, path::PathBuf, process::Command};

/// A folder to run the command in.
struct Sandbox(tempfile::TempDir);

/// What a run printed.
struct Printed {
    out: String,
    err: String,
}

impl Sandbox {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of all files, hidden ones too, in order.
    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// The command, with arguments that spaces separate.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skyridge"));
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn exits(&self, code: i32, arguments: &str) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let printed = Printed {
            out: text(&output.stdout),
            err: text(&output.stderr),
        };
        assert_eq!(
            output.status.code(),
            Some(code),
            "{arguments}: {}",
            printed.err
        );
        printed
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Printed {
        self.exits(0, arguments)
    }

    #[track_caller]
    fn info(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("info --json {arguments}")).out).unwrap()
    }
}
