//! From voxels to the rectangles of their surface.

use glam::{IVec3, Vec3};

/// Faces of one colour that lie side by side in one plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rectangle {
    /// Its palette index.
    pub color: u8,
    axis: u8,
    faces_forward: bool,
    plane: u16,
    /// Along the two axes after its own.
    spans: [[u16; 2]; 2],
}

impl Rectangle {
    /// Counter-clockwise from outside, in right-handed axes.
    pub fn corners(self) -> [Vec3; 4] {
        let order = if self.faces_forward {
            [[0, 0], [1, 0], [1, 1], [0, 1]]
        } else {
            [[0, 0], [0, 1], [1, 1], [1, 0]]
        };
        order.map(|[u, v]: [usize; 2]| {
            let mut corner = [self.plane, self.spans[0][u], self.spans[1][v]].map(f32::from);
            corner.rotate_right(self.axis.into());
            corner.into()
        })
    }
}

/// A voxel is x, y, z and a palette index. `filled` is room for a bit for each place; it is empty before and after.
pub(super) fn surface(voxels: &[[u8; 4]], filled: &mut Vec<u64>) -> Vec<Rectangle> {
    let bit = |place: IVec3| (place.x | place.y << 8 | place.z << 16) as usize;
    let place_of = |&[x, y, z, _]: &[u8; 4]| IVec3::new(x.into(), y.into(), z.into());
    filled.resize(1 << 18, 0);
    voxels
        .iter()
        .map(place_of)
        .for_each(|place| filled[bit(place) / 64] |= 1 << (bit(place) % 64));
    let mut faces = Vec::new();
    for voxel in voxels {
        for (axis, faces_forward) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let beside = place_of(voxel) + IVec3::AXES[axis] * if faces_forward { 1 } else { -1 };
            if !(0..256).contains(&beside[axis])
                || filled[bit(beside) / 64] >> (bit(beside) % 64) & 1 == 0
            {
                let [plane, u, v] = [0, 1, 2].map(|step| u16::from(voxel[(axis + step) % 3]));
                faces.push(Rectangle {
                    color: voxel[3],
                    axis: axis as u8,
                    faces_forward,
                    plane: plane + u16::from(faces_forward),
                    spans: [[u, u + 1], [v, v + 1]],
                });
            }
        }
    }
    voxels
        .iter()
        .map(place_of)
        .for_each(|place| filled[bit(place) / 64] = 0);
    // Into strips along one axis, and those into rectangles along the other.
    for _ in 0..2 {
        faces.sort_unstable();
        faces.dedup_by(|next, last| {
            let goes_on = Rectangle {
                spans: [next.spans[0], last.spans[1]],
                ..*next
            } == *last
                && next.spans[1][0] <= last.spans[1][1];
            if goes_on {
                last.spans[1][1] = next.spans[1][1];
            }
            goes_on
        });
        faces.iter_mut().for_each(|face| face.spans.reverse());
    }
    faces
}
