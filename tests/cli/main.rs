//! The `skyridge` command, run as users run it.

mod advice;
#[cfg(unix)]
mod advice_for_gdal;
mod conduct;
mod earth;
mod faults;
mod films;
mod library;
mod look;
mod models;
mod nature;
#[cfg(target_os = "linux")]
mod outputs;
mod overlays;
mod paths;
mod release_0_1;
mod render;
mod stress;
mod terrain;
mod tour;
mod world;
mod world_files;

use std::{fs, path::PathBuf, process::Command};

/// A folder to run the command in.
struct Sandbox(tempfile::TempDir);

/// What a run printed.
struct Printed {
    out: String,
    err: String,
}

/// A picture file's R, G, B and A bytes.
fn pixels_of(file: &[u8]) -> Vec<u8> {
    image::load_from_memory(file)
        .unwrap()
        .into_rgba8()
        .into_raw()
}

fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| f64::from(a.abs_diff(*b)))
        .sum::<f64>()
        / a.len() as f64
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

    /// A folder with `hills.png`, 64 wrapping cells wide and 255 high, and `flat.r16`, 64 cells wide at altitude 100.
    fn with_land() -> Self {
        let sandbox = Self::new();
        sandbox.run("generate -o hills.png --size 64 --seed 3");
        sandbox.write("flat.r16", 25_700_u16.to_le_bytes().repeat(64 * 64));
        sandbox
    }

    /// What a successful run writes to standard output.
    #[track_caller]
    fn bytes(&self, arguments: &str) -> Vec<u8> {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    /// The pixels of a 64x36 `render`.
    #[track_caller]
    fn picture(&self, arguments: &str) -> Vec<u8> {
        pixels_of(&self.bytes(&format!("render {arguments} --size 64x36 -o -")))
    }

    /// Checks that a run fails with a code, and says these words.
    #[track_caller]
    fn refuses(&self, code: i32, arguments: &str, words: &str) {
        let Printed { out, err } = self.exits(code, arguments);
        assert!(
            err.contains(words) && out.is_empty(),
            "{arguments}: expected {words:?} in {err}"
        );
    }

    /// Sends Ctrl-C once a run has begun to write, and checks that it leaves no new file.
    #[cfg(target_os = "linux")]
    #[track_caller]
    fn interrupt(&self, arguments: &str) {
        let files = self.files();
        // A shell's background job inherits a Ctrl-C that is ignored.
        let mut command = Command::new("env");
        command
            .args(["--default-signal=INT", env!("CARGO_BIN_EXE_skyridge")])
            .args(arguments.split_whitespace());
        let mut child = command.current_dir(self.0.path()).spawn().unwrap();
        while !self
            .files()
            .iter()
            .any(|name| name.starts_with(".skyridge-"))
        {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill -INT {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(self.files(), files);
    }

    /// The exit code and standard error of a run under a `ulimit`. A limit on file size stands in for a full
    /// disk, and one on memory for a small machine.
    #[cfg(target_os = "linux")]
    fn limited(&self, limit: &str, arguments: &str) -> (Option<i32>, String) {
        let script = format!("ulimit {limit}; exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_skyridge")])
            .env("RAYON_NUM_THREADS", "2");
        let output = shell.current_dir(self.0.path()).output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        (output.status.code(), err)
    }

    /// Checks that a run into a pipe that nobody reads ends well, and says nothing.
    #[track_caller]
    fn ends_quietly_without_a_reader(&self, arguments: &str) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = self.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }

    #[track_caller]
    fn info(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("info --json {arguments}")).out).unwrap()
    }
}
