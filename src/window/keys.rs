//! What the keys do. They go by their place on the keyboard, so W A S D stay together on any layout.

use std::collections::HashSet;

use skyridge::glam::{Vec2, vec2};
use winit::keyboard::KeyCode::{self, *};

use super::{cockpit::Order, flight::Controls};

pub const HELP: &[(&str, &str)] = &[
    ("W S", "Forward, back (also up and down arrows)"),
    ("A D", "Slide left, right"),
    ("Left Right", "Turn"),
    ("R F", "Look up, down"),
    ("Click", "Look with the mouse"),
    ("Space C", "Climb, sink (also E and Q)"),
    ("Shift", "Boost"),
    ("[ ]", "Turn the sun"),
    ("- =", "Lower, raise the sun"),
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
    ("Esc", "Free the mouse, close a page, quit"),
];

/// What one press of a key does, apart from those that work the window itself.
pub fn order(key: KeyCode) -> Option<Order> {
    Some(match key {
        KeyV => Order::Style,
        KeyM => Order::Map,
        KeyI => Order::Instruments,
        KeyP | Pause => Order::Pause,
        KeyT => Order::Tour,
        KeyK => Order::KeepView,
        KeyL => Order::PrintView,
        F2 => Order::Screenshot,
        KeyH | F1 => Order::Help,
        _ => return None,
    })
}

/// The keys that are down.
#[derive(Default)]
pub struct Held {
    down: HashSet<KeyCode>,
    /// A tap that begins and ends between two frames still counts for one.
    tapped: HashSet<KeyCode>,
}

impl Held {
    pub fn set(&mut self, key: KeyCode, is_down: bool) {
        if is_down {
            self.down.insert(key);
            self.tapped.insert(key);
        } else {
            self.down.remove(&key);
        }
    }

    /// The flight's controls for the next frame, and the way that the sun is asked to move: clockwise and upward.
    pub fn read(&mut self) -> (Controls, Vec2) {
        let any = |keys: &[KeyCode]| {
            (keys.iter()).any(|key| self.down.contains(key) || self.tapped.contains(key))
        };
        let axis = |more: &[KeyCode], less: &[KeyCode]| f32::from(any(more)) - f32::from(any(less));
        let controls = Controls {
            forward: axis(&[KeyW, ArrowUp], &[KeyS, ArrowDown]),
            right: axis(&[KeyD], &[KeyA]),
            climb: axis(&[Space, KeyE], &[KeyC, KeyQ]),
            turn: axis(&[ArrowRight], &[ArrowLeft]),
            pitch: axis(&[KeyR], &[KeyF]),
            boost: any(&[ShiftLeft, ShiftRight]),
        };
        let sun = vec2(
            axis(&[BracketRight], &[BracketLeft]),
            axis(&[Equal], &[Minus]),
        );
        self.tapped.clear();
        (controls, sun)
    }
}
