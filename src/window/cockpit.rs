//! What the window shows: the world, who flies it, the page and the messages. It knows no window system.

use std::time::{Duration, Instant};

use anyhow::Result;
use skyridge::{
    glam::{UVec2, Vec2, Vec3, vec2},
    instruments::{Page, draw_message},
    renderer::{Camera, Style, Sun},
    world::StartingView,
};

use super::{
    flight::{Controls, Flight, Land},
    governor::{Cost, Governor},
    keys::HELP,
    logbook::{self, Route},
    stretch::stretch,
    worlds::{Loaded, News},
};
use crate::cli::{
    output,
    picture_file::buffer,
    tell,
    view_flags::ViewFlags,
    viewer::{Shot, Viewer},
};

const NOTICE: Duration = Duration::from_secs(3);
/// Degrees a second: around, and upward.
const SUN_RATE: Vec2 = vec2(50.0, 20.0);

/// What one press of a key asks for.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    Style,
    Map,
    Help,
    Instruments,
    Pause,
    Tour,
    KeepView,
    PrintView,
    Screenshot,
}

enum Pilot {
    Tour,
    /// Exactly at the view that was asked for, roll and all, until the first key.
    Parked,
    Person(Flight),
}

pub struct Cockpit {
    viewer: Viewer,
    start: StartingView,
    pilot: Pilot,
    camera: Camera,
    velocity: Vec3,
    time: f64,
    is_paused: bool,
    shows_instruments: bool,
    /// The help or the map, in place of the instruments.
    page: Option<Page<'static>>,
    /// With the time that it has left.
    notice: Option<(String, Duration)>,
    /// Why the world's files are not what is on screen.
    fault: Option<String>,
    route: Option<Route>,
    governor: Governor,
    /// The land, while it is drawn at another size than the window's.
    land: Vec<[u8; 4]>,
    frame_time: Option<Duration>,
}

fn land_of(viewer: &Viewer) -> Land<'_> {
    Land {
        map: viewer.stage.scene.heightmap(),
        water: viewer.stage.scene.water(),
    }
}

impl Cockpit {
    pub fn new(world: Loaded, flags: &ViewFlags) -> Self {
        let mut cockpit = Self {
            camera: world.stage.camera(),
            viewer: Viewer {
                stage: world.stage,
                renderer: flags.renderer(),
            },
            start: world.view,
            pilot: Pilot::Tour,
            velocity: Vec3::ZERO,
            time: 0.0,
            is_paused: false,
            shows_instruments: flags.hud(true),
            page: None,
            notice: None,
            fault: None,
            route: None,
            governor: Governor::new(flags.size),
            land: Vec::new(),
            frame_time: None,
        };
        cockpit.go_to_start();
        if cockpit.shows_instruments {
            cockpit.announce("Any key takes the controls. H shows them.".into());
        }
        cockpit
    }

    fn go_to_start(&mut self) {
        let start = self.start;
        (self.camera, self.velocity) = (self.viewer.stage.camera(), Vec3::ZERO);
        if start.at.is_none() && start.at_lat_lon.is_none() && start.look.is_none() {
            (self.pilot, self.time) = (Pilot::Tour, 0.0);
        } else {
            self.pilot = Pilot::Parked;
        }
    }

    /// Takes in a world, or keeps the last good one and says why.
    pub fn receive(&mut self, news: News) {
        let is_another = matches!(news, News::Opened(_));
        let (News::Opened(world) | News::Reloaded(world)) = news;
        match world {
            Ok(Loaded { stage, view }) => {
                let remarks: Vec<_> = stage.remarks().iter().map(ToString::to_string).collect();
                self.notice = (!remarks.is_empty()).then(|| (remarks.join("\n"), 3 * NOTICE));
                (self.viewer.stage, self.fault) = (stage, None);
                let pose = |view: StartingView| (view.at, view.at_lat_lon, view.look);
                if pose(std::mem::replace(&mut self.start, view)) != pose(view) || is_another {
                    self.go_to_start();
                }
                if is_another {
                    (self.route, self.page, self.is_paused) = (None, None, false);
                }
            }
            Err(error) if is_another => self.complain(&error),
            Err(error) => {
                tell("error", format_args!("{error:#}"));
                self.fault = Some(format!("{error:#}"));
            }
        }
    }

