//! A world's own sprites: a few as billboards, and scattered ones also as a colour on the ground.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use skyridge_renderer::reduced::{Fixed, SIDE};
use skyridge_terrain::noise::Rng;
use skyridge_textures::{Picture, Sprite, Texture};

use super::fit::Fitted;
use super::{Note, Place, SpriteRule};
use crate::pack::{Placed, SCENERY, SPRITE_SIDE, SPRITES};
use crate::start::Start;

/// A billboard is made this many cells wide at least, or it would be lost on the small screen; and at most.
const SIZES: [f32; 2] = [5.0, 24.0];
/// Scattered sprites hide no more of the ground than this.
const MOST_COVER: f32 = 0.8;

fn texel(sprite: &Sprite, x: u32, y: u32) -> Vec4 {
    let [red, green, blue, alpha] =
        sprite.frame(0)[(y * sprite.width() + x) as usize].map(f32::from);
    (Vec3::new(red, green, blue) * (alpha / 255.0)).extend(alpha / 255.0)
}

/// The mean of a rectangle of texels, with its colour multiplied by its alpha.
fn mean(sprite: &Sprite, [from, to]: [Vec2; 2]) -> Vec4 {
    let size = Vec2::new(sprite.width() as f32, sprite.height() as f32);
    let (first, end) = (
        from.floor().max(Vec2::ZERO).as_uvec2(),
        to.ceil().min(size).as_uvec2(),
    );
    let texels = (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| texel(sprite, x, y)));
    texels.sum::<Vec4>() / (to.ceil() - from.floor()).element_product()
}

/// The sprites side by side, each standing in the middle of its square.
fn sheet(sprites: &[&Sprite]) -> Texture<'static> {
    let width = SPRITE_SIDE * SPRITES as u32;
    let pixel = |pixel: u32| {
        let Some(sprite) = sprites.get((pixel % width / SPRITE_SIDE) as usize) else {
            return [0; 4];
        };
        let size = Vec2::new(sprite.width() as f32, sprite.height() as f32);
        let step = size.max_element() / SPRITE_SIDE as f32;
        let from = Vec2::new((pixel % SPRITE_SIDE) as f32, (pixel / width) as f32) * step
            - (size.max_element() - size) * Vec2::new(0.5, 1.0);
        match mean(sprite, [from, from + step]) {
            color if color.w > 0.4 => (color.xyz() / color.w)
                .extend(255.0)
                .round()
                .as_u8vec4()
                .to_array(),
            _ => [0; 4],
        }
    };
    Picture::from_rgba(
        width,
        SPRITE_SIDE,
        (0..width * SPRITE_SIDE).map(pixel).collect(),
    )
    .and_then(|picture| Texture::from_picture(&picture, &mut Vec::new()))
    .expect("a picture of the sheet's size is a texture")
}

/// The altitude and the slope of a place on dry land.
type Site = Option<(f32, f32)>;

fn site(land: &Fitted, at: Vec2) -> Site {
    let level = land.levels[usize::from(at.y as u8) * SIDE + usize::from(at.x as u8)];
    (level >= 0.0).then(|| {
        (
            land.base_altitude + level * land.units_per_level,
            land.true_slope(at),
        )
    })
}

impl SpriteRule<'_> {
    /// Whether it scatters there.
    fn fits(&self, site: Site) -> bool {
        matches!(
            (&self.place, site),
            (Place::Scattered { altitudes, max_slope, .. }, Some((altitude, slope)))
                if altitudes.contains(&altitude) && slope <= *max_slope
        )
    }

    /// The `number`th of its billboards: east, south and the altitude of its foot.
    fn foot(&self, land: &Fitted, start: Start, number: usize, rng: &mut Rng) -> Option<Vec3> {
        let real = |number: Fixed| number.to_bits() as f32 / 65_536.0;
        let (origin, forward) = (
            Vec2::from(start.place.map(real)),
            Vec2::from(start.heading.forward().map(real)),
        );
        // They begin in sight of the start, and spread out from there.
        let mut ahead = |reach: f32| {
            let side = rng.between(0.3, 0.6).copysign(rng.between(-1.0, 1.0));
            (origin + (forward + forward.perp() * side) * rng.between(0.6, 1.0) * reach)
                .rem_euclid(Vec2::splat(SIDE as f32))
        };
        let reach = 45.0 + 30.0 * number as f32;
        let grounded = |at: Vec2| at.extend(land.surface(at));
        // What has a place of its own stands on each copy of the map.
        let copies = land.repeats[0] * land.repeats[1];
        let to_copy = Vec2::from(
            land.repeats
                .map(|repeats| (number % repeats * SIDE) as f32 / repeats as f32),
        );
        let on_copy = |place: Vec2| grounded((land.cell_of(place) + to_copy) % SIDE as f32);
        match self.place {
            Place::Standing(place) => (number < copies).then(|| on_copy(place)),
            Place::Flying(position) => (number < copies).then(|| {
                let foot = on_copy(position.truncate());
                foot.with_z(
                    foot.z
                        .max(
                            (position.z - land.base_altitude)
                                / land.units_per_level
                                / land.levels_per_cell,
                        )
                        .min(250.0),
                )
            }),
            Place::AlongTheWay { count } => (number < count).then(|| {
                let foot = grounded(ahead(reach));
                foot.with_z((foot.z + 8.0).max(real(start.altitude) + 2.0 * (number % 3) as f32))
            }),
            Place::Scattered { count, .. } if number < count => (0..200_u8)
                .map(|tries| ahead(reach + 4.0 * f32::from(tries)))
                .find(|&at| self.fits(site(land, at)))
                .map(grounded),
            Place::Scattered { .. } => None,
        }
    }
}

