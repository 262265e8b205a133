//! MP4 and WebM, through the program ffmpeg.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use glam::UVec2;

const MISSING: &str = "MP4 and WebM need the program ffmpeg on the PATH; install it (`apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`), or write .y4m or .gif";
/// Players go by these tags, and most guess BT.709 where they read none.
const COLORS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,format=yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
const MP4: &str = "-crf 19 -preset fast -movflags +faststart -f mp4";
const WEBM: &str = "-c:v libvpx-vp9 -crf 28 -b:v 0 -cpu-used 5 -row-mt 1 -f webm";

pub struct Ffmpeg {
    child: Child,
    /// That of the frames, and that of the film. H.264 in 4:2:0 has only even sides.
    sizes: [UVec2; 2],
    /// Both formats are finished by seeking back, which a sink cannot do.
    film: File,
    _name: Option<tempfile::TempPath>,
    messages: File,
    padded: Vec<[u8; 4]>,
}

impl Ffmpeg {
    pub fn start(size: UVec2, [frames, seconds]: [u64; 2], is_mp4: bool) -> io::Result<Self> {
        let (padded, messages) = (
            if is_mp4 { (size + 1) / 2 * 2 } else { size },
            tempfile::tempfile()?,
        );
        let (film, name) = tempfile::NamedTempFile::new()?.into_parts();
        // Linux can open it again without a name, so that nothing is left behind after Ctrl-C.
        let name = Some(name).filter(|_| !cfg!(target_os = "linux"));
        let input = format!(
            "-v error -f rawvideo -pix_fmt rgb0 -s {}x{} -framerate {frames}/{seconds} -i -",
            padded.x, padded.y
        );
        let child = Command::new("ffmpeg")
            .args(
                [
                    input.as_str(),
                    COLORS,
                    if is_mp4 { MP4 } else { WEBM },
                    "-y",
                ]
                .iter()
                .flat_map(|words| words.split(' ')),
            )
            .arg(name.as_deref().unwrap_or("/proc/self/fd/1".as_ref()))
            .stdin(Stdio::piped())
            .stdout(film.try_clone()?)
            .stderr(messages.try_clone()?)
            .spawn()
            .map_err(|error| io::Error::other(format!("{MISSING} ({error})")))?;
        Ok(Self {
            child,
            sizes: [size, padded],
            film,
            _name: name,
            messages,
            padded: Vec::new(),
        })
    }

    pub fn write(&mut self, pixels: &[[u8; 4]]) -> io::Result<()> {
        let [own, padded] = self.sizes.map(|size| size.as_usizevec2());
        if own != padded {
            self.padded.clear();
            for row in (0..padded.y).map(|y| &pixels[y.min(own.y - 1) * own.x..][..own.x]) {
                self.padded.extend_from_slice(row);
                self.padded
                    .extend((padded.x > own.x).then_some(row[own.x - 1]));
            }
        }
        let pixels = if own == padded { pixels } else { &self.padded };
        let written = self
            .child
            .stdin
            .as_mut()
            .expect("it is piped")
            .write_all(pixels.as_flattened());
        written.or_else(|_| {
            self.wait().and(Err(io::Error::other(
                "ffmpeg stopped before the last frame",
            )))
        })
    }

    fn wait(&mut self) -> io::Result<()> {
        let (status, mut said) = (self.child.wait()?, Vec::new());
        self.messages.rewind()?;
        self.messages.read_to_end(&mut said)?;
        // Some versions exit with 0 when the disk is full.
        match status.success() && said.is_empty() {
            true => Ok(()),
            false => Err(io::Error::other(format!(
                "ffmpeg failed ({status}): {}",
                String::from_utf8_lossy(&said)
                    .lines()
                    .take(3)
                    .collect::<Vec<_>>()
                    .join("; ")
            ))),
        }
    }

    pub fn finish(mut self, mut sink: impl Write) -> io::Result<()> {
        self.wait()?;
        self.film.rewind()?;
        match io::copy(&mut self.film, &mut sink)? {
            0 => Err(io::Error::other("ffmpeg wrote nothing")),
            _ => Ok(()),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
