//! A target over a slice of rows, in any pixel format.

use skyridge_textures::{Palette, rgb565};

use super::{Point, Rect, Target};

/// How a [`Buffer`] stores a colour.
pub trait PixelFormat {
    /// One stored pixel.
    type Pixel: Copy;

    /// The pixel closest to a colour.
    fn encode(&self, color: [u8; 3]) -> Self::Pixel;

    /// A pixel's colour.
    fn decode(&self, pixel: Self::Pixel) -> [u8; 3];

    /// A pixel with R, G, B laid over it at alpha A.
    #[inline]
    fn blend(&self, under: Self::Pixel, [red, green, blue, alpha]: [u8; 4]) -> Self::Pixel {
        let over = [red, green, blue];
        match alpha {
            0 => under,
            255 => self.encode(over),
            _ => {
                let under = self.decode(under);
                self.encode([0, 1, 2].map(|channel| mix(under[channel], over[channel], alpha)))
            }
        }
    }

    /// Lays one colour over a run of pixels.
    #[inline]
    fn blend_run(&self, run: &mut [Self::Pixel], color: [u8; 4]) {
        run.iter_mut()
            .for_each(|pixel| *pixel = self.blend(*pixel, color));
    }
}

/// Rounded to the nearest, without dividing.
#[inline]
fn mix(under: u8, over: u8, alpha: u8) -> u8 {
    let sum = u16::from(under) * u16::from(255 - alpha) + u16::from(over) * u16::from(alpha) + 128;
    ((sum + (sum >> 8)) >> 8) as u8
}

/// R, G, B and A bytes.
#[derive(Clone, Copy, Debug)]
pub struct Rgba;

impl PixelFormat for Rgba {
    type Pixel = [u8; 4];

    #[inline]
    fn encode(&self, [red, green, blue]: [u8; 3]) -> [u8; 4] {
        [red, green, blue, 255]
    }

    #[inline]
    fn decode(&self, [red, green, blue, _]: [u8; 4]) -> [u8; 3] {
        [red, green, blue]
    }

    // `mix` on two channels at a time, in a form that the compiler turns into vector code.
    #[inline]
    fn blend(&self, under: [u8; 4], color: [u8; 4]) -> [u8; 4] {
        const PAIR: u32 = 0x00FF_00FF;
        let alpha = u32::from(color[3]);
        let under = u32::from_le_bytes(under);
        let over = u32::from_le_bytes(color) | 0xFF << 24;
        let pair = |shift: u32| {
            let sum = (under >> shift & PAIR) * (255 - alpha)
                + (over >> shift & PAIR) * alpha
                + 0x0080_0080;
            ((sum + (sum >> 8 & PAIR)) >> 8 & PAIR) << shift
        };
        (pair(0) | pair(8)).to_le_bytes()
    }

    #[inline]
    fn blend_run(&self, run: &mut [[u8; 4]], color: [u8; 4]) {
        let over = [[color[0], color[1], color[2], 255]; 4];
        let (blocks, rest) = run.as_chunks_mut::<4>();
        for block in blocks {
            for (under, &over) in block.as_flattened_mut().iter_mut().zip(over.as_flattened()) {
                *under = mix(*under, over, color[3]);
            }
        }
        rest.iter_mut()
            .for_each(|pixel| *pixel = self.blend(*pixel, color));
    }
}

/// Five bits of red, six of green and five of blue.
#[derive(Clone, Copy, Debug)]
pub struct Rgb565;

impl PixelFormat for Rgb565 {
    type Pixel = u16;

    #[inline]
    fn encode(&self, color: [u8; 3]) -> u16 {
        rgb565(color)
    }

    #[inline]
    fn decode(&self, pixel: u16) -> [u8; 3] {
        let red = (pixel >> 11) as u8;
        let green = (pixel >> 5 & 63) as u8;
        let blue = (pixel & 31) as u8;
        [
            red << 3 | red >> 2,
            green << 2 | green >> 4,
            blue << 3 | blue >> 2,
        ]
    }
}