/// The billboards and their sheet. Those with a place of their own come first, and the other rules take turns.
pub fn billboards(
    land: &Fitted,
    start: Start,
    rules: &[SpriteRule],
    notes: &mut Vec<Note>,
) -> (Vec<Placed>, Texture<'static>) {
    let mut rules: Vec<_> = rules.iter().collect();
    rules.sort_by_key(|rule| !matches!(rule.place, Place::Standing(_) | Place::Flying(_)));
    let (mut placed, mut sprites, mut rng) = (Vec::new(), Vec::<&Sprite>::new(), Rng::new(1));
    let mut left_out = 0;
    for number in 0..SCENERY {
        for rule in &rules {
            // Comparing addresses first spares the pixels of art that many rules share.
            let known = (sprites.iter())
                .position(|&sprite| std::ptr::eq(sprite, rule.art) || sprite == rule.art);
            if placed.len() == SCENERY || known.is_none() && sprites.len() == SPRITES {
                left_out += usize::from(number == 0);
                continue;
            }
            let Some(foot) = rule.foot(land, start, number, &mut rng) else {
                continue;
            };
            sprites.extend(known.is_none().then_some(rule.art));
            let aspect = rule.art.width() as f32 / rule.art.height() as f32;
            let size = (rule.height * aspect.max(1.0) / land.cell_size.x).clamp(SIZES[0], SIZES[1]);
            let fixed = |number: f32| Fixed::from_bits((number * 65_536.0) as i32);
            let bobs = matches!(rule.place, Place::AlongTheWay { .. });
            let centre = (foot + Vec3::Z * (size / 2.0)).to_array().map(fixed);
            placed.push(Placed::new(
                centre,
                fixed(size),
                known.unwrap_or(sprites.len() - 1),
                bobs,
            ));
        }
    }
    notes.extend((left_out > 0).then_some(Note::SpritesLeftOut(left_out)));
    (placed, sheet(&sprites))
}

/// Gives the ground the colour of what is scattered on it, as far as that would hide it from above.
pub fn cover(land: &Fitted, rules: &[SpriteRule], cells: &mut [Vec3]) {
    // Worked out once, since a world may have thousands of rules.
    let (mut sites, mut means) = (Vec::new(), HashMap::new());
    let mut fitting: Option<(&Place, Vec<usize>)> = None;
    for rule in rules {
        let Place::Scattered { count, .. } = rule.place else {
            continue;
        };
        if sites.is_empty() {
            let centre = |cell| Vec2::new((cell % SIDE) as f32, (cell / SIDE) as f32);
            sites.extend((0..SIDE * SIDE).map(|cell| site(land, centre(cell))));
        }
        fitting.take_if(|last| *last.0 != rule.place);
        let (_, fitting) = fitting.get_or_insert_with(|| {
            let cells = (0..SIDE * SIDE).filter(|&cell| rule.fits(sites[cell]));
            (&rule.place, cells.collect())
        });
        let size = Vec2::new(rule.art.width() as f32, rule.art.height() as f32);
        let color = *(means.entry(std::ptr::from_ref(rule.art)))
            .or_insert_with(|| mean(rule.art, [Vec2::ZERO, size]));
        let area =
            rule.height.powi(2) * size.x / size.y * color.w / land.cell_size.element_product();
        let share = (1.0 - (-area * count as f32 / fitting.len() as f32).exp()).min(MOST_COVER);
        if color.w > 0.0 {
            let color = color.xyz() / color.w;
            for &cell in &*fitting {
                cells[cell] = cells[cell].lerp(color, share);
            }
        }
    }
}
