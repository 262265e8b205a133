//! Chooses the resolution at which the land is drawn, to hold the frame rate.

use std::time::Duration;

use glam::UVec2;
use skyridge_renderer::Frame;

/// Seconds of work for a frame: 60 frames a second, with a little to spare for the system.
const BUDGET: f32 = 0.0145;
/// Below this many pixels a slower picture is better than a coarser one.
const FEWEST_PIXELS: f32 = 640.0 * 360.0;
/// A browser runs new code slowly, until it has optimised it.
const FIRST_PIXELS: f32 = if cfg!(target_family = "wasm") {
    FEWEST_PIXELS
} else {
    1920.0 * 1080.0
};
/// The middle one of so many frames decides, so that a hiccup does not.
const FRAMES: usize = 7;

/// What one frame took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The part that shrinks with the resolution.
    pub land: Duration,
    /// Upscaling, instruments and presenting, without any wait for the display.
    pub rest: Duration,
}

#[derive(Debug)]
pub struct DynamicResolution {
    pixels: f32,
    is_fixed: bool,
    recent: Vec<Cost>,
}

fn area(size: UVec2) -> f32 {
    size.as_vec2().element_product()
}

impl DynamicResolution {
    /// With a fixed size, the count of pixels stays and only their shape follows the window's.
    pub fn new(fixed: Option<UVec2>) -> Self {
        Self {
            pixels: fixed.map_or(FIRST_PIXELS, area),
            is_fixed: fixed.is_some(),
            recent: Vec::with_capacity(FRAMES),
        }
    }

    /// The size at which to draw the land for a window.
    pub fn size(&self, window: UVec2) -> UVec2 {
        let scale = (self.pixels / area(window)).sqrt();
        let scale = if self.is_fixed { scale } else { scale.min(1.0) };
        let size = (window.as_vec2() * scale).round().as_uvec2();
        size.clamp(UVec2::ONE, UVec2::splat(Frame::MAX_SIDE))
    }

    /// The size at which to draw the land when there is no hurry.
    pub fn full_size(&self, window: UVec2) -> UVec2 {
        if self.is_fixed {
            self.size(window)
        } else {
            window
        }
    }

    /// Takes note of a frame that was drawn at [`Self::size`].
    pub fn record(&mut self, window: UVec2, cost: Cost) {
        if self.is_fixed {
            return;
        }
        self.recent.push(cost);
        if self.recent.len() < FRAMES {
            return;
        }
        let mut median = |part: fn(&Cost) -> Duration| {
            self.recent.sort_unstable_by_key(part);
            part(&self.recent[FRAMES / 2]).as_secs_f32()
        };
        let (land, rest) = (median(|cost| cost.land), median(|cost| cost.rest));
        self.recent.clear();
        // Where the rest alone breaks the budget, a tiny picture would win next to nothing.
        let load = land / (BUDGET - rest).max(rest / 2.0);
        // Between the two limits nothing changes, so that the picture does not pump.
        if !(0.72..=1.0).contains(&load) {
            self.pixels = (area(self.size(window)) * (0.88 / load).min(1.5)).max(FEWEST_PIXELS);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::*;

    const UHD: UVec2 = uvec2(3840, 2160);

    /// Runs 140 frames on a machine that takes so many milliseconds to shade a million pixels.
    fn run(resolution: &mut DynamicResolution, window: UVec2, pace: f32) -> Vec<(UVec2, f32)> {
        let frame = |_| {
            let size = resolution.size(window);
            let cost = Cost {
                land: Duration::from_secs_f32(0.001 + area(size) * pace * 1e-9),
                rest: Duration::from_millis(3),
            };
            resolution.record(window, cost);
            (size, (cost.land + cost.rest).as_secs_f32())
        };
        (0..140).map(frame).collect()
    }

    #[test]
    fn it_settles_within_the_budget_and_uses_most_of_it() {
        for pace in [2.0, 5.0, 12.0, 35.0] {
            let frames = run(&mut DynamicResolution::new(None), UHD, pace);
            let (size, seconds) = frames[35];
            assert!((0.75 * BUDGET..=BUDGET).contains(&seconds), "{seconds}");
            assert!(frames[35..].iter().all(|frame| frame.0 == size));
            assert!((size.x as f32 / size.y as f32 - 16.0 / 9.0).abs() < 0.01);
        }
    }

    #[test]
    fn it_goes_down_to_a_floor_and_back_up_to_the_window() {
        let mut resolution = DynamicResolution::new(None);
        assert_eq!(run(&mut resolution, UHD, 500.0)[139].0, uvec2(640, 360));
        assert_eq!(resolution.size(uvec2(301, 1)), uvec2(301, 1));
        assert_eq!(run(&mut resolution, UHD, 0.5)[139].0, UHD);
    }

    #[test]
    fn a_hiccup_changes_nothing() {
        let (mut resolution, window) = (DynamicResolution::new(None), uvec2(1280, 720));
        let (land, rest) = (Duration::from_secs(1), Duration::ZERO);
        resolution.record(window, Cost { land, rest });
        let frames = run(&mut resolution, window, 5.0);
        assert!(frames.iter().all(|frame| frame.0 == window));
    }

    #[test]
    fn a_fixed_size_stays_however_slow_and_keeps_its_pixels_square() {
        let size = uvec2(1601, 900);
        let mut resolution = DynamicResolution::new(Some(size));
        assert_eq!(run(&mut resolution, size, 500.0)[139].0, size);
        assert_eq!(resolution.size(size * 2), size);
        assert_eq!(resolution.size(uvec2(500, 500)), uvec2(1200, 1200));
    }
}
