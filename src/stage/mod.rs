//! A world that is ready to be drawn.

mod climate;
mod sprites;

use std::{fmt, path::Path};

use glam::{UVec2, Vec2, Vec3};
use skyridge_renderer::{Camera, MaterialTextures, Materials, Scene, prepare_noise};
use skyridge_terrain::Georeference;
use skyridge_textures::{Texture, TileMap, Tileset};

use crate::{
    Tour,
    instruments::{Instruments, Page, Readings, draw_tile_map},
    tour::{facing_the_land, far_for, viewpoint},
    world::{self, Description, Error, Given, Remark, StartingView, World, scenery::Art},
};

/// A world that is ready to be drawn: its scene, a view to start from, a tour and instruments.
pub struct Stage {
    /// What a [`Renderer`](skyridge_renderer::Renderer) draws. It may be edited between frames.
    pub scene: Scene,
    camera: Camera,
    tour: Tour,
    view: StartingView,
    instruments: Instruments,
    hud_map: Option<(TileMap<'static>, Tileset<'static>)>,
    georeference: Option<Georeference>,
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

    /// Loads all that a description names.
    pub fn new(description: &Description) -> Result<Self, Error> {
        let (scenery, mut art_remarks) = (&description.scenery, Vec::new());
        // Loading the land often leaves a thread idle.
        let (world, (props, ())) = rayon::join(
            || description.load(),
            || rayon::join(|| scenery.load(&mut art_remarks), prepare_noise),
        );
        let props = props.map_err(|error| match &error {
            Error::Art { path, .. } => {
                let path = path.clone();
                description.located(error, Given::File(path))
            }
            _ => error,
        })?;
        let mut world = world?;
        world::memory::check_for_scene(&world)?;
        let water = water(description, &mut world).filter(|level| level.is_finite());
        let colors = world.color_map.as_ref();
        let (tour, (instruments, materials)) = rayon::join(
            || Tour::over(&world.heightmap, water, sprites::tallest(&scenery.sprites)),
            || {
                let instruments = Instruments::new(&world.heightmap, colors, water);
                (instruments, materials(&props.textures, &world, description))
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

        let mut remarks = [world.remarks, art_remarks].concat();
        for (rule, art) in scenery.sprites.iter().zip(&props.sprites) {
            let sprite = scene.add_sprite(art);
            if !sprites::place(&mut scene, &tour, sprite, rule) {
                remarks.extend(rule.found_no_place());
            }
        }
        let mut stage = Self {
            camera: viewpoint(&scene, &tour),
            scene,
            tour,
            view: description.view,
            instruments,
            hud_map: props.hud,
            georeference: world.georeference,
            remarks,
        };
        stage.camera = stage.starting_camera().map_err(|error| {
            description.located(error, Given::AtLatLon(description.view.at_lat_lon))
        })?;
        Ok(stage)
    }

    fn starting_camera(&self) -> Result<Camera, Error> {
        let mut camera = self.camera;
        if let Some([latitude, longitude, altitude]) = self.view.at_lat_lon {
            camera.position = self
                .position_at(latitude, longitude)?
                .extend(altitude as f32);
        } else if let Some(position) = self.view.at {
            camera.position = position;
        }
        if let Some([heading, pitch, roll]) = self.view.look {
            camera = camera.with_look(heading, pitch, roll);
        } else if camera.position != self.camera.position {
            camera = facing_the_land(&self.scene, camera);
        }
        Ok(self.fitted(camera))
    }

    /// The view to start from: the world's own, or else one that shows the land well.
    pub fn camera(&self) -> Camera {
        self.camera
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
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The ground under a point of a picture of this size, or `None` for sky. Pixel centres are at halves.
    ///
    /// It is the smooth surface, behind any water or sprite. [`Camera::project`] goes the other way.
    ///
    /// ```
    /// use skyridge::{Stage, glam::{uvec2, vec2}};
    /// let stage = Stage::built_in();
    /// let (camera, size, pixel) = (stage.camera(), uvec2(640, 360), vec2(100.5, 300.5));
    /// let ground = stage.pick(&camera, pixel, size).unwrap();
    /// assert!(camera.project(ground, size).unwrap().distance(pixel) < 0.01);
    /// ```
    pub fn pick(&self, camera: &Camera, point: Vec2, size: UVec2) -> Option<Vec3> {
        let ray = camera.ray(point, size);
        let farthest = (camera.far / ray.truncate().length()).min(f32::MAX);
        let hit = self
            .scene
            .heightmap()
            .first_hit(camera.position, ray, farthest);
        hit.map(|hit| hit.position)
    }

    /// The world's x and y at a latitude and longitude, as [`World::position_at`](world::World::position_at) gives them.
    pub fn position_at(&self, latitude: f64, longitude: f64) -> Result<Vec2, Error> {
        let extent = self.scene.heightmap().extent();
        world::position_at(self.georeference.as_ref(), extent, latitude, longitude)
    }

    /// The altitude of the ground, or of the water over it; `None` beyond a clipped map.
    pub fn surface_at(&self, position: Vec2) -> Option<f32> {
        let ground = self.scene.heightmap().altitude_at(position)?;
        Some(ground.max(self.scene.water().unwrap_or(ground)))
    }

    /// What the instruments show for a camera at rest.
    pub fn readings(&self, camera: &Camera, time: f64) -> Readings {
        let surface = self.surface_at(camera.position.truncate());
        Readings {
            position: camera.position,
            heading: camera.heading,
            pitch: camera.pitch,
            roll: camera.roll,
            height_above_ground: surface.map(|surface| camera.position.z - surface),
            time,
            ..Readings::default()
        }
    }

    /// Draws a page of the instruments over a frame that is `width` pixels across. The world's HUD map lies
    /// under [`Page::Flight`]. The minimap and the overhead map show the land as it was before any edit.
    pub fn draw_hud(&self, frame: &mut [[u8; 4]], width: u32, page: Page, readings: &Readings) {
        if let (Page::Flight, Some((map, tileset))) = (page, &self.hud_map) {
            draw_tile_map(frame, width, map, tileset);
        }
        self.instruments.draw(frame, width, page, readings);
    }
}

fn water(description: &Description, world: &mut World) -> Option<f32> {
    if description.water.is_some() || !description.find_sea || world.color_map.is_some() {
        return description.water;
    }
    let level = climate::sea_level(world)?;
    world.remarks.push(Remark::Note(format!(
        "the flat land at altitude 0 is taken for sea, as by --water {level}; --no-water leaves it dry"
    )));
    Some(level)
}

fn materials(textures: &[Texture], world: &World, description: &Description) -> Materials {
    let exaggeration = description.exaggeration.unwrap_or(1.0);
    let is_barren = climate::is_barren(world, exaggeration);
    let rock = &textures[3];
    let plants = |material: usize| match description.scenery.textures[material] {
        Art::BuiltIn(_) if is_barren => rock,
        _ => &textures[material],
    };
    let textures = MaterialTextures {
        sand: &textures[0],
        grass: plants(1),
        forest: plants(2),
        rock,
        snow: &textures[4],
    };
    let mut materials = Materials::new(textures, &world.heightmap);
    climate::temper(&mut materials, world, exaggeration);
    let lines = description.scenery.lines;
    materials.tree_line = lines.tree_line.unwrap_or(materials.tree_line);
    materials.snow_line = lines.snow_line.unwrap_or(materials.snow_line);
    materials.rock_slope = lines.rock_slope.unwrap_or(materials.rock_slope);
    materials.texture_size = lines.texture_size.unwrap_or(materials.texture_size);
    materials
}