    pub fn announce(&mut self, notice: String) {
        self.notice = Some((notice, NOTICE));
    }

    fn complain(&mut self, error: &anyhow::Error) {
        tell("error", format_args!("{error:#}"));
        self.notice = Some((format!("{error:#}"), 4 * NOTICE));
    }

    /// Hands the camera to the person, at the speed that it has.
    pub fn take_over(&mut self) {
        if !matches!(self.pilot, Pilot::Person(_)) {
            self.pilot = Pilot::Person(Flight::new(&self.camera, self.velocity));
        }
    }

    /// Turns the view by so many degrees to the right and upward.
    pub fn look(&mut self, degrees: Vec2) {
        let is_flying = !self.is_paused && !self.shows_map();
        if let (Pilot::Person(flight), true) = (&mut self.pilot, is_flying) {
            flight.look(degrees);
        }
    }

    /// Whether there was a page to close.
    pub fn close_page(&mut self) -> bool {
        self.page.take().is_some()
    }

    fn shows_map(&self) -> bool {
        matches!(self.page, Some(Page::Map { .. }))
    }

    /// A file that cannot be written does not end the flight.
    pub fn obey(&mut self, order: Order, window: UVec2) -> Result<()> {
        let offset = Vec2::ZERO;
        match order {
            Order::Style => {
                let style = &mut self.viewer.renderer.style;
                *style = match style {
                    Style::Smooth => Style::Classic,
                    _ => Style::Smooth,
                };
            }
            Order::Map => self.page = (!self.shows_map()).then_some(Page::Map { offset }),
            Order::Help => {
                self.page = Some(Page::Help(HELP)).filter(|&help| Some(help) != self.page);
                self.notice = None;
            }
            Order::Instruments => self.shows_instruments ^= true,
            Order::Pause => self.is_paused ^= true,
            Order::Tour => (self.pilot, self.is_paused) = (Pilot::Tour, false),
            Order::PrintView => {
                let mut flags = logbook::flags(&self.camera, self.viewer.stage.scene.sun());
                if self.viewer.renderer.style == Style::Classic {
                    flags += " --style classic";
                }
                output::print(&format!("{flags}\n"))?;
                self.announce(flags);
            }
            Order::KeepView | Order::Screenshot => {
                let saved = match order {
                    Order::KeepView => self.keep_view(),
                    _ => self.screenshot(window),
                };
                match saved {
                    Ok(notice) => {
                        tell("note", &notice);
                        self.announce(notice);
                    }
                    Err(error) => self.complain(&error),
                }
            }
        }
        Ok(())
    }

    fn keep_view(&mut self) -> Result<String> {
        let speed = land_of(&self.viewer).cruise(self.camera.position);
        // If the file has gone, the next press begins another.
        let route = match self.route.take() {
            Some(mut route) => route.extend(&self.camera, speed).map(|()| route),
            None => Route::begin(&self.camera),
        };
        let Route { path, rows, .. } = self.route.insert(route?);
        Ok(format!("saved row {rows} of {}", path.display()))
    }

    /// At the window's full resolution, and without messages.
    fn screenshot(&mut self, size: UVec2) -> Result<String> {
        let mut pixels = buffer(size, [0; 4])?;
        self.viewer.draw(&self.shot(), size, &mut pixels, None)?;
        let path = logbook::screenshot(&pixels, size)?;
        Ok(format!("saved {}", path.display()))
    }

