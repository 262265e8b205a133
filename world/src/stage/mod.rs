//! A world that is ready to be drawn.

mod climate;
mod sprites;

use std::{collections::HashSet, fmt, path::Path, time::Instant};

use glam::{UVec2, Vec2, Vec3};
use skyridge_renderer::{Camera, Frame, Materials, Renderer, Scene, prepare_noise};
use skyridge_terrain::{Georeference, Heightmap};
use skyridge_textures::{Texture, TileMap, Tileset};

use crate::instruments::{FlightData, Instruments, Page, draw_tile_map};
use crate::tour::{facing_the_land, far_for, viewpoint};
use crate::{Art, Cause, Description, Diagnostic, Error, Remark, SpriteRule, StartingView};
use crate::{TerrainSource, Tour, World, built_in, description::Setting, load, memory};

/// All that changes from one frame to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The eye.
    pub camera: Camera,
    /// Seconds, for clouds, ripples and sprites.
    pub time: f64,
    /// The instruments, if any.
    pub page: Option<Page<'a>>,
    /// For their gauge, in world units a second.
    pub speed: f32,
}

impl Shot<'_> {
    /// From a camera at rest, without instruments.
    pub fn new(camera: Camera, time: f64) -> Self {
        Self {
            camera,
            time,
            page: None,
            speed: 0.0,
        }
    }
}

/// A world that is ready to be drawn: its scene, a view to start from, a tour and instruments.
pub struct Stage {
    /// What a [`Renderer`] draws. It may be edited between frames.
    pub scene: Scene,
    camera: Camera,
    tour: Tour,
    view: StartingView,
    instruments: Instruments,
    hud_map: Option<(TileMap<'static>, Tileset<'static>)>,
    georeference: Option<Georeference>,
    diagnostics: Vec<Diagnostic>,
    remarks: Vec<Remark>,
}

impl fmt::Debug for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Stage")
            .field("scene", &self.scene)
            .field("camera", &self.camera)
            .field("remarks", &self.remarks)
            .finish_non_exhaustive()
    }
}

impl Stage {
    /// The built-in world: mountains, lakes, forests, balloons and birds.
    pub fn built_in() -> Self {
        Self::new(&Description::default()).expect("the built-in world needs no files")
    }

