//! The renderer's own tests of a vector level, as a program for a browser. It prints a line for each that holds.

#![allow(unused, reason = "the renderer's files serve its other code too")]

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
    for_each_view(|name, scene, style, camera, size| {
        let file = REFERENCES.iter().find(|file| file.0 == name).unwrap().1;
        let reference = image::load_from_memory(file).unwrap().into_rgba8();
        let shot = Shot::take(&mut renderer(style, false), scene, &camera, 3.0, size);
        assert!(agrees(&shot, reference.as_chunks().0), "{name} differs");
        print(name);
    });
}
