//! What the keys do. They go by their place on the keyboard, so W A S D stay together on any layout.
//!
//! A key's name is its `code` in the W3C's UI Events. The web page uses this file too.

use std::collections::HashSet;

use skyridge::viewer::{Command, Controls};

pub const HELP_LINE: &str = "Any key takes the controls, and the wheel zooms. H shows all keys.";
/// Of a touchpad's scrolling, for one step of a wheel.
pub const PIXELS_PER_STEP: f64 = 50.0;
pub const DEGREES_PER_MOUSE_COUNT: f32 = 0.08;

const HELP: &[(&str, &str)] = &[
    ("W S", "Forward, back (also up and down arrows)"),
    ("A D", "Slide left, right"),
    ("Left Right", "Turn"),
    ("R F", "Look up, down"),
    ("Click", "Look with the mouse"),
    ("Wheel", "Zoom"),
    ("Space C", "Climb, sink (also E and Q)"),
    ("Shift", "Boost"),
    ("[ ]", "Turn the sun"),
    ("- =", "Lower, raise the sun"),
    ("N", "Next landscape"),
    ("V", "Smooth or classic style"),
    ("M", "Overhead map"),
    ("I", "Instruments"),
    ("P", "Pause"),
    ("T", "Tour"),
    ("K", "Keep the view as a row of a path"),
    ("L", "Print the view as flags"),
    ("F2", "Screenshot"),
    ("F11", "Fullscreen"),
    ("H", "This page (also F1)"),
    #[cfg(not(target_family = "wasm"))]
    ("Esc", "Free the mouse, close a page, quit"),
    #[cfg(target_family = "wasm")]
    ("Esc", "Free the mouse, close a page"),
];

/// What one press of a key does, apart from those that work the window or keep a view.
pub fn command(key: &str) -> Option<Command> {
    Some(match key {
        "KeyV" => Command::Style,
        "KeyM" => Command::Map,
        "KeyI" => Command::Instruments,
        "KeyP" | "Pause" => Command::Pause,
        "KeyT" => Command::Tour,
        "KeyH" | "F1" => Command::Help(HELP),
        _ => return None,
    })
}

/// The keys that are down.
#[derive(Default)]
pub struct Held {
    down: HashSet<String>,
    /// A tap that begins and ends between two frames still counts for one.
    tapped: HashSet<String>,
}

impl Held {
    pub fn set(&mut self, key: &str, is_down: bool) {
        if is_down {
            self.down.insert(key.into());
            self.tapped.insert(key.into());
        } else {
            self.down.remove(key);
        }
    }

    /// The controls for the next frame.
    pub fn read(&mut self) -> Controls {
        let any = |keys: &[&str]| {
            (keys.iter()).any(|&key| self.down.contains(key) || self.tapped.contains(key))
        };
        let axis = |more: &[&str], less: &[&str]| f32::from(any(more)) - f32::from(any(less));
        let mut controls = Controls::default();
        controls.forward = axis(&["KeyW", "ArrowUp"], &["KeyS", "ArrowDown"]);
        controls.right = axis(&["KeyD"], &["KeyA"]);
        controls.climb = axis(&["Space", "KeyE"], &["KeyC", "KeyQ"]);
        controls.turn = axis(&["ArrowRight"], &["ArrowLeft"]);
        controls.pitch = axis(&["KeyR"], &["KeyF"]);
        controls.sun.x = axis(&["BracketRight"], &["BracketLeft"]);
        controls.sun.y = axis(&["Equal"], &["Minus"]);
        controls.boost = any(&["ShiftLeft", "ShiftRight"]);
        self.tapped.clear();
        controls
    }
}
