//! Parts that move by keyframes.

#![cfg_attr(
    not(feature = "models"),
    allow(dead_code, reason = "only files have animations")
)]

use glam::{Affine3A, Quat, Vec4};

/// A part's translation, rotation and scale.
pub(crate) type Properties = [Vec4; 3];
pub(crate) const ROTATION: usize = 1;

pub(crate) fn transform_of([translation, rotation, scale]: Properties) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        scale.truncate(),
        unit(rotation),
        translation.truncate(),
    )
}

fn unit(rotation: Vec4) -> Quat {
    Quat::from_vec4(rotation.normalize_or(Vec4::W))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the slope before it, its own, and the slope after it.
    Cubic,
}

/// The keys of one of a part's [`Properties`].
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub part: usize,
    pub property: usize,
    pub interpolation: Interpolation,
    /// In seconds. There is at least one, and they never fall.
    pub times: Vec<f32>,
    pub values: Vec<Vec4>,
}

impl Channel {
    pub fn at(&self, seconds: f32) -> Vec4 {
        let next = self.times.partition_point(|&time| time <= seconds);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let share = if span > 0.0 {
            (seconds - self.times[before]) / span
        } else {
            0.0
        };
        match self.interpolation {
            Interpolation::Step => self.values[before],
            Interpolation::Linear if self.property == ROTATION => unit(self.values[before])
                .slerp(unit(self.values[after]), share)
                .into(),
            Interpolation::Linear => self.values[before].lerp(self.values[after], share),
            Interpolation::Cubic => {
                let ([from, leaving, arriving, to], rest) = (
                    [3 * before + 1, 3 * before + 2, 3 * after, 3 * after + 1]
                        .map(|index| self.values[index]),
                    1.0 - share,
                );
                from.lerp(to, share * share * (3.0 - 2.0 * share))
                    + (leaving * rest - arriving * share) * (share * rest * span)
            }
        }
    }
}

/// A motion of a model's parts, from its file.
#[derive(Clone, Debug)]
pub struct Animation {
    pub(crate) name: String,
    /// In the order of their parts.
    pub(crate) channels: Vec<Channel>,
}

impl Animation {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.channels
            .iter()
            .filter_map(|channel| channel.times.last().copied())
            .fold(0.0, f32::max)
    }
}
