//! The viewer as a WebAssembly module. `page/lib/engine.js` is the other side of it.
//!
//! Flags, keys and messages are the command's own files, so that the two cannot drift apart.

#![cfg(target_family = "wasm")]

#[path = "../../src/advice.rs"]
mod advice;
mod allocator;
mod bindings;
mod calls;
#[path = "../../src/commands/device.rs"]
mod device;
mod dropped;
mod exports;
#[allow(dead_code, reason = "some of it serves other commands")]
#[path = "../../src/flags/mod.rs"]
mod flags;
mod host;
#[path = "../../src/window/keys.rs"]
mod keys;
mod messages;
#[path = "../../src/window/pose.rs"]
mod pose;
mod session;
mod settings;
mod warm_up;
