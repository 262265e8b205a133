//! What the page may ask of the module. Answers go back through `emit`.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use skyridge::glam::{DVec3, UVec2, dvec2};
use skyridge::renderer::{Style, Sun};
use skyridge::viewer::Command;
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Firmware};

use crate::bindings::{emit, emit_list};
use crate::keys::{DEGREES_PER_MOUSE_COUNT, PIXELS_PER_STEP};
use crate::session::Session;
use crate::warm_up::warm_up;
use crate::{advice, device, dropped, host, settings};

thread_local! {
    static SESSION: RefCell<Option<Session>> = const { RefCell::new(None) };
}

pub fn call(words: &[&str]) {
    if let Err(error) = SESSION.with_borrow_mut(|session| carry_out(session, words)) {
        emit("error", advice::explain(&error));
    }
}

fn carry_out(session: &mut Option<Session>, words: &[&str]) -> Result<()> {
    match *words {
        ["start", workers, warms_up] => {
            host::start(workers.parse()?)?;
            if warms_up == "1" {
                // The world itself will meet whatever fails there.
                rayon::spawn(|| drop(warm_up()));
            }
        }
        ["sort", may_drape, ref names @ ..] => {
            emit_list("sorted", dropped::sort(names, may_drape == "1"));
        }
        ["open", ref settings @ ..] => *session = Some(Session::open(&settings::parse(settings)?)?),
        ["pack", ref settings @ ..] => pack(settings)?,
        [name, ref words @ ..] => {
            let session = session.as_mut().context("no world is open")?;
            if let ("press" | "release", [key]) = (name, words) {
                session.key(key, name == "press");
            } else if let ("keep", [key]) = (name, words) {
                session.keep_down(key);
            } else {
                let numbers = words.iter().map(|word| word.parse());
                steer(session, name, &numbers.collect::<Result<Vec<_>, _>>()?)?;
            }
        }
        [] => {}
    }
    Ok(())
}

fn steer(session: &mut Session, name: &str, numbers: &[f64]) -> Result<()> {
    let size = |width, height| UVec2::new(width as u32, height as u32);
    let time = |milliseconds: f64| Duration::try_from_secs_f64(milliseconds / 1e3);
    if !matches!(name, "frame" | "presented" | "view") {
        session.wake();
    }
    let viewer = &mut session.viewer;
    match (name, numbers) {
        ("frame", &[width, height]) => session.frame(size(width, height))?,
        ("presented", &[work]) => session.presented(time(work)?),
        ("picture", &[width, height, samples]) => {
            session.picture(size(width, height), samples as u32)?;
        }
        ("view", []) => session.tell_view(),
        ("resume", &[is_touring, time, x, y, z, heading, pitch, roll, fov]) => {
            let mut shot = viewer.shot();
            let camera = shot.camera.with_exact_position(DVec3::new(x, y, z));
            let camera = camera.with_look(heading as f32, pitch as f32, roll as f32);
            (shot.camera, shot.time) = (camera.with_fov(fov as f32), time);
            viewer.resume(&shot, is_touring != 0.0);
        }
        ("greet", []) => session.greet(),
        ("hold", []) => session.hold(),
        ("blur", []) => session.let_go(),
        ("click", &[x, y, width, height]) => {
            session.click(dvec2(x, y).as_vec2(), size(width, height));
        }
        ("mouse", &[right, down]) => {
            viewer.look(dvec2(right, -down).as_vec2() * DEGREES_PER_MOUSE_COUNT);
        }
        ("drag", &[right, up]) => {
            session.take_over();
            session.viewer.look(dvec2(right, up).as_vec2());
        }
        ("wheel", &[pixels]) => viewer.zoom((-pixels / PIXELS_PER_STEP) as f32),
        ("zoom", &[steps]) => viewer.zoom(steps as f32),
        ("sticks", &[forward, right, climb, turn, pitch, boost]) => {
            let axes = [forward, right, climb, turn, pitch].map(|axis| axis as f32);
            session.set_sticks(axes, boost != 0.0);
        }
        ("sun", &[azimuth, elevation]) => {
            (viewer.stage.scene).set_sun(Sun::new(azimuth as f32, elevation as f32));
        }
        ("classic", &[0.0]) => viewer.renderer.style = Style::Smooth,
        ("classic", [_]) => viewer.renderer.style = Style::Classic,
        ("instruments", &[shows]) => viewer.shows_instruments = shows != 0.0,
        ("pause", &[pauses]) if viewer.is_paused() == (pauses != 0.0) => {}
        ("pause", [_]) => viewer.command(Command::Pause),
        ("tour", []) => viewer.command(Command::Tour),
        _ => bail!("there is no call {name} with {} numbers", numbers.len()),
    }
    Ok(())
}

/// A Game Boy Advance ROM of a world.
#[inline(never)]
fn pack(settings: &[&str]) -> Result<()> {
    let (source, art) = (settings::parse(settings)?, Art::built_in());
    let description = source.world.describe(&source.files)?;
    let mut world = device::pack(Device::Gba, &description, &art)?;
    let file = source
        .files
        .iter()
        .find(|file| skyridge_system::exists(file));
    world.set_name(&device::name(file.map(AsRef::as_ref), &description));
    let rom = Firmware::built_in(Device::Gba).with_worlds(&[world], &art)?;
    emit("rom", rom);
    Ok(())
}