    /// Opens a heightmap, an elevation file or a `.toml` world file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(&Description::open(path)?)
    }

    /// Bare land from heights in memory, with the built-in materials.
    pub fn from_heightmap(heightmap: Heightmap) -> Result<Self, Error> {
        Self::new(&Description::new(TerrainSource::Heightmap(heightmap)))
    }

    /// The same from the content of a heightmap's or an elevation file. `.hgt` and `.r16` are known by their `name`.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        let source = TerrainSource::Bytes(name.as_ref().into(), bytes.into());
        Self::new(&Description::new(source))
    }

    /// Loads all that a description names.
    pub fn new(description: &Description) -> Result<Self, Error> {
        let (rules, mut art_notes) = (&description.sprites, Vec::new());
        let load_art = || -> Result<_, Error> {
            prepare_noise();
            let textures = description.materials.load()?;
            let sprites = SpriteRule::load_all(rules);
            let hud = description.hud.as_ref().map(|hud| hud.load(&mut art_notes));
            Ok((textures, sprites?, hud.transpose()?))
        };
        // Loading the land often leaves a thread idle.
        let (world, art) = rayon::join(|| description.load(), load_art);
        let (textures, sprites, hud_map) = art.map_err(|error| match &error {
            Error::Art { path, .. } => {
                description.located(error.clone(), Setting::File(path.clone()))
            }
            _ => error,
        })?;
        let mut world = world?;
        let water = water(description, &mut world);
        let colors = world.color_map.as_ref();
        memory::check(Scene::bytes_needed(&world.heightmap, colors) + memory::SPARE_BYTES)?;
        let (tour, (instruments, materials)) = rayon::join(
            || Tour::over(&world.heightmap, water, sprites::tallest(rules)),
            || {
                let instruments = Instruments::new(&world.heightmap, colors, water);
                (instruments, materials(textures, &world, description))
            },
        );

        let mut scene = Scene::new(world.heightmap);
        scene.set_color_map(colors);
        scene.set_color_map_lit(description.color_map_lit);
        scene.set_materials(Some(materials));
        scene.set_water(water);
        scene.set_sun(description.sun.unwrap_or(scene.sun()));
        scene.set_haze(description.haze.unwrap_or(scene.haze()));
        scene.set_clouds(description.clouds.unwrap_or(scene.clouds()));

        let mut diagnostics = [world.diagnostics, art_notes].concat();
        let (ids, mut warned) = (
            sprites::add_art(&mut scene, rules, &sprites)?,
            HashSet::new(),
        );
        for (rule, sprite) in rules.iter().zip(ids) {
            let is_placed = sprites::place(&mut scene, &tour, sprite, rule);
            if !is_placed && !matches!(rule.art, Art::BuiltIn(_)) && warned.insert(rule.art.name())
            {
                let name = rule.art.name().display();
                let message = format!(
                    "{name}: no dry land fits the rule that scatters it; widen `altitudes` or `max_slope`"
                );
                diagnostics.push(Diagnostic::warning(message, None));
            }
        }
        let mut stage = Self {
            camera: viewpoint(&scene, &tour),
            scene,
            tour,
            view: description.view,
            instruments,
            hud_map,
            georeference: world.georeference,
            remarks: diagnostics.iter().map(Into::into).collect(),
            diagnostics,
        };
        stage.camera = stage.starting_camera().map_err(|error| {
            description.located(error, Setting::AtLatLon(description.view.at_lat_lon))
        })?;
        Ok(stage)
    }

    fn starting_camera(&self) -> Result<Camera, Error> {
        let (mut camera, mut north) = (self.camera, 0.0);
        if let Some([latitude, longitude, altitude]) = self.view.at_lat_lon {
            camera.position = self
                .position_at(latitude, longitude)?
                .extend(altitude as f32);
            let share = camera.position.truncate() / self.scene.heightmap().extent();
            let place = self.georeference.as_ref();
            north = place
                .and_then(|place| place.north_at(share.as_dvec2()))
                .unwrap_or(0.0);
        } else if let Some(position) = self.view.at {
            camera.position = position;
        }
        if let Some([heading, pitch, roll]) = self.view.look {
            camera = camera.with_look(heading + north, pitch, roll);
        } else if camera.position != self.camera.position {
            camera = facing_the_land(&self.scene, camera);
        }
        Ok(self.fitted(camera))
    }

    /// The view to start from: the world's own, or else one that shows the land well.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// What the description gave of that view.
    pub fn starting_view(&self) -> StartingView {
        self.view
    }

    /// The same camera with this world's field of view, and a far distance that suits its position.
    pub fn fitted(&self, camera: Camera) -> Camera {
        let far = far_for(self.scene.heightmap(), camera.position.truncate());
        camera
            .with_fov(self.view.fov.unwrap_or(self.camera.fov))
            .with_far(self.view.far.unwrap_or(far.min(f32::MAX)))
    }

    /// The tour of this world.
    pub fn tour(&self) -> &Tour {
        &self.tour
    }

    /// What the user should be told about the world's files, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The same without their causes.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The ground under a point of a picture of this size, or `None` for sky. Pixel centres are at halves.
    ///
    /// It is the smooth surface, behind any water or sprite. [`Camera::project`] goes the other way.
    ///
    /// ```
    /// use {glam::{uvec2, vec2}, skyridge_world::Stage};
    /// let stage = Stage::built_in();
    /// let (camera, size, pixel) = (stage.camera(), uvec2(640, 360), vec2(100.5, 300.5));
    /// let ground = stage.pick(&camera, pixel, size).unwrap();
    /// assert!(camera.project(ground, size).unwrap().distance(pixel) < 0.01);
    /// ```
    pub fn pick(&self, camera: &Camera, point: Vec2, size: UVec2) -> Option<Vec3> {
        let ray = camera.ray(point, size);
        let farthest = (camera.far / ray.truncate().length()).min(f32::MAX);
        let land = self.scene.heightmap();
        Some(land.first_hit(camera.position, ray, farthest)?.position)
    }

    /// The world's x and y at a latitude and longitude, as [`World::position_at`] gives them.
    pub fn position_at(&self, latitude: f64, longitude: f64) -> Result<Vec2, Error> {
        let extent = self.scene.heightmap().extent();
        load::position_at(self.georeference.as_ref(), extent, latitude, longitude)
    }

    /// The altitude of the ground, or of the water over it; `None` beyond a clipped map.
    pub fn surface_at(&self, position: Vec2) -> Option<f32> {
        let ground = self.scene.heightmap().altitude_at(position)?;
        Some(ground.max(self.scene.water().unwrap_or(ground)))
    }

    /// What the instruments show for a shot.
    pub fn flight_data(&self, shot: &Shot) -> FlightData {
        let camera = shot.camera;
        let surface = self.surface_at(camera.position.truncate());
        FlightData {
            position: camera.position,
            heading: camera.heading,
            pitch: camera.pitch,
            roll: camera.roll,
            height_above_ground: surface.map(|surface| camera.position.z - surface),
            speed: shot.speed,
            frame_time: None,
            time: shot.time,
        }
    }

    /// The same for a camera at rest.
    #[deprecated = "use `flight_data`"]
    pub fn readings(&self, camera: &Camera, time: f64) -> FlightData {
        self.flight_data(&Shot::new(*camera, time))
    }

    /// Draws one shot: the land, and its instruments over it.
    pub fn draw(&self, renderer: &mut Renderer, shot: &Shot, frame: Frame) -> Result<(), Error> {
        let size = frame.size();
        let draw = |pixels: &mut [[u8; 4]], depth: Option<&mut [f32]>| {
            if depth.is_some() || !matches!(shot.page, Some(Page::Map { .. })) {
                let frame = Frame::new(pixels, size.x, size.y);
                let frame = depth.into_iter().fold(frame, Frame::with_depth);
                renderer.render(&self.scene, &shot.camera, shot.time, frame)?;
            }
            if let Some(page) = shot.page {
                let profile = renderer
                    .profile
                    .as_mut()
                    .map(|profile| (profile, Instant::now()));
                self.draw_hud(pixels, size.x, page, &self.flight_data(shot));
                if let Some((profile, start)) = profile {
                    profile.add("instruments", start.elapsed());
                }
            }
            Ok(())
        };
        // On the thread pool, so that no stage of the frame waits for it to wake.
        rayon::scope(|_| frame.draw_rgba(draw))
    }

    /// Draws a page of the instruments over a frame that is `width` pixels across. The world's HUD map lies
    /// under [`Page::Flight`]. The minimap and the overhead map show the land as it was before any edit.
    pub fn draw_hud(&self, frame: &mut [[u8; 4]], width: u32, page: Page, data: &FlightData) {
        if let (Page::Flight, Some((map, tileset))) = (page, &self.hud_map) {
            draw_tile_map(frame, width, map, tileset);
        }
        self.instruments.draw(frame, width, page, data);
    }
}