/// [`Rgb565`] with its bytes exchanged, as an SPI screen takes it.
#[derive(Clone, Copy, Debug)]
pub struct Rgb565Swapped;

impl PixelFormat for Rgb565Swapped {
    type Pixel = u16;

    #[inline]
    fn encode(&self, color: [u8; 3]) -> u16 {
        Rgb565.encode(color).swap_bytes()
    }

    #[inline]
    fn decode(&self, pixel: u16) -> [u8; 3] {
        Rgb565.decode(pixel.swap_bytes())
    }
}

/// Indices into a palette. Text and tiles cost no more than in any format; a sprite's pixel searches the palette.
#[derive(Clone, Copy, Debug)]
pub struct Indexed<'a>(pub &'a Palette<'a>);

impl PixelFormat for Indexed<'_> {
    type Pixel = u8;

    fn encode(&self, color: [u8; 3]) -> u8 {
        self.0.nearest(color)
    }

    fn decode(&self, pixel: u8) -> [u8; 3] {
        self.0.rgb(pixel)
    }
}

/// A caller's pixels, in rows from the top.
#[derive(Debug)]
pub struct Buffer<'a, F: PixelFormat> {
    format: F,
    pixels: &'a mut [F::Pixel],
    bounds: Rect,
}

impl<'a, F: PixelFormat> Buffer<'a, F> {
    /// A target whose pixels are the part `bounds` of the screen.
    ///
    /// # Panics
    /// If there are fewer pixels than that.
    pub fn new(format: F, pixels: &'a mut [F::Pixel], bounds: Rect) -> Self {
        let size = (bounds.width().max(0) as usize).saturating_mul(bounds.height().max(0) as usize);
        assert!(
            pixels.len() >= size,
            "the buffer is smaller than its bounds"
        );
        Self {
            format,
            pixels,
            bounds,
        }
    }

    #[inline]
    fn run(&mut self, at: Point, length: usize) -> (&F, &mut [F::Pixel]) {
        let Rect {
            left, top, right, ..
        } = self.bounds;
        let start = (at.y - top) as usize * (right - left) as usize + (at.x - left) as usize;
        (&self.format, &mut self.pixels[start..][..length])
    }
}

impl<F: PixelFormat> Target for Buffer<'_, F> {
    type Pixel = F::Pixel;

    #[inline]
    fn bounds(&self) -> Rect {
        self.bounds
    }

    #[inline]
    fn set(&mut self, at: Point, pixel: F::Pixel) {
        self.run(at, 1).1[0] = pixel;
    }

    #[inline]
    fn blend(&mut self, at: Point, color: [u8; 4]) {
        self.blend_row(at, &[color]);
    }

    #[inline]
    fn fill(&mut self, area: Rect, pixel: F::Pixel) {
        for y in area.top..area.bottom {
            self.run(Point::new(area.left, y), area.width() as usize)
                .1
                .fill(pixel);
        }
    }

    #[inline]
    fn blend_fill(&mut self, area: Rect, color: [u8; 4]) {
        for y in area.top..area.bottom {
            let (format, run) = self.run(Point::new(area.left, y), area.width() as usize);
            format.blend_run(run, color);
        }
    }

    #[inline]
    fn blend_row(&mut self, at: Point, colors: &[[u8; 4]]) {
        let (format, run) = self.run(at, colors.len());
        for (pixel, &color) in run.iter_mut().zip(colors) {
            *pixel = format.blend(*pixel, color);
        }
    }

    #[inline]
    fn indexed_row(
        &mut self,
        at: Point,
        indices: &[u8],
        colors: &[F::Pixel; 256],
        masked: Option<&[bool; 256]>,
    ) {
        let run = self.run(at, indices.len()).1.iter_mut().zip(indices);
        let run = run.map(|(pixel, &index)| (pixel, usize::from(index)));
        match masked {
            None => run.for_each(|(pixel, index)| *pixel = colors[index]),
            Some(masked) => run
                .filter(|(_, index)| !masked[*index])
                .for_each(|(pixel, index)| *pixel = colors[index]),
        }
    }
}
