//! MP4 and WebM.

use std::process::Command;

use crate::Sandbox;

const FILM: &str = "record hills.png --cell-size 20 --samples 1 --fps 10 --duration 0.5";

fn output_of(sandbox: &Sandbox, line: &str) -> Vec<u8> {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap())
        .args(words)
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{line}: {output:?}"
    );
    output.stdout
}

#[test]
#[ignore = "needs ffmpeg and ffprobe"]
fn a_video_has_its_frames_its_size_and_its_colors() {
    let sandbox = Sandbox::with_land();
    image::RgbImage::from_pixel(1, 1, [200, 40, 30].into())
        .save(sandbox.path("red.png"))
        .unwrap();
    for (file, size, stream) in [
        ("a.mp4", "64x36", "h264,64,36"),
        ("-b.MP4", "65x37", "h264,66,38"),
        ("a.webm", "65x37", "vp9,65,37"),
        ("c.mp4", "1x1", "h264,2,2"),
    ] {
        sandbox.run(&format!("{FILM} --plain --colormap red.png --at 9,9,400 --look 0,-90,0 --size {size} -o ./{file}"));
        let probed = output_of(
            &sandbox,
            &format!(
                "ffprobe -v error -count_frames -show_entries stream=codec_name,width,height,pix_fmt,color_range,color_space,r_frame_rate,nb_read_frames -of csv=p=0 ./{file}"
            ),
        );
        assert_eq!(
            String::from_utf8_lossy(&probed).trim(),
            format!("{stream},yuv420p,tv,bt709,10/1,5")
        );
        let decoded = output_of(
            &sandbox,
            &format!("ffmpeg -v error -i ./{file} -f rawvideo -pix_fmt rgb24 -"),
        );
        // Another matrix would be off by about 10.
        assert!(
            crate::mean_difference(&decoded, &[200, 40, 30].repeat(decoded.len() / 3)) < 1.5,
            "{file}: {:?}",
            &decoded[..3]
        );
    }
    #[cfg(target_os = "linux")]
    sandbox.interrupt("record hills.png --duration 100 -o stopped.mp4");
}

#[test]
#[cfg(unix)]
fn without_a_working_ffmpeg_there_is_a_message_and_the_old_file_stays() {
    use std::os::unix::fs::symlink;

    let sandbox = Sandbox::with_land();
    sandbox.write("a.mp4", "old");
    for (stand_in, words) in [
        ("/nonexistent", "apt install ffmpeg"),
        ("/usr/bin/false", "ffmpeg failed"),
        ("/usr/bin/true", "ffmpeg stopped"),
    ] {
        let programs = Sandbox::new();
        symlink(stand_in, programs.path("ffmpeg")).unwrap();
        let (files, output) = (
            sandbox.files(),
            sandbox
                .command(&format!("{FILM} --size 320x180 -o a.mp4"))
                .env("PATH", programs.path(""))
                .output()
                .unwrap(),
        );
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
        assert!(sandbox.files() == files && sandbox.read("a.mp4") == b"old");
    }
}