    /// Lets time pass, and tells whether anything moved.
    pub fn advance(&mut self, controls: Controls, sun: Vec2, elapsed: Duration) -> bool {
        let seconds = elapsed.as_secs_f32();
        self.notice = (self.notice.take())
            .and_then(|(notice, left)| Some((notice, left.checked_sub(elapsed)?)));
        if sun != Vec2::ZERO {
            self.move_sun(sun * SUN_RATE * seconds);
        }
        if let Some(Page::Map { offset }) = &mut self.page {
            *offset = land_of(&self.viewer).scrolled(*offset, controls, seconds);
            self.time += elapsed.as_secs_f64();
        } else if !self.is_paused {
            self.time += elapsed.as_secs_f64();
            self.fly(controls, seconds);
        }
        self.camera = self.viewer.stage.fitted(self.camera);
        !self.is_paused || self.shows_map() || sun != Vec2::ZERO
    }

    fn fly(&mut self, controls: Controls, seconds: f32) {
        let land = land_of(&self.viewer);
        match &mut self.pilot {
            Pilot::Tour => {
                let tour = self.viewer.stage.tour();
                self.camera = tour.camera(self.time);
                let (east, north) = self.camera.heading.to_radians().sin_cos();
                self.velocity = vec2(east, -north).extend(0.0) * tour.speed();
            }
            Pilot::Parked if land.buries(self.camera.position) => {
                self.take_over();
                self.fly(controls, seconds);
            }
            Pilot::Parked => {}
            Pilot::Person(flight) => {
                flight.advance(controls, land, seconds);
                (self.camera, self.velocity) = (flight.pose(self.camera), flight.velocity());
            }
        }
    }

    fn move_sun(&mut self, by: Vec2) {
        let scene = &mut self.viewer.stage.scene;
        let sun = Sun::new(
            (scene.sun().azimuth + by.x).rem_euclid(360.0),
            (scene.sun().elevation + by.y).clamp(-10.0, 90.0),
        );
        scene.set_sun(sun);
        if self.shows_instruments {
            self.announce(format!("Sun {:.0}°, {:.0}° up", sun.azimuth, sun.elevation));
        }
    }

    fn shot(&self) -> Shot<'static> {
        Shot {
            camera: self.camera,
            time: self.time,
            page: self.page.or(self.shows_instruments.then_some(Page::Flight)),
            speed: self.velocity.length(),
            frame_time: self.frame_time,
        }
    }

    /// Fills a window's pixels, and tells at what size the land was drawn and what it all took.
    pub fn draw(&mut self, canvas: &mut [[u8; 4]], window: UVec2) -> Result<(UVec2, Cost)> {
        let (start, size) = (Instant::now(), self.governor.size(window));
        let mut shot = self.shot();
        let page = shot.page.take();
        let is_stretched = size != window && !self.shows_map();
        if is_stretched {
            self.land.resize(size.element_product() as usize, [0; 4]);
            self.viewer.draw(&shot, size, &mut self.land, None)?;
        } else if !self.shows_map() {
            self.viewer.draw(&shot, size, canvas, None)?;
        }
        let land = start.elapsed();
        if is_stretched {
            stretch(&self.land, size, canvas, window);
        }
        if let Some(page) = page {
            let mut readings = self.viewer.stage.readings(&shot.camera, shot.time);
            (readings.speed, readings.frame_time) = (shot.speed, shot.frame_time);
            (self.viewer.stage).draw_hud(canvas, window.x, page, &readings);
        }
        let notice = self.notice.as_ref().map(|(notice, _)| notice.as_str());
        let paused = (self.is_paused && page == Some(Page::Flight)).then_some("Paused");
        let lines = [self.fault.as_deref(), notice.or(paused)].into_iter();
        let message = lines.flatten().collect::<Vec<_>>().join("\n");
        draw_message(canvas, window.x, &message);
        let rest = start.elapsed() - land;
        Ok((size, Cost { land, rest }))
    }

    /// Takes note of what a frame took, with its presenting.
    pub fn record(&mut self, window: UVec2, cost: Cost) {
        if !self.is_paused && !self.shows_map() {
            self.governor.record(window, cost);
            // Averaged, or the figure could not be read.
            let time = cost.land + cost.rest;
            self.frame_time = Some(self.frame_time.map_or(time, |old| (old * 15 + time) / 16));
        }
    }
}
