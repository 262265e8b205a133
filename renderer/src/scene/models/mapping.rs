//! Where a mesh's triangles lie in a texture. One lookup of eight words gives that, and their normals too.

use glam::{Vec2, Vec3};
use skyridge_textures::{MeshTexture, Wrap};

use crate::simd::*;

pub(crate) const WORDS: usize = 8;
/// The logarithm of the texels in a unit of length is kept in a byte, in so many steps to 1, round the median.
const DENSITY_STEPS: f32 = 8.0;

/// For each triangle: its first corner's coordinates as floats of 24 bits, over a byte of the third corner's normal and one of the
/// density; the changes to the other corners'; and the rest of the normals.
#[derive(Default)]
pub(crate) struct Mapping {
    pub words: AlignedWords,
    /// What a byte of 0 stands for.
    pub least_density: f32,
}

/// A triangle's vertices, and its corners' places and normals.
pub(super) struct Triangle {
    pub vertices: [u32; 3],
    pub positions: [Vec3; 3],
    pub normals: [[u8; 3]; 3],
}

impl Mapping {
    pub(super) fn new(texture: &MeshTexture, triangles: &[Triangle]) -> Self {
        let texels = texture.picture.width() as f32 * texture.picture.height() as f32;
        let coordinates = |triangle: &Triangle| {
            triangle
                .vertices
                .map(|vertex| texture.coordinates[vertex as usize])
        };
        let density = |triangle: &Triangle| {
            let ([u, v, w], [a, b, c]) = (coordinates(triangle), triangle.positions);
            (texels * (v - u).perp_dot(w - u).abs() / (b - a).cross(c - a).length()).log2() / 2.0
        };
        let mut densities: Vec<_> = triangles
            .iter()
            .map(density)
            .filter(|density| density.is_finite())
            .collect();
        densities.sort_unstable_by(f32::total_cmp);
        let least_density =
            densities.get(densities.len() / 2).unwrap_or(&0.0) - 128.0 / DENSITY_STEPS;
        let words = |triangle: &Triangle| {
            let ([u, v, w], [[x0, y0, z0], [x1, y1, z1], [x2, y2, z2]]) =
                (coordinates(triangle), triangle.normals);
            let bytes = [
                z2,
                ((density(triangle) - least_density) * DENSITY_STEPS + 0.5) as u8,
            ];
            // Floats are finest near 0, and a texture that wraps is the same every 2.
            let repeats = Vec2::from(texture.wrap.map(|wrap| f32::from(wrap != Wrap::Clamp)));
            let near = u - (u / 2.0).round() * 2.0 * repeats;
            let first = [0, 1].map(|axis| {
                near[axis].to_bits().wrapping_add(0x80) & !0xFF | u32::from(bytes[axis])
            });
            let [a, b, c, d] = [v.x - u.x, v.y - u.y, w.x - u.x, w.y - u.y].map(f32::to_bits);
            let [e, f] = [[x0, x1, y0, y1], [x2, z0, y2, z1]].map(u32::from_le_bytes);
            [first[0], first[1], a, b, c, d, e, f]
        };
        Self {
            words: triangles.iter().flat_map(words).collect(),
            least_density,
        }
    }
}

/// The logarithm of the texels in a unit of length, if `least` is the mapping's.
#[inline(always)]
pub(crate) fn density<S: Simd>(words: &[Words<S>; WORDS], least: f32) -> Floats<S> {
    to_float(words[1] & 0xFF).mul_add(1.0 / DENSITY_STEPS, least)
}

/// At the weights of the second and the third corner.
#[inline(always)]
pub(crate) fn coordinates<S: Simd>(
    words: &[Words<S>; WORDS],
    [second, third]: [Floats<S>; 2],
) -> [Floats<S>; 2] {
    let mut coordinates = [second; 2];
    for (axis, coordinate) in coordinates.iter_mut().enumerate() {
        let first = (words[axis] & !0xFF).bitcast::<f32>();
        *coordinate = second.mul_add(
            words[2 + axis].bitcast::<f32>(),
            third.mul_add(words[4 + axis].bitcast::<f32>(), first),
        );
    }
    coordinates
}

/// In the channels of [`Texels`].
#[inline(always)]
pub(crate) fn normals<S: Simd>(
    words: &[Words<S>; WORDS],
    [second, third]: [Floats<S>; 2],
) -> Triple<S> {
    let (Texels([own, next]), Texels([last, heights])) =
        (Texels::from_pixels(words[6]), Texels::from_pixels(words[7]));
    // The spare step keeps rounding from taking a channel below 0.
    let level = Texels(
        [own + (next - own).scaled(weight_of(second)) + (last - own).scaled(weight_of(third)) + 2;
            2],
    );
    let (own, next, last) = (
        Texels([heights; 2]).fixed(0),
        Texels([heights; 2]).fixed(2),
        to_float(words[0] & 0xFF),
    );
    let up = last
        .mul_sub(splat(own.simd, (1 << FRACTION_BITS) as f32), own)
        .mul_add(third, own.mix(next, second));
    [level.fixed(0), level.fixed(2), up]
}
