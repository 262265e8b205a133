//! A glTF's keyframes.

use std::collections::HashMap;

use glam::Vec4;
use gltf_json::animation as json;

use super::accessor::{Buffers, damaged, item, known, turned};
use crate::model::animation::{Channel, Interpolation, ROTATION};
use crate::{Animation, Error};

/// A translation, a rotation or a scale in our axes, which are a mirror image of glTF's.
pub(super) fn turned_property(property: usize, [x, y, z, w]: [f32; 4]) -> Vec4 {
    match property {
        0 => turned([x, y, z]).extend(0.0),
        ROTATION => (-turned([x, y, z])).extend(w),
        _ => Vec4::new(x, z, y, 0.0),
    }
}

/// `parts` are those of the nodes that are shown.
pub(super) fn decode(
    animation: &json::Animation,
    parts: &HashMap<usize, usize>,
    buffers: &mut Buffers,
) -> Result<Animation, Error> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let property = match known(channel.target.path, "an animated property")? {
            json::Property::Translation => 0,
            json::Property::Rotation => ROTATION,
            json::Property::Scale => 2,
            json::Property::MorphTargetWeights => continue,
        };
        let Some(&part) = parts.get(&channel.target.node.value()) else {
            continue;
        };
        let sampler = item(&animation.samplers, channel.sampler, "animation sampler")?;
        let (interpolation, values_per_key) =
            match known(sampler.interpolation, "an interpolation")? {
                json::Interpolation::Step => (Interpolation::Step, 1),
                json::Interpolation::Linear => (Interpolation::Linear, 1),
                json::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
            };
        let (times, values) = (
            buffers.elements(sampler.input)?,
            buffers.elements(sampler.output)?,
        );
        buffers.spend((times.len() + 4 * values.len()) as u64)?;
        let times: Vec<_> = times.all().map(|[time]| time).collect();
        let values: Vec<_> = values
            .all()
            .map(|value| turned_property(property, value))
            .collect();
        let is_finite = times.iter().all(|time| time.is_finite())
            && values.iter().all(|value| value.is_finite());
        if times.is_empty()
            || values.len() != values_per_key * times.len()
            || !times.is_sorted()
            || !is_finite
        {
            return Err(damaged(
                "an animation's times and values do not fit each other",
            ));
        }
        channels.push(Channel {
            part,
            property,
            interpolation,
            times,
            values,
        });
    }
    channels.sort_by_key(|channel| channel.part);
    Ok(Animation {
        name: animation.name.clone().unwrap_or_default(),
        channels,
    })
}
