//! The sprites, models and lights of a world file.

use glam::{Vec2, Vec3};
use skyridge_renderer::PointLight;
use skyridge_textures::parse_hex_color;

use super::{Reader, Result};
use crate::file::schema::{Light, Model, Sprite};
use crate::load::MOST_SPRITES;
use crate::{Description, ModelRule, Placement, SpriteRule};

/// A lamp's colour, and how high it hangs over the ground as a share of its range.
const LAMPLIGHT: [u8; 3] = [255, 214, 160];
const LAMP_HEIGHT: f32 = 0.2;

impl Reader<'_> {
    pub(super) fn add_things(
        &mut self,
        sprites: Option<Vec<Sprite>>,
        models: Option<Vec<Model>>,
        lights: Option<Vec<Light>>,
        world: &mut Description,
    ) -> Result<()> {
        let mut count = 0;
        let mut add = |line: usize, placement: &Placement| {
            count += placement.count();
            if count > MOST_SPRITES {
                return Err((
                    line,
                    format!(
                        "with these the world has over {MOST_SPRITES} sprites and models, which is the limit"
                    ),
                ));
            }
            Ok(())
        };
        for (table, number) in sprites.into_iter().flatten().zip(1..) {
            let (line, rule) = (table.lines.0[""], self.sprite(table, number)?);
            add(line, &rule.placement)?;
            world.sprites.push(rule);
        }
        // Their seeds differ from the sprites', or both would stand in the same places.
        for (table, number) in models.into_iter().flatten().zip(1_000_001..) {
            let (line, rule) = (table.lines.0[""], self.model(table, number)?);
            add(line, &rule.placement)?;
            world.models.push(rule);
        }
        world.lights = lights
            .into_iter()
            .flatten()
            .map(light)
            .collect::<Result<_>>()?;
        Ok(())
    }

    fn sprite(&mut self, table: Sprite, number: u32) -> Result<SpriteRule> {
        let lines = &table.lines;
        let file = lines.need("file", table.file.clone(), "\"spruce.bmp\"")?;
        let height = lines.need("height", table.height, "30")?;
        let mut rule = SpriteRule::new(
            self.art(lines, "file", file)?,
            height,
            placement(
                &table,
                "a sprite needs exactly one of `at`, `scatter` and `along_tour`",
            )?,
        );
        rule.glow = table.glow.unwrap_or(0.0);
        if table.scatter.is_some() {
            lines.refuse("glow", "does not go with `scatter`")?;
        }
        rule.seed = table.seed.unwrap_or(number);
        rule.color_key = table.color_key.as_deref().and_then(parse_hex_color);
        rule.frames = (table.frame_size).map(|size| (size, table.frame_ms.unwrap_or(100)));
        if rule.color_key.is_none() {
            lines.refuse("color_key", "must be a colour such as \"#ff00ff\"")?;
        }
        if rule.frames.is_none() {
            lines.refuse("frame_ms", "is for a sheet of frames; add `frame_size`")?;
        }
        Ok(rule)
    }

    fn model(&mut self, table: Model, number: u32) -> Result<ModelRule> {
        let Model {
            at,
            scatter,
            altitudes,
            max_slope,
            in_forest,
            lines,
            ..
        } = table;
        if at.is_some() && scatter.is_none() {
            lines.refuse("seed", "goes only with `scatter`")?;
        } else if at.is_none() && scatter.is_some() {
            lines.refuse("heading pitch roll animation", "goes only with `at`")?;
        }
        let art = self.art(
            &lines,
            "file",
            lines.need("file", table.file, "\"truck.glb\"")?,
        )?;
        let place = Sprite {
            at,
            scatter,
            altitudes,
            max_slope,
            in_forest,
            lines,
            ..Sprite::default()
        };
        Ok(ModelRule {
            height: table.height,
            look: [table.heading, table.pitch, table.roll].map(Option::unwrap_or_default),
            animation: table.animation,
            seed: table.seed.unwrap_or(number),
            ..ModelRule::new(
                art,
                placement(&place, "a model needs exactly one of `at` and `scatter`")?,
            )
        })
    }
}

fn light(table: Light) -> Result<PointLight> {
    let lines = &table.lines;
    let (at, range) = (
        lines.need("at", table.at, "[4200, 3100]")?,
        lines.need("range", table.range, "40")?,
    );
    let color = table.color.as_deref().and_then(parse_hex_color);
    if color.is_none() {
        lines.refuse("color", "must be a colour such as \"#ffd6a0\"")?;
    }
    if at.len() == 3 {
        lines.refuse(
            "height",
            "counts from the ground; remove it, or the altitude in `at`",
        )?;
    }
    let altitude = at
        .get(2)
        .copied()
        .or(table.height)
        .unwrap_or(LAMP_HEIGHT * range);
    let mut light = PointLight::new(
        Vec3::new(at[0], at[1], altitude),
        color.unwrap_or(LAMPLIGHT),
        range,
    );
    (light.on_ground, light.brightness) = (at.len() == 2, table.brightness.unwrap_or(1.0));
    Ok(light)
}

fn placement(table: &Sprite, need: &str) -> Result<Placement> {
    let lines = &table.lines;
    let placement = match (table.at.as_deref(), table.scatter, table.along_tour) {
        (Some(&[x, y]), None, None) => Placement::Standing(Vec2::new(x, y)),
        (Some(at), None, None) => Placement::Flying(Vec3::from_slice(at)),
        (None, Some(count), None) => Placement::Scattered {
            count,
            altitudes: (lines.rising("altitudes", table.altitudes)?).unwrap_or(f32::MIN..=f32::MAX),
            max_slope: table.max_slope.unwrap_or(30.0),
            in_forest: table.in_forest.unwrap_or(false),
        },
        (None, None, Some(count)) => Placement::AlongTour {
            count,
            flock: table.flock.unwrap_or(1),
        },
        _ => return Err((lines.0[""], need.into())),
    };
    if table.at.is_some() {
        lines.refuse("seed", "goes only with `scatter` or `along_tour`")?;
    }
    if table.scatter.is_none() {
        lines.refuse("altitudes max_slope in_forest", "goes only with `scatter`")?;
    }
    if table.along_tour.is_none() {
        lines.refuse("flock", "goes only with `along_tour`")?;
    }
    Ok(placement)
}
