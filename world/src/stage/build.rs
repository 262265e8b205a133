//! From a description to a stage.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};
use skyridge_renderer::{Camera, Materials, Scene, prepare_noise};
use skyridge_terrain::{Edges, Voids};
use skyridge_textures::{Sprite, Texture, TileMap, Tileset};

use super::overlays::OverlayFiles;
use super::{Land, Stage, Streamed, climate, coast, dressing, dressing::Region, models, sprites};
use crate::description::Setting;
use crate::instruments::Instruments;
use crate::overlay::Overlays;
use crate::{
    Art, Cause, Description, Diagnostic, Error, Landscape, Placement, Source, SpriteRule,
    TerrainSource, Tour, World, built_in, load, memory,
};

struct LoadedArt {
    textures: Vec<Texture<'static>>,
    sprites: Vec<Arc<Sprite<'static>>>,
    models: Vec<crate::models::Loaded>,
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
                models: crate::ModelRule::load_all(&description.models)?,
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
        let (files, description) = OverlayFiles::read(description)?;
        Self::read(&description)?.ready(&description, files)
    }

    fn read(description: &Description) -> Result<Self, Error> {
        // Loading the land often leaves a thread idle.
        if description.is_streamed() {
            let (source, art) =
                rayon::join(|| description.open_source(), || LoadedArt::new(description));
            if let Some(source) = source? {
                return Self::streamed(source, description, art?);
            }
        }
        let (world, art) = rayon::join(|| description.load(), || LoadedArt::new(description));
        let (art, world) = (art?, world?);
        // Only a source has sea beyond its edge.
        if let TerrainSource::File(path) = &description.terrain
            && !description.keeps_grid
            && !description.reshapes_a_map()
            && description.region.is_none()
            && radius(description, &world).is_some()
            && is_coast(description, &world)
            && !description
                .placements()
                .any(|placement| matches!(placement, Placement::Scattered { .. }))
        {
            let mut diagnostics = world.diagnostics.clone();
            let landscape = region_of(&world, description).landscape(description, &mut diagnostics);
            let mosaic = Description {
                terrain: TerrainSource::Mosaic(vec![path.clone()]),
                landscape,
                ..description.clone()
            };
            if let Ok(Some(mut source)) = mosaic.open_source() {
                source.diagnostics = diagnostics;
                source.diagnostics.push(sea_note());
                return Self::streamed(source, &mosaic, art);
            }
        }
        Self::whole(world, description, art)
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
        let (files, description) = OverlayFiles::read(description)?;
        Self::streamed(source, &description, LoadedArt::new(&description)?)?
            .ready(&description, files)
    }

    fn bare(scene: Scene, land: Land, description: &Description) -> Self {
        Self {
            plane: scene.plane().map(|plane| (plane, DVec2::ZERO)),
            scene,
            waits: true,
            land,
            camera: Camera::new(Vec3::ZERO),
            unframed: Camera::new(Vec3::ZERO),
            overlays: Overlays::new(
                description.exaggeration.unwrap_or(1.0),
                description.shows_hidden_tracks,
            ),
            tour: OnceLock::new(),
            view: description.view,
            attribution: None,
            hud_map: None,
            georeference: None,
            diagnostics: Vec::new(),
            remarks: Vec::new(),
        }
    }

    fn streamed(
        source: Source,
        description: &Description,
        mut art: LoadedArt,
    ) -> Result<Self, Error> {
        let (mut diagnostics, attribution) =
            (source.diagnostics.clone(), source.attribution.clone());
        diagnostics.extend(attribution.as_deref().map(load::credit));
        let plane = source.plane(description);
        let centre = Streamed::centre(&source, description);
        let region = Region {
            planet: plane.planet(),
            lat_lon: plane.lat_lon_at(centre),
            map: None,
        };
        let landscape = match region.planet.is_none() || source.colors.is_some() {
            true => description
                .landscape
                .clone()
                .or(Landscape::built_in("alpine")),
            false => region.landscape(description, &mut diagnostics),
        };
        landscape
            .iter()
            .try_for_each(|landscape| landscape.cover(&description.materials, &mut art.textures))?;
        let (land, scene) = Streamed::new(source, description, &art.textures, landscape.as_ref())?;
        Self {
            diagnostics,
            attribution,
            ..Self::bare(scene, Land::Streamed(land.into()), description)
        }
        .dressed(description, art, landscape, true)
    }

    fn whole(
        mut world: World,
        description: &Description,
        mut art: LoadedArt,
    ) -> Result<Self, Error> {
        let (mut water, radius, is_measured) = (
            description.water,
            radius(description, &world),
            climate::is_measured(&world),
        );
        let mut notes = Vec::new();
        let landscape = match is_measured && world.color_map.is_none() {
            true => region_of(&world, description).landscape(description, &mut notes),
            false => description.landscape.clone(),
        };
        world.diagnostics.append(&mut notes);
        if is_coast(description, &world) {
            world.diagnostics.push(sea_note());
            (world.heightmap, water) = (coast::with_sea_bed(&world.heightmap), Some(0.0));
        } else if let Some((island, level)) = is_cut_out(description, &world)
            .then(|| coast::with_shores(&world.heightmap))
            .flatten()
        {
            let message =
                format!("the cells without data are shown as sea, at altitude {level:.1}");
            world
                .diagnostics
                .push(Diagnostic::note(message, Some(Cause::SeaAssumed(level))));
            (world.heightmap, water) = (island, Some(level));
        }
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
                    sprites::tallest(&description.sprites)
                        .max(models::tallest(&description.models, &art.models)),
                )
            },
            || {
                let instruments = Instruments::new(&world.heightmap, colors, water);
                (
                    instruments,
                    materials(
                        std::mem::take(&mut art.textures),
                        landscape.as_ref(),
                        &world,
                        description,
                    ),
                )
            },
        );

        let mut scene = Scene::new(world.heightmap);
        scene.set_color_map(colors);
        scene.set_materials(Some(materials?));
        scene.set_water(water);
        scene.set_planet_radius(radius);
        let stage = Self {
            tour: tour.into(),
            plane,
            attribution: world.attribution,
            georeference: world.georeference,
            diagnostics: world.diagnostics,
            ..Self::bare(scene, Land::Whole(instruments.into()), description)
        };
        stage.dressed(description, art, landscape, is_measured)
    }

    /// With its light and its sprites.
    fn dressed(
        mut self,
        description: &Description,
        mut art: LoadedArt,
        landscape: Option<Landscape>,
        is_in_metres: bool,
    ) -> Result<Self, Error> {
        let (scene, rules) = (&mut self.scene, &description.sprites);
        dressing::dress(scene, description, landscape.as_ref(), is_in_metres)?;
        self.diagnostics.append(&mut art.notes);
        let (ids, mut warned) = (
            sprites::add_art(scene, rules, &art.sprites)?,
            HashSet::new(),
        );
        for ((rule, sprite), art) in rules.iter().zip(ids).zip(&art.sprites) {
            let is_placed = sprites::place(&mut self, sprite, rule, art.frame_count() > 1);
            if !is_placed && !matches!(rule.art, Art::BuiltIn(_)) && warned.insert(rule.art.name())
            {
                let cause = self.why_not_scattered("sprites");
                self.diagnostics.push(Diagnostic::warning(
                    format!("{}: {cause}", rule.art.name().display()),
                    None,
                ));
            }
        }
        self.place_models(&description.models, &art.models)?;
        self.scene.lights_mut().clone_from(&description.lights);
        self.hud_map = art.hud_map;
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

fn region_of<'a>(world: &'a World, description: &Description) -> Region<'a> {
    Region {
        planet: world.georeference.as_ref().and_then(|grid| grid.planet()),
        lat_lon: world.lat_lon_at(world.heightmap.extent() / 2.0),
        map: Some((&world.heightmap, description.exaggeration.unwrap_or(1.0))),
    }
}

