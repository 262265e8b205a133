//! A world as a handheld gets it. The web page uses this file too.

use std::path::Path;

use anyhow::Result;
use skyridge::textures::Texture;
use skyridge::world::{self, Description, MaterialSettings, Placement, TerrainSource};
use skyridge_handheld::Device;
use skyridge_handheld::host::{Art, Materials, Note, Options, Packed, Place, SpriteRule};

use crate::flags;
use crate::messages::tell;

/// Loads a world and packs it, with a note for each thing that had to change.
pub fn pack(device: Device, description: &Description, art: &Art) -> Result<Packed> {
    let world = flags::world::load(description)?;
    if !description.models.is_empty() || !description.lights.is_empty() {
        tell(
            "note",
            "the handhelds show no models and no lights, so those are left out",
        );
    }
    // The handhelds' forest stands for the built-in trees.
    let rules = description.sprites.iter().filter(|rule| {
        !matches!(
            (&rule.art, &rule.placement),
            (
                world::Art::BuiltIn(_),
                Placement::Scattered {
                    in_forest: true,
                    ..
                }
            )
        )
    });
    let art_of_rules = world::SpriteRule::load_all(rules.clone())?;
    let sprites: Vec<_> = (rules.zip(&art_of_rules))
        .filter_map(|(rule, art)| {
            Some(SpriteRule {
                art,
                height: rule.height,
                place: place(&rule.placement)?,
            })
        })
        .collect();

    let mut options = Options::default();
    options.sprites = &sprites;
    options.materials = materials(&description.materials)?;
    options.haze = description.haze.unwrap_or(options.haze);
    options.clouds = description.clouds.unwrap_or(options.clouds);
    options.colors = world.color_map.as_ref();
    options.light_colors = description.color_map_lit;
    options.water = description.water;
    if let Some(sun) = description.sun {
        options.sun = [sun.azimuth, sun.elevation];
    }
    // Loading has multiplied the heights already.
    options.exaggeration = description.exaggeration.map(|_| 1.0);
    let packed = Packed::new(device, &world.heightmap, &options, art);
    for note in packed.notes() {
        let advice = match note {
            Note::Squared(_) => "; --edges clip keeps the proportions",
            Note::Raised(_) => "; --exaggerate 1 keeps them true",
            _ => "",
        };
        tell("note", format_args!("{note}{advice}"));
    }
    Ok(packed)
}

fn place(placement: &Placement) -> Option<Place> {
    Some(match placement.clone() {
        Placement::Standing(place) => Place::Standing(place),
        Placement::Flying(position) => Place::Flying(position),
        Placement::AlongTour { count, .. } => Place::AlongTheWay { count },
        Placement::Scattered {
            count,
            altitudes,
            max_slope,
            ..
        } => Place::Scattered {
            count,
            altitudes,
            max_slope,
        },
        _ => return None,
    })
}

/// The built-in textures give way to the handhelds' own colours, which suit their screens.
fn materials(settings: &MaterialSettings) -> Result<Materials> {
    let mean = |texture: &Texture| {
        texture
            .palette()
            .rgb(texture.level(texture.level_count() - 1).index(0, 0))
    };
    let (own, built_in) = (settings.load()?, MaterialSettings::default().load()?);
    Ok(Materials {
        colors: std::array::from_fn(|material| {
            (own[material] != built_in[material]).then(|| mean(&own[material]))
        }),
        tree_line: settings.tree_line,
        snow_line: settings.snow_line,
        rock_slope: settings.rock_slope,
    })
}

/// What the menu calls a world. An address is no `file`: it may hold a key, which must not end up in a cartridge.
pub fn name(file: Option<&Path>, description: &Description) -> String {
    match (file, &description.terrain) {
        (Some(file), _) => name_of(file),
        (None, TerrainSource::Endless { .. }) => "Endless".into(),
        (None, TerrainSource::Earth | TerrainSource::File(_)) => "Earth".into(),
        (None, _) => "Lakeland".into(),
    }
}

/// A `world.toml` goes by its folder.
fn name_of(file: &Path) -> String {
    let file = std::path::absolute(file).unwrap_or(file.into());
    let name = if file.ends_with("world.toml") {
        file.parent().and_then(Path::file_name)
    } else {
        file.file_stem()
    };
    name.unwrap_or_default().to_string_lossy().into()
}
