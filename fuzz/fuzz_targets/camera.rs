//! Any camera, time and frame size, in each style and at each vector level: an error, or every pixel drawn.

#![no_main]

use std::sync::LazyLock;

use skyridge::renderer::{SimdLevel, Style};
use skyridge::{Camera, Frame, Renderer, Stage};

static STAGE: LazyLock<Stage> = LazyLock::new(skyridge_fuzz::small_stage);

libfuzzer_sys::fuzz_target!(|input: ([f32; 9], u16, u16, u8)| {
    let ([x, y, z, heading, pitch, roll, fov, far, time], width, height, choices) = input;
    // Any shape, with few enough pixels to be quick.
    let width = u32::from(width) % (Frame::MAX_SIDE + 2);
    let height = u32::from(height) % (650_000 / width.max(39));
    let camera = Camera::new([x, y, z].into()).with_look(heading, pitch, roll);
    let camera = camera.with_fov(fov).with_far(far);

    let mut renderer = Renderer::new();
    renderer.style = [Style::Smooth, Style::Classic][usize::from(choices & 1)];
    renderer.plain = choices & 2 != 0;
    renderer.samples = 1 + u32::from(choices >> 2 & 1);
    // With the fuzzer's counters in it, the scalar level takes minutes over a large frame.
    if width * height < 5000 {
        let levels: Vec<_> = SimdLevel::available().collect();
        renderer.simd = levels[usize::from(choices >> 3) % levels.len()];
    }

    let mut pixels = vec![[0; 4]; (width * height) as usize];
    let mut depths = vec![f32::NAN; pixels.len()];
    let frame = Frame::new(&mut pixels, width, height).with_depth(&mut depths);
    if (renderer.render(&STAGE.scene, &camera, time.into(), frame)).is_ok() {
        assert!(pixels.iter().all(|pixel| pixel[3] == 255));
        assert!(depths.iter().all(|&depth| depth >= 0.0));
    }
});
