//! A folder with one file of each kind of art.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use image::{ExtendedColorType, codecs::bmp::BmpEncoder};

/// Each of these would break code that it was pasted into.
pub const LAYOUT: &str = "'\\*/\n é\"a\n";
pub const AWKWARD_NAME: &str = if cfg!(windows) {
    "9 é' #.pal"
} else {
    "9 é'\"*\\\n\u{202E}??.pal"
};

pub struct Workshop(tempfile::TempDir);

impl Workshop {
    pub fn new() -> Self {
        let workshop = Self(tempfile::tempdir().unwrap());
        let greys = "JASC-PAL\r\n0100\r\n4\r\n255 255 255\r\n171 171 171\r\n84 84 84\r\n0 0 0\r\n";
        workshop.write("grey.pal", greys);
        workshop.write(AWKWARD_NAME, greys);
        workshop.write("font.txt", LAYOUT);
        // Glyph n of 8x2 has pixel n of its second row set.
        workshop.picture("font.bmp", 32, 4, |x, y| {
            u8::from(y % 2 == 1 && x % 8 == y / 2 * 4 + x / 8)
        });
        workshop.picture("tile.bmp", 16, 16, |x, y| (16 * y + x) as u8);
        workshop.write(
            "level.tmx",
            r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
             <tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="4" columns="2">
              <image source="tile.bmp" width="16" height="16"/></tileset>
             <layer name="ground" width="2" height="1"><data encoding="csv">4,2147483649</data></layer>
             <layer name="hit" width="2" height="1"><data encoding="csv">0,1</data></layer></map>"#,
        );
        workshop
    }

    /// Index n has the colour n, n, n.
    fn picture(&self, name: &str, width: u32, height: u32, index: impl Fn(u32, u32) -> u8) {
        let indices: Vec<u8> = (0..width * height)
            .map(|offset| index(offset % width, offset / width))
            .collect();
        let mut bytes = Vec::new();
        BmpEncoder::new(&mut bytes)
            .encode(&indices, width, height, ExtendedColorType::L8)
            .unwrap();
        self.write(name, bytes);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    pub fn convert(&self, arguments: &str) -> Command {
        self.command(
            env!("CARGO_BIN_EXE_skyridge"),
            &format!("convert {arguments}"),
        )
    }

    /// Converts one file of each kind to files with this extension, and returns their names.
    pub fn convert_all(&self, extension: &str) -> Vec<String> {
        let mut commands = [
            "font font.bmp --layout font.txt --glyph 8x2",
            "palette grey.pal",
            "palette grey.pal --color rgb888 --name int",
            "tiles tile.bmp",
            "tiles tile.bmp --tile 8x4 --color bgr555 --name tiles",
            "texture tile.bmp --key 050505",
            "sprite tile.bmp --frame 8x16 --frame-ms 40 --key #000000",
            "map level.tmx",
            "palette --color bgr555 --name 2*/é",
        ]
        .map(|arguments| self.convert(arguments));
        commands[8].arg(AWKWARD_NAME);
        let run = |(number, command): (usize, &mut Command)| {
            let output = format!("art{number}.{extension}");
            succeed(command.args(["-o", &output]));
            output
        };
        commands.iter_mut().enumerate().map(run).collect()
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output
}
