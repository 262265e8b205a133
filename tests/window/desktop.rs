//! A private X server with a window manager, a folder, and the program on them.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use image::{GrayImage, Luma, Rgb, RgbImage};
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt, ImageFormat, Window},
    rust_connection::RustConnection,
};

pub const SCREEN: (u32, u32) = (2400, 1350);

/// A view of the hills that stands still and has nothing on it that moves.
pub const STILL: &str = "hills.png --colormap colors.png --at 64,64,70 --look 30,-25,10 --plain";

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Waits for something, long enough for a machine that is very busy.
#[track_caller]
pub fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed().as_secs() < 60, "never happened: {what}");
        sleep(Duration::from_millis(30));
    }
}

/// The mean difference of two pictures' channels, or infinity if their sizes differ.
pub fn difference(one: &RgbImage, other: &RgbImage) -> f32 {
    if one.dimensions() != other.dimensions() {
        return f32::INFINITY;
    }
    let steps = one.iter().zip(other.iter()).map(|(a, b)| a.abs_diff(*b));
    steps.map(u64::from).sum::<u64>() as f32 / one.len() as f32
}

pub struct Desktop {
    pub x: RustConnection,
    display: String,
    _processes: [Process; 2],
    folder: tempfile::TempDir,
}

impl Desktop {
    /// Its folder has `hills.png` and `colors.png`.
    pub fn new() -> Self {
        let screen = format!("{}x{}x24", SCREEN.0, SCREEN.1);
        let mut server = Command::new("Xvfb");
        // It ends with its last client, so it leaves nothing behind even if a test is killed.
        server.args(["-displayfd", "1", "-terminate", "-screen", "0", &screen]);
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Process(server.expect("Xvfb is not installed"));
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let display = format!(":{}", lines.next().unwrap().unwrap());
        let x = RustConnection::connect(Some(&display)).unwrap().0;

        let folder = tempfile::tempdir().unwrap();
        let mut manager = Command::new("openbox");
        manager
            .args(["--startup", "touch ready"])
            .current_dir(&folder);
        manager.env("DISPLAY", &display).env("HOME", folder.path());
        let manager = manager.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let desktop = Self {
            x,
            display,
            _processes: [Process(manager.expect("openbox is not installed")), server],
            folder,
        };
        until("openbox starts", || {
            desktop.path("ready").exists().then_some(())
        });

        let wave = |at: u32| (at as f32 * std::f32::consts::TAU / 32.0).sin();
        let hill = |x, y| Luma([(20.0 + 9.0 * (wave(x) + wave(y))) as u8]);
        let color = |x, y| {
            Rgb([
                40 + x as u8,
                90 + (x / 8 + y / 8) as u8 % 2 * 80,
                200 - y as u8,
            ])
        };
        GrayImage::from_fn(128, 128, hill)
            .save(desktop.path("hills.png"))
            .unwrap();
        RgbImage::from_fn(128, 128, color)
            .save(desktop.path("colors.png"))
            .unwrap();
        desktop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.folder);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        command.env("XDG_RUNTIME_DIR", self.folder.path());
        command.env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    pub fn skyridge(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_skyridge"), arguments)
    }

    /// What a window shows for these arguments once its camera rests.
    pub fn render(&self, arguments: &str, size: (u32, u32)) -> RgbImage {
        self.render_with(4, arguments, size)
    }

    /// What `skyridge render` makes of these arguments.
    pub fn render_with(
        &self,
        samples: u32,
        arguments: &str,
        (width, height): (u32, u32),
    ) -> RgbImage {
        let arguments =
            format!("render {arguments} --size {width}x{height} --samples {samples} -o -");
        let output = self.skyridge(&arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        image::load_from_memory(&output.stdout).unwrap().into_rgb8()
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.program("xdotool", arguments).output();
        String::from_utf8(output.expect("xdotool is not installed").stdout).unwrap()
    }

    pub fn fly(&self, arguments: &str) -> Flying<'_> {
        self.start(&mut self.skyridge(&format!("fly {arguments}")))
    }

    /// Returns once a window titled Skyridge has the keyboard. The program prints to the files `out` and `err`.
    pub fn start(&self, command: &mut Command) -> Flying<'_> {
        let file = |name| File::create(self.path(name)).unwrap();
        let mut process = Process(
            command
                .stdout(file("out"))
                .stderr(file("err"))
                .spawn()
                .unwrap(),
        );
        let window = until("the window opens", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "{}", self.read("err"));
            let found = self.xdotool("search --onlyvisible --name ^Skyridge$");
            (found.trim().parse().ok()).filter(|_| found == self.xdotool("getwindowfocus"))
        });
        Flying {
            desktop: self,
            window,
            process,
        }
    }
}

pub struct Flying<'a> {
    desktop: &'a Desktop,
    pub window: Window,
    process: Process,
}

impl Flying<'_> {
    /// What the screen has where the window is; nothing while part of it is off the screen.
    pub fn screen(&self) -> Option<RgbImage> {
        let x = &self.desktop.x;
        let root = x.setup().roots[0].root;
        let size = x.get_geometry(self.window).ok()?.reply();
        let size =
            size.unwrap_or_else(|_| panic!("the window is gone: {}", self.desktop.read("err")));
        let at = x
            .translate_coordinates(self.window, root, 0, 0)
            .ok()?
            .reply()
            .ok()?;
        let (width, height) = (size.width, size.height);
        let image = x.get_image(
            ImageFormat::Z_PIXMAP,
            root,
            at.dst_x,
            at.dst_y,
            width,
            height,
            !0,
        );
        let image = image.ok()?.reply().ok()?.data;
        let colors = image
            .chunks(4)
            .flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
        RgbImage::from_raw(width.into(), height.into(), colors.collect())
    }

    #[track_caller]
    pub fn until_screen(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        until(what, || self.screen().filter(&test))
    }

    #[track_caller]
    pub fn shows(&self, what: &str, picture: &RgbImage) {
        self.until_screen(what, |screen| screen == picture);
    }

    /// Runs an `xdotool` command on the window, such as `windowsize`.
    pub fn manage(&self, command: &str, arguments: &str) {
        (self.desktop).xdotool(&format!("{command} {} {arguments}", self.window));
    }

    pub fn press(&self, keys: &str) {
        self.desktop.xdotool(&format!("key {keys}"));
    }

    /// The flags that L prints.
    pub fn flags(&self) -> String {
        let before = self.desktop.read("out").len();
        self.press("l");
        until("L prints the view", || {
            Some(
                self.desktop.read("out")[before..]
                    .strip_suffix('\n')?
                    .to_owned(),
            )
        })
    }

    /// Waits until the program has used no processor time for a whole second.
    #[track_caller]
    pub fn sleeps(&self, what: &str) {
        let ticks = || {
            let status = fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            let user_and_system = status
                .rsplit(')')
                .next()
                .unwrap()
                .split_whitespace()
                .skip(11)
                .take(2);
            user_and_system
                .map(|ticks| ticks.parse::<u64>().unwrap())
                .sum::<u64>()
        };
        until(what, || {
            let before = ticks();
            sleep(Duration::from_secs(1));
            (ticks() == before).then_some(())
        });
    }

    /// Presses Esc, after which the program must end well.
    pub fn quit(mut self) {
        self.press("Escape");
        let status = until("Esc quits", || self.process.0.try_wait().unwrap());
        assert!(status.success(), "{}", self.desktop.read("err"));
    }
}
