//! Which places are in sight, and where their labels stand.

use glam::{DVec2, DVec3, UVec2, Vec2, vec2};
use rayon::prelude::*;
use skyridge_renderer::{Camera, Projection, Scene, Sight};

use super::lettering::Lettering;
use super::paint::{self, Drawing, Rect, SHADE, Shape, WHITE};

/// In the pixels of a 1080p picture: the ems of the two lines, a label's height and padding, the shortest
/// leader, and the room that is kept round a label.
const EMS: [f32; 2] = [20.0, 14.5];
const HEIGHT: f32 = 46.0;
const PADDING: f32 = 7.0;
const LEADER: f32 = 20.0;
pub const MARGIN: f32 = 5.0;
const LONGEST_NAME: usize = 48;
/// Of more places than this in a picture, only the most prominent are tried.
const MOST_TRIED: usize = 4000;

#[derive(Clone, Debug)]
pub struct Landmark {
    pub name: String,
    pub position: DVec2,
    pub height: Option<f32>,
    pub prominence: Option<f32>,
}

/// A stage's places.
pub struct Landmarks {
    /// The most prominent first, and of equals the highest.
    pub all: Vec<Landmark>,
    pub exaggeration: f32,
    pub is_in_metres: bool,
}

/// Where a label stands: so many rows above its place, or below it, and to which side of its leader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    row: i8,
    is_left: bool,
}

impl Slot {
    pub const NEAREST: Self = Self {
        row: 0,
        is_left: false,
    };

    fn in_rows(rows: std::ops::Range<i8>) -> impl Iterator<Item = Self> {
        rows.flat_map(|row| [false, true].map(|is_left| Self { row, is_left }))
    }
}

/// A place in a picture that the land does not hide.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub index: usize,
    pub summit: DVec3,
}

/// A label as it is to be drawn.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub place: Seen,
    pub slot: Slot,
    /// The one that it gives.
    pub distance: f32,
    pub opacity: f32,
}

/// A label's box and its leader.
#[derive(Clone, Copy, Debug)]
pub struct Outline(pub [Rect; 2]);

impl Outline {
    /// Leaders may cross leaders.
    pub fn gap(self, other: Self) -> f32 {
        [(0, 0), (0, 1), (1, 0)]
            .map(|(own, others)| self.0[own].gap(other.0[others]))
            .into_iter()
            .fold(f32::MAX, f32::min)
    }
}

/// The places as one camera sees them.
pub struct Layout<'a> {
    landmarks: &'a Landmarks,
    lettering: &'a Lettering,
    pub sight: Sight<'a>,
    camera: Camera,
    size: Vec2,
    pub scale: f32,
}

impl Landmarks {
    pub fn layout<'a>(
        &'a self,
        (scene, lettering): (&'a Scene, &'a Lettering),
        camera: &Camera,
        size: UVec2,
        waits: bool,
    ) -> Layout<'a> {
        Layout {
            landmarks: self,
            lettering,
            sight: scene.sight(camera, size, waits),
            camera: *camera,
            size: size.as_vec2(),
            scale: paint::scale(size, camera.projection),
        }
    }

    /// The larger wins. Only where the file has no height does that depend on the land.
    pub fn sort<T>(&self, items: &mut [T], place: impl Fn(&T) -> Seen) {
        let rank = |item: &T| {
            (
                self.all[place(item).index].prominence.unwrap_or(f32::MIN),
                self.height(place(item)),
            )
        };
        items.sort_by(|first, second| {
            let (ours, theirs) = (rank(first), rank(second));
            theirs
                .0
                .total_cmp(&ours.0)
                .then(theirs.1.total_cmp(&ours.1))
                .then(place(first).index.cmp(&place(second).index))
        });
    }

    fn height(&self, place: Seen) -> f32 {
        self.all[place.index]
            .height
            .unwrap_or(place.summit.z as f32 / self.exaggeration)
    }

    fn lines(&self, place: Seen, distance: Option<f32>) -> [String; 2] {
        let (name, height) = (&self.all[place.index].name, self.height(place));
        let name = match name.char_indices().nth(LONGEST_NAME) {
            Some((end, _)) => format!("{}…", &name[..end]),
            None => name.clone(),
        };
        [
            name,
            match distance {
                None if !self.is_in_metres => format!("{height:.0} high"),
                None => format!("{height:.0} m"),
                Some(distance) if !self.is_in_metres => {
                    format!("{height:.0} high · {distance:.0} away")
                }
                Some(metres @ ..995.0) => {
                    format!("{height:.0} m · {:.0} m", (metres / 10.0).round() * 10.0)
                }
                Some(metres @ ..9950.0) => format!("{height:.0} m · {:.1} km", metres / 1000.0),
                Some(metres) => format!("{height:.0} m · {:.0} km", metres / 1000.0),
            },
        ]
    }
}

