//! YUV4MPEG2 in 4:2:0, with the BT.601 colours and limited range that its readers assume.

use std::io::{self, Write};

use glam::UVec2;
use rayon::prelude::*;

use crate::{Error, memory::buffer};

pub struct Y4m {
    width: usize,
    luma: Vec<u8>,
    blue: Vec<u8>,
    red: Vec<u8>,
}

/// So many frames in so many seconds. 29.97 and its kin stand for television's rates.
pub fn rate(fps: f64) -> [u64; 2] {
    let television = (fps * 1.001).round();
    if fps.fract() == 0.0 {
        [fps as u64, 1]
    } else if television >= 24.0 && (television / 1.001 - fps).abs() < 0.001 {
        [television as u64 * 1000, 1001]
    } else {
        [(fps * 1e5).round() as u64, 100_000]
    }
}

impl Y4m {
    pub fn begin(size: UVec2, fps: f64, mut sink: impl Write) -> Result<Self, Error> {
        let [frames, seconds] = rate(fps);
        let [width, height] = size.to_array();
        writeln!(
            sink,
            "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C420jpeg XCOLORRANGE=LIMITED"
        )?;
        Ok(Self {
            width: width as usize,
            luma: buffer(size, 0)?,
            blue: buffer((size + 1) / 2, 0)?,
            red: buffer((size + 1) / 2, 0)?,
        })
    }

    pub fn write(&mut self, pixels: &[[u8; 4]], mut sink: impl Write) -> io::Result<()> {
        let (width, half) = (self.width, self.width.div_ceil(2));
        let row_pairs = (
            pixels.par_chunks(2 * width),
            self.luma.par_chunks_mut(2 * width),
            self.blue.par_chunks_mut(half),
            self.red.par_chunks_mut(half),
        );
        row_pairs
            .into_par_iter()
            .for_each(|(pixels, luma, blue, red)| {
                for (luma, pixel) in luma.iter_mut().zip(pixels) {
                    let [r, g, b, _] = pixel.map(i32::from);
                    *luma = ((16_829 * r + 33_039 * g + 6416 * b + (33 << 15)) >> 16) as u8;
                }
                // At an odd edge, the last row or column counts twice.
                let (upper, lower) = (&pixels[..width], &pixels[pixels.len() - width..]);
                for (((upper, lower), blue), red) in
                    upper.chunks(2).zip(lower.chunks(2)).zip(blue).zip(red)
                {
                    let block = [
                        upper[0],
                        upper[upper.len() - 1],
                        lower[0],
                        lower[lower.len() - 1],
                    ];
                    let sum = |channel: usize| {
                        block
                            .iter()
                            .map(|pixel| i32::from(pixel[channel]))
                            .sum::<i32>()
                    };
                    let (r, g, b) = (sum(0), sum(1), sum(2));
                    *blue = ((-9714 * r - 19_070 * g + 28_784 * b + (257 << 17)) >> 18) as u8;
                    *red = ((28_784 * r - 24_103 * g - 4681 * b + (257 << 17)) >> 18) as u8;
                }
            });
        [b"FRAME\n", &self.luma[..], &self.blue, &self.red]
            .into_iter()
            .try_for_each(|part| sink.write_all(part))
    }
}