fn sea_note() -> Diagnostic {
    Diagnostic::note(
        "the flat land at altitude 0 is taken for sea",
        Some(Cause::SeaAssumed(0.0)),
    )
}

/// Whether the land is the Earth's, and a good part of it is sea.
fn is_coast(description: &Description, world: &World) -> bool {
    // A region may have a true bed.
    let is_sea =
        |altitude: f32| coast::is_level(altitude) || description.region.is_some() && altitude < 0.0;
    let is_earth = world
        .georeference
        .as_ref()
        .is_some_and(|grid| grid.planet().is_none_or(|planet| planet.is_earth()));
    description.water.is_none()
        && description.find_sea
        && world.color_map.is_none()
        && climate::is_measured(world)
        && is_earth
        && (0.03..0.98).contains(&coast::share_of(&world.heightmap, is_sea))
}

/// Whether a good part of it has no data, and was laid flat.
fn is_cut_out(description: &Description, world: &World) -> bool {
    description.water.is_none()
        && description.find_sea
        && description.import.voids == Voids::Auto
        && world.color_map.is_none()
        && climate::is_measured(world)
        && world.voids * 100 > world.heightmap.samples().len() as u64
}

fn materials(
    mut textures: Vec<Texture<'static>>,
    landscape: Option<&Landscape>,
    world: &World,
    description: &Description,
) -> Result<Materials, Error> {
    const PLANTS: [usize; 2] = [1, 2];
    const ROCK: usize = 3;
    let (lines, exaggeration) = (
        &description.materials,
        description.exaggeration.unwrap_or(1.0),
    );
    landscape.map_or(Ok(()), |landscape| landscape.cover(lines, &mut textures))?;
    for plant in PLANTS {
        if climate::is_barren(world, exaggeration)
            && description.landscape.is_none()
            && matches!(lines.textures[plant], Art::BuiltIn(_))
        {
            textures[plant] = textures[ROCK].clone();
        }
    }
    let mut materials = built_in::materials_of(&textures, &world.heightmap);
    climate::fit_to_latitude(&mut materials, world, exaggeration);
    climate::keep_snow_off_low_relief(&mut materials, world, exaggeration);
    if let Some(landscape) = landscape {
        climate::make_natural(&mut materials, world, exaggeration);
        landscape.adjust(
            &mut materials,
            (world.range.end() - world.range.start())
                .max(world.heightmap.extent().max_element() / 64.0),
            Some(*world.range.end()),
        );
    }
    Ok(climate::with_given_lines(materials, description))
}