impl Layout<'_> {
    /// Its pixel and its distance, if it is within the picture.
    pub fn locate(&self, summit: DVec3) -> Option<(Vec2, f32)> {
        self.sight
            .project(summit)
            .filter(|(point, _)| point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size).all())
    }

    /// The places within the picture, hidden or not.
    pub fn in_picture(&self) -> impl ParallelIterator<Item = Seen> {
        self.among(&self.landmarks.all, 0)
    }

    /// The same of some, which begin at an index.
    fn among(&self, places: &[Landmark], first: usize) -> impl ParallelIterator<Item = Seen> {
        (first..first + places.len())
            .into_par_iter()
            .zip(places)
            .filter(|(_, place)| self.sight.may_show(place.position))
            .filter_map(|(index, place)| {
                Some(Seen {
                    index,
                    summit: self.sight.summit_near(place.position)?,
                })
            })
            .filter(|place| self.locate(place.summit).is_some())
    }

    /// Those that may be lettered, from the one that wins.
    pub fn candidates(&self) -> Vec<Seen> {
        let mut places = Vec::new();
        for (first, some) in (0..)
            .step_by(MOST_TRIED)
            .zip(self.landmarks.all.chunks(MOST_TRIED))
        {
            if places.len() < MOST_TRIED {
                places.par_extend(self.among(some, first));
            }
        }
        self.landmarks.sort(&mut places, |&place| place);
        places
    }

    /// On a map, the distance from the eye means nothing.
    fn lines(&self, place: Seen, distance: f32) -> [String; 2] {
        self.landmarks.lines(
            place,
            (!matches!(self.camera.projection, Projection::Orthographic(_))).then_some(distance),
        )
    }

    fn width_of(&self, lines: &[String; 2]) -> f32 {
        let [name, figures] =
            [0, 1].map(|line| self.lettering.width(&lines[line], EMS[line] * self.scale));
        name.max(figures) + 2.0 * PADDING * self.scale
    }

    pub fn width(&self, place: Seen, distance: f32) -> f32 {
        self.width_of(&self.lines(place, distance))
    }

    pub fn outline(&self, anchor: Vec2, width: f32, slot: Slot) -> Outline {
        let (size, thickness) = (
            vec2(width, HEIGHT * self.scale),
            (1.2 * self.scale).round().max(1.0),
        );
        let rise = (LEADER + (HEIGHT + 1.5 * MARGIN) * f32::from(slot.row.max(0))) * self.scale;
        let top = if slot.row < 0 {
            anchor.y + rise
        } else {
            anchor.y - rise - size.y
        };
        let left = if slot.is_left {
            anchor.x + thickness / 2.0 - width
        } else {
            anchor.x - thickness / 2.0
        };
        let leader = Rect {
            min: vec2(anchor.x - thickness / 2.0, top.min(anchor.y)),
            max: vec2(anchor.x + thickness / 2.0, (top + size.y).max(anchor.y)),
        };
        Outline([Rect::new(vec2(left, top), size), leader])
    }

    fn looks_down(&self) -> bool {
        self.camera.pitch < -20.0
    }

    /// The room to keep round a label. Above a skyline there is only sky to cover, but from above there is land.
    pub fn margin(&self) -> f32 {
        MARGIN * self.scale * if self.looks_down() { 10.0 } else { 1.0 }
    }

    /// How far a label keeps within the picture.
    fn room_round(&self, Outline([frame, leader]): Outline) -> f32 {
        frame
            .min
            .min(self.size - frame.max.max(leader.max))
            .min_element()
    }

    /// The labels of a picture that stands alone. Each takes the free slot that is least in the way of the next.
    pub fn arranged(&self) -> Vec<Label> {
        /// So many are thought of, and each counts for this share of the one before; a row costs as much as the tenth.
        const NEXT: usize = 60;
        const DECAY: f32 = 0.9;
        const ROW_COST: f32 = 0.35;
        let locate = |place: Seen| {
            self.locate(place.summit)
                .map(|(point, distance)| (place, point.floor() + 0.5, distance))
        };
        let places: Vec<_> = self
            .candidates()
            .into_par_iter()
            .filter(|place| self.sight.sees(place.summit))
            .filter_map(locate)
            .collect();
        let (mut labels, mut taken) = (Vec::new(), Vec::<Outline>::new());
        for (rank, &(place, anchor, distance)) in places.iter().enumerate() {
            let width = self.width(place, distance);
            let rows = match self.outline(anchor, width, Slot::NEAREST).0[0].min.y > 1.0 {
                true => 0..if self.looks_down() { 1 } else { 5 },
                false => -1..0,
            };
            let cost = |&(slot, outline): &(Slot, Outline)| {
                let next = places[rank + 1..]
                    .iter()
                    .filter(|next| (next.1.x - anchor.x).abs() < 3.0 * width)
                    .take(NEXT)
                    .zip(0..);
                let blocked = next.filter(|(next, _)| {
                    outline.gap(self.outline(next.1, 1.0, Slot::NEAREST)) < self.margin()
                });
                blocked.map(|(_, later)| DECAY.powi(later)).sum::<f32>()
                    + ROW_COST * f32::from(slot.row)
            };
            let free = Slot::in_rows(rows)
                .map(|slot| (slot, self.outline(anchor, width, slot)))
                .filter(|&(_, outline)| {
                    self.room_round(outline) > 1.0
                        && taken
                            .iter()
                            .all(|other| other.gap(outline) >= self.margin())
                });
            if let Some((slot, outline)) =
                free.min_by(|first, second| cost(first).total_cmp(&cost(second)))
            {
                taken.push(outline);
                labels.push(Label {
                    place,
                    slot,
                    distance,
                    opacity: 1.0,
                });
            }
        }
        labels
    }

    /// Each of these labels, of which the winners come first, with its outline and its opacity in this picture.
    /// In a moving one they fade as they near the edge or a winner, so that none ever overlaps.
    pub fn placed(&self, labels: &[Label], is_moving: bool) -> Vec<(Label, Vec2, Outline)> {
        let mut placed = Vec::<(Label, Vec2, Outline)>::new();
        for &(mut label) in labels {
            let Some((anchor, _)) = self.locate(label.place.summit) else {
                continue;
            };
            let anchor = if is_moving {
                anchor
            } else {
                anchor.floor() + 0.5
            };
            let outline = self.outline(anchor, self.width(label.place, label.distance), label.slot);
            if is_moving {
                let gap = placed
                    .iter()
                    .map(|other| other.2.gap(outline))
                    .fold(f32::MAX, f32::min);
                label.opacity *= (gap / (MARGIN * self.scale))
                    .min(self.room_round(outline) / (2.0 * HEIGHT * self.scale))
                    .clamp(0.0, 1.0);
            }
            placed.extend((label.opacity > 0.0).then_some((label, anchor, outline)));
        }
        placed
    }

    pub fn draw(&self, labels: &[Label], is_moving: bool, pixels: &mut [[u8; 4]]) {
        let (mut drawing, scale) = (Drawing::default(), self.scale);
        for (
            Label {
                place,
                distance,
                opacity,
                ..
            },
            anchor,
            Outline([frame, leader]),
        ) in self.placed(labels, is_moving)
        {
            drawing.rect(
                Rect {
                    min: leader.min - Vec2::X,
                    max: leader.max + Vec2::X,
                },
                SHADE,
                0.3 * opacity,
            );
            drawing.add(Shape::Rounded(frame, 3.0 * scale), SHADE, 0.6 * opacity);
            drawing.rect(leader, WHITE, 0.95 * opacity);
            drawing.disc(anchor, 3.6 * scale, SHADE, 0.5 * opacity);
            drawing.disc(anchor, 2.4 * scale, WHITE, opacity);
            let lines = self.lines(place, distance);
            for (line, (baseline, color)) in [(21.5, WHITE), (39.0, [214, 226, 240])]
                .into_iter()
                .enumerate()
            {
                let pen = frame.min + vec2(PADDING, baseline) * scale;
                self.lettering.write(
                    &mut drawing,
                    (&lines[line], EMS[line] * scale),
                    if is_moving { pen } else { pen.round() },
                    color,
                    opacity,
                );
            }
        }
        drawing.paint(pixels, self.size.x as u32);
    }
}
