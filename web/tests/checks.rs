//! The renderer's own tests of a vector level, and the allocator's, as a program for a browser. It prints a line for each that holds.

#![allow(unused, reason = "the renderer's files serve its other code too")]

#[path = "../src/allocator.rs"]
mod allocator;
#[path = "../../renderer/tests/pictures/reference_views.rs"]
mod reference_views;
#[path = "../../renderer/src/simd/mod.rs"]
mod simd;
#[path = "../../renderer/tests/pictures/support.rs"]
mod support;

use reference_views::{agrees, for_each_view};
use support::{Shot, renderer};

/// What `simd` takes from its crate.
pub struct Error(String);

macro_rules! references {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../renderer/tests/pictures/references/", $name, ".png")))),*]
    };
}

const REFERENCES: [(&str, &[u8]); 6] = references!(
    "classic-level",
    "classic-banked",
    "smooth-level",
    "smooth-banked",
    "smooth-outside",
    "smooth-large"
);

#[allow(unsafe_code)]
fn print(line: &str) {
    #[link(wasm_import_module = "test")]
    unsafe extern "C" {
        fn print(text: *const u8, length: usize);
    }
    // SAFETY: the page only reads the text.
    unsafe { print(line.as_ptr(), line.len()) }
}

/// Blocks on both sides of the allocator's limits come zeroed, and keep their bytes as they and others grow, shrink and go.
fn churn_memory() {
    let (mut blocks, mut random) = (vec![Vec::new(); 12], 1_u32);
    let mut next = |below: usize| {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (random >> 8) as usize % below
    };
    for turn in 0..600 {
        let (number, length) = (next(blocks.len()), (next(12) << 15) + next(3));
        let (block, mark) = (&mut blocks[number], number as u8 + 1);
        assert!(block.iter().all(|&byte| byte == mark), "turn {turn}");
        if next(2) == 0 {
            *block = std::hint::black_box(vec![0; length]);
            assert!(block.iter().all(|&byte| byte == 0), "turn {turn}");
            block.fill(mark);
        } else {
            block.reserve_exact(length.saturating_sub(block.len()));
            block.resize(length, mark);
            block.shrink_to_fit();
        }
    }
    assert!(Vec::<u8>::new().try_reserve(200 << 20).is_ok());
}

fn main() {
    std::panic::set_hook(Box::new(|panic| print(&panic.to_string())));
    print(&skyridge_renderer::SimdLevel::default().to_string());
    simd::tests::compare_every_level();
    // The compiler may make vector code of this, which must pass over NaN as the plain code does.
    let [mut a, b] =
        std::hint::black_box([[f32::NAN, 1.0], [1.0, f32::NAN]].map(|two| two.repeat(32)));
    a.iter_mut().zip(b).for_each(|(a, b)| *a = a.max(b));
    assert_eq!(a, [1.0; 64]);
    print("operations");
    churn_memory();
    print("memory");
    for_each_view(|name, scene, style, camera, size| {
        let file = REFERENCES.iter().find(|file| file.0 == name).unwrap().1;
        let reference = image::load_from_memory(file).unwrap().into_rgba8();
        let shot = Shot::take(&mut renderer(style, false), scene, &camera, 3.0, size);
        assert!(agrees(&shot, reference.as_chunks().0), "{name} differs");
        print(name);
    });
}
