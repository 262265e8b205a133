//! From a description to a stage.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};
use skyridge_renderer::{Camera, Materials, Scene, prepare_noise};
use skyridge_terrain::Edges;
use skyridge_textures::{Sprite, Texture, TileMap, Tileset};

use super::{Land, Stage, Streamed, climate, sprites};
use crate::description::Setting;
use crate::instruments::Instruments;
use crate::{
    Art, Cause, Description, Diagnostic, Error, Source, SpriteRule, Tour, World, built_in, load,
    memory,
};

struct LoadedArt {
    textures: Vec<Texture<'static>>,
    sprites: Vec<Arc<Sprite<'static>>>,
    hud_map: Option<(TileMap<'static>, Tileset<'static>)>,
    notes: Vec<Diagnostic>,
}

impl LoadedArt {
    fn new(description: &Description) -> Result<Self, Error> {
        let load = || {
            prepare_noise();
            let (textures, mut notes) = (description.materials.load()?, Vec::new());
            let sprites = SpriteRule::load_all(&description.sprites)?;
            let hud_map = description
                .hud
                .as_ref()
                .map(|hud| hud.load(&mut notes))
                .transpose()?;
            Ok(Self {
                textures,
                sprites,
                hud_map,
                notes,
            })
        };
        load().map_err(|error| match &error {
            Error::Art { path, .. } => {
                description.located(error.clone(), Setting::File(path.clone()))
            }
            _ => error,
        })
    }
}

impl Stage {
    /// Loads all that a description names. Of a source it reads only what the starting view needs.
    pub fn new(description: &Description) -> Result<Self, Error> {
        // Loading the land often leaves a thread idle.
        if description.is_streamed() {
            let (source, art) =
                rayon::join(|| description.open_source(), || LoadedArt::new(description));
            if let Some(source) = source? {
                return Self::streamed(source, description, art?);
            }
        }
        let (world, art) = rayon::join(|| description.load(), || LoadedArt::new(description));
        let art = art?;
        Self::whole(world?, description, art)
    }

    /// A program's own source, in place of the description's terrain and colours.
    ///
    /// ```
    /// use skyridge_terrain::source::Endless;
    /// use skyridge_world::{Description, Source, Stage, TerrainSource};
    /// let source = Source::new(std::sync::Arc::new(Endless::new(3)));
    /// let stage = Stage::from_source(source, &Description::new(TerrainSource::default()))?;
    /// assert!(stage.surface_at(glam::vec2(-2e5, 7e5)).is_some());
    /// # Ok::<(), skyridge_world::Error>(())
    /// ```
    pub fn from_source(source: Source, description: &Description) -> Result<Self, Error> {
        load::check_settings(description)?;
        Self::streamed(source, description, LoadedArt::new(description)?)
    }

    fn bare(scene: Scene, land: Land, description: &Description) -> Self {
        Self {
            plane: scene.plane().map(|plane| (plane, DVec2::ZERO)),
            scene,
            waits: true,
            land,
            camera: Camera::new(Vec3::ZERO),
            tour: OnceLock::new(),
            view: description.view,
            attribution: None,
            hud_map: None,
            georeference: None,
            diagnostics: Vec::new(),
            remarks: Vec::new(),
        }
    }

    fn streamed(source: Source, description: &Description, art: LoadedArt) -> Result<Self, Error> {
        let (mut diagnostics, attribution) =
            (source.diagnostics.clone(), source.attribution.clone());
        diagnostics.extend(attribution.as_deref().map(load::credit));
        let (land, scene) = Streamed::new(source, description, &art.textures)?;
        Self {
            diagnostics,
            attribution,
            ..Self::bare(scene, Land::Streamed(land.into()), description)
        }
        .dressed(description, art)
    }

    fn whole(
        mut world: World,
        description: &Description,
        mut art: LoadedArt,
    ) -> Result<Self, Error> {
        let (water, radius) = (water(description, &mut world), radius(description, &world));
        let is_to_be_true =
            radius.is_some() && !description.keeps_grid && description.start().is_some();
        let plane = if is_to_be_true {
            load::reproject(&mut world)?
        } else {
            None
        };
        let colors = world.color_map.as_ref();
        memory::check(Scene::bytes_needed(&world.heightmap, colors) + memory::SPARE_BYTES)?;
        let (tour, (instruments, materials)) = rayon::join(
            || {
                Tour::over(
                    &world.heightmap,
                    water,
                    sprites::tallest(&description.sprites),
                )
            },
            || {
                let instruments = Instruments::new(&world.heightmap, colors, water);
                (
                    instruments,
                    materials(std::mem::take(&mut art.textures), &world, description),
                )
            },
        );

        let mut scene = Scene::new(world.heightmap);
        scene.set_color_map(colors);
        scene.set_materials(Some(materials));
        scene.set_water(water);
        scene.set_planet_radius(radius);
        let stage = Self {
            tour: tour.into(),
            plane,
            attribution: world.attribution,
            georeference: world.georeference,
            diagnostics: world.diagnostics,
            ..Self::bare(scene, Land::Whole(instruments), description)
        };
        stage.dressed(description, art)
    }

    /// With its light, its sprites and its camera.
    fn dressed(mut self, description: &Description, mut art: LoadedArt) -> Result<Self, Error> {
        let (scene, rules) = (&mut self.scene, &description.sprites);
        scene.set_color_map_lit(description.color_map_lit);
        scene.set_sun(description.sun.unwrap_or(scene.sun()));
        scene.set_haze(description.haze.unwrap_or(scene.haze()));
        scene.set_clouds(description.clouds.unwrap_or(scene.clouds()));

        self.diagnostics.append(&mut art.notes);
        let (ids, mut warned) = (
            sprites::add_art(scene, rules, &art.sprites)?,
            HashSet::new(),
        );
        for (rule, sprite) in rules.iter().zip(ids) {
            let is_placed = sprites::place(&mut self, sprite, rule);
            if !is_placed && !matches!(rule.art, Art::BuiltIn(_)) && warned.insert(rule.art.name())
            {
                let cause = match self.land {
                    Land::Whole(_) => {
                        "no dry land fits the rule that scatters it; widen `altitudes` or `max_slope`"
                    }
                    Land::Streamed(_) => {
                        "sprites are scattered only on one map; cut that out with `region`"
                    }
                };
                self.diagnostics.push(Diagnostic::warning(
                    format!("{}: {cause}", rule.art.name().display()),
                    None,
                ));
            }
        }
        (self.hud_map, self.remarks) = (
            art.hud_map,
            self.diagnostics.iter().map(Into::into).collect(),
        );
        self.camera = self.starting_camera().map_err(|error| {
            description.located(error, Setting::AtLatLon(description.view.at_lat_lon))
        })?;
        self.camera = self.fitted(self.camera);
        Ok(self)
    }
}

/// A map that has been given other cells, or that repeats, is no longer a piece of its planet.
fn radius(description: &Description, world: &World) -> Option<f64> {
    let grid = world
        .georeference
        .as_ref()
        .filter(|grid| load::width_of(grid) <= load::WIDEST_MAP)?;
    let is_real = description.cell_size.is_none() && world.heightmap.edges() == Edges::Clip;
    climate::apparent_radius(
        grid.planet().filter(|_| is_real)?,
        grid.lat_lon_at(DVec2::splat(0.5))?.0,
        description,
    )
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
    climate::with_given_lines(materials, description)
}