fn water(description: &Description, world: &mut World) -> Option<f32> {
    if description.water.is_some() || !description.find_sea || world.color_map.is_some() {
        return description.water;
    }
    let level = climate::sea_level(world)?;
    let message = "the flat land at altitude 0 is taken for sea";
    let note = Diagnostic::note(message, Some(Cause::SeaAssumed(level)));
    world.diagnostics.push(note);
    Some(level)
}

fn materials(mut textures: Vec<Texture>, world: &World, description: &Description) -> Materials {
    const PLANTS: [usize; 2] = [1, 2];
    const ROCK: usize = 3;
    let lines = &description.materials;
    let exaggeration = description.exaggeration.unwrap_or(1.0);
    for plant in PLANTS {
        if climate::is_barren(world, exaggeration)
            && matches!(lines.textures[plant], Art::BuiltIn(_))
        {
            textures[plant] = textures[ROCK].clone();
        }
    }
    let mut materials = built_in::materials_of(&textures, &world.heightmap);
    climate::fit_to_latitude(&mut materials, world, exaggeration);
    climate::keep_snow_off_low_relief(&mut materials, world, exaggeration);
    materials.tree_line = lines.tree_line.unwrap_or(materials.tree_line);
    materials.snow_line = lines.snow_line.unwrap_or(materials.snow_line);
    materials.rock_slope = lines.rock_slope.unwrap_or(materials.rock_slope);
    materials.texture_size = lines.texture_size.unwrap_or(materials.texture_size);
    materials
}
