//! Labels in motion: when each comes and goes.

use std::collections::{BTreeMap, HashMap};

use glam::Vec2;
use rayon::prelude::*;

use super::labels::{Label, Layout, MARGIN, Outline, Seen, Slot};

/// In seconds: how long a label takes to fade, and the least that it stays or stays away.
pub const FADE: f64 = 0.4;
pub const SPELL: f64 = 1.6;
/// A spell of a film is tried from so many cameras, at its start, its end and between.
pub const CAMERAS: usize = 5;

/// A label that stays for a whole spell of a film, with its distance from each of the cameras.
#[derive(Clone, Copy, Debug)]
pub struct Chosen {
    place: Seen,
    distances: [f32; CAMERAS],
}

/// The least gap between two labels as they move evenly from one picture to the next.
fn swept_gap(ours: [Outline; 2], theirs: [Outline; 2]) -> f32 {
    let shift = (ours[1].0[0].min - ours[0].0[0].min) - (theirs[1].0[0].min - theirs[0].0[0].min);
    let mut swept = ours[0];
    for rect in &mut swept.0 {
        (rect.min, rect.max) = (
            rect.min + shift.min(Vec2::ZERO),
            rect.max + shift.max(Vec2::ZERO),
        );
    }
    swept.gap(theirs[0])
}

/// The labels that no land hides and no winner crosses in any of these pictures, the winners first.
pub fn choose(pictures: &[Layout; CAMERAS], sort: impl Fn(&mut [Seen])) -> Vec<Chosen> {
    let near: BTreeMap<_, _> = [0, CAMERAS - 1, CAMERAS / 2]
        .into_iter()
        .flat_map(|camera| pictures[camera].candidates())
        .map(|place| (place.index, place))
        .collect();
    let (mut places, mut chosen) = (Vec::from_iter(near.into_values()), Vec::new());
    sort(&mut places);
    let mut taken = Vec::<[Option<Outline>; CAMERAS]>::new();
    for place in places {
        let distances = pictures
            .each_ref()
            .map(|picture| picture.sight.line_to(place.summit).length() as f32);
        // The figures grow and shrink on the way.
        let width =
            pictures[0].width(place, distances[CAMERAS / 2]) + 2.0 * MARGIN * pictures[0].scale;
        let is_shown = pictures
            .each_ref()
            .map(|picture| picture.locate(place.summit).is_some());
        let outlines = pictures.each_ref().map(|picture| {
            Some(picture.outline(picture.sight.project(place.summit)?.0, width, Slot::NEAREST))
        });
        let crosses = |other: &[Option<Outline>; CAMERAS]| {
            (1..CAMERAS)
                .filter(|&next| is_shown[next - 1] || is_shown[next])
                .any(|next| {
                    match [
                        outlines[next - 1],
                        outlines[next],
                        other[next - 1],
                        other[next],
                    ] {
                        [Some(from), Some(to), Some(other_from), Some(other_to)] => {
                            swept_gap([from, to], [other_from, other_to]) < pictures[0].margin()
                        }
                        _ => false,
                    }
                })
        };
        if !taken.iter().any(crosses)
            && pictures
                .par_iter()
                .zip(is_shown)
                .all(|(picture, is_shown)| !is_shown || picture.sight.sees(place.summit))
        {
            taken.push(outlines);
            chosen.push(Chosen { place, distances });
        }
    }
    chosen
}

/// The labels so many seconds into a spell. `neighbour` gives those of the one before or after, if the film has it.
pub fn during(
    seconds: f64,
    own: &[Chosen],
    neighbour: impl FnOnce(i64) -> Option<std::sync::Arc<[Chosen]>>,
) -> Vec<Label> {
    let (side, margin) = if seconds < SPELL / 2.0 {
        (-1, seconds)
    } else {
        (1, SPELL - seconds)
    };
    let others = (margin < FADE).then(|| neighbour(side)).flatten();
    let label = |chosen: &Chosen| {
        let (mut place, mut opacity) = (chosen.place, 1.0);
        match others
            .as_ref()
            .map(|others| others.iter().find(|other| other.place.index == place.index))
        {
            // A summit shifts a little as finer land is drawn.
            Some(Some(other)) => {
                place.summit = place
                    .summit
                    .lerp(other.place.summit, 0.5 - 0.5 * margin / FADE)
            }
            Some(None) => opacity = (margin / FADE) as f32,
            None => {}
        }
        Label {
            place,
            slot: Slot::NEAREST,
            distance: chosen.distances[(seconds / SPELL * (CAMERAS - 1) as f64).round() as usize],
            opacity,
        }
    };
    own.iter().map(label).collect()
}

/// The labels of a live view, which cannot look ahead.
#[derive(Clone, Debug, Default)]
pub struct LiveLabels {
    /// The winners first, each with whether it is to stay.
    labels: Vec<(Label, bool)>,
    /// When each that has lately gone began to fade.
    gone: HashMap<usize, f64>,
    now: f64,
    next_choice: f64,
}

impl LiveLabels {
    /// Lets so many seconds pass.
    pub fn advance(&mut self, seconds: f64) {
        self.now += seconds;
        for (label, stays) in &mut self.labels {
            label.opacity = (label.opacity
                + (if *stays { seconds } else { -seconds } / FADE) as f32)
                .clamp(0.0, 1.0);
        }
        self.labels
            .retain(|(label, stays)| *stays || label.opacity > 0.0);
    }

    /// Whether any is still fading in or out.
    pub fn are_fading(&self) -> bool {
        self.labels
            .iter()
            .any(|(label, stays)| !stays || label.opacity < 1.0)
    }

    pub(crate) fn in_picture(&mut self, picture: &Layout) -> Vec<Label> {
        if self.now >= self.next_choice {
            self.choose(picture);
        }
        self.labels.iter().map(|entry| entry.0).collect()
    }

    fn choose(&mut self, picture: &Layout) {
        self.next_choice = self.now + FADE;
        self.gone.retain(|_, since| self.now - *since < SPELL);
        let (mut old, mut taken) = (std::mem::take(&mut self.labels), Vec::<Outline>::new());
        for place in picture
            .candidates()
            .into_iter()
            .filter(|place| !self.gone.contains_key(&place.index))
        {
            let Some((anchor, distance)) = picture.locate(place.summit) else {
                continue;
            };
            let (outline, known) = (
                picture.outline(anchor, picture.width(place, distance), Slot::NEAREST),
                old.iter()
                    .position(|entry| entry.0.place.index == place.index),
            );
            // A new one needs more room than one that is there already.
            let room = picture.margin()
                + if known.is_some() {
                    0.0
                } else {
                    2.0 * MARGIN * picture.scale
                };
            if taken.iter().all(|other| other.gap(outline) >= room)
                && picture.sight.sees(place.summit)
            {
                let (place, opacity) = known
                    .map(|known| old.remove(known).0)
                    .map_or((place, 0.0), |label| (label.place, label.opacity));
                taken.push(outline);
                self.labels.push((
                    Label {
                        place,
                        slot: Slot::NEAREST,
                        distance,
                        opacity,
                    },
                    true,
                ));
            }
        }
        // Those that go keep their room until they have faded.
        for (label, _) in old {
            self.gone.entry(label.place.index).or_insert(self.now);
            self.labels.insert(0, (label, false));
        }
    }
}
