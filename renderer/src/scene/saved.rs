//! Values as words, for a save. The order of the fields here is the format.

use glam::{Affine3A, Vec2, Vec3};

use super::sky::Thickness;
use super::sprites::Instance;
use crate::{Billboard, ModelId, ModelInstance, Moon, Playback, PointLight, SpriteId, Sun};

pub(super) trait Saved: Sized {
    fn put(&self, words: &mut Vec<u32>);
    fn take(words: &mut &[u32]) -> Option<Self>;
}

impl Saved for u32 {
    fn put(&self, words: &mut Vec<u32>) {
        words.push(*self);
    }

    fn take(words: &mut &[u32]) -> Option<Self> {
        words.split_off_first().copied()
    }
}

impl<A: Saved, B: Saved> Saved for (A, B) {
    fn put(&self, words: &mut Vec<u32>) {
        self.0.put(words);
        self.1.put(words);
    }

    fn take(words: &mut &[u32]) -> Option<Self> {
        Some((A::take(words)?, B::take(words)?))
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn put(&self, words: &mut Vec<u32>) {
        words.push(self.len() as u32);
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut &[u32]) -> Option<Self> {
        (0..u32::take(words)?).map(|_| T::take(words)).collect()
    }
}

impl<T: Saved> Saved for Option<T> {
    fn put(&self, words: &mut Vec<u32>) {
        words.push(self.is_some().into());
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut &[u32]) -> Option<Self> {
        if bool::take(words)? {
            T::take(words).map(Some)
        } else {
            Some(None)
        }
    }
}

impl<T: Saved, const N: usize> Saved for [T; N] {
    fn put(&self, words: &mut Vec<u32>) {
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut &[u32]) -> Option<Self> {
        (0..N)
            .map(|_| T::take(words))
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }
}

/// For types that are saved as others.
macro_rules! saved_as {
    ($($own:ty as $other:ty: |$value:ident| $to:expr, $from:expr;)*) => {$(
        impl Saved for $own {
            fn put(&self, words: &mut Vec<u32>) {
                let $value = *self;
                <$other>::put(&$to, words);
            }

            fn take(words: &mut &[u32]) -> Option<Self> {
                let $value = <$other as Saved>::take(words)?;
                $from
            }
        }
    )*};
}

saved_as! {
    bool as u32: |value| value.into(), Some(value != 0);
    u8 as u32: |value| value.into(), value.try_into().ok();
    usize as u32: |value| value.try_into().unwrap_or(u32::MAX), Some(value as usize);
    f32 as u32: |value| value.to_bits(), Some(f32::from_bits(value));
    f64 as [u32; 2]: |value| [value.to_bits() as u32, (value.to_bits() >> 32) as u32], Some(f64::from_bits(u64::from(value[1]) << 32 | u64::from(value[0])));
    Vec2 as [f32; 2]: |value| value.into(), Some(value.into());
    Vec3 as [f32; 3]: |value| value.into(), Some(value.into());
    Affine3A as [f32; 12]: |value| value.to_cols_array(), Some(Affine3A::from_cols_array(&value)).filter(Affine3A::is_finite);
    SpriteId as u32: |value| value.0, Some(SpriteId(value));
    ModelId as u32: |value| value.0, Some(ModelId(value));
    Playback as usize: |value| value as usize, [Playback::Loop, Playback::Once, Playback::Hold].get(value).copied();
    Thickness as Option<(bool, f32)>: |value| match value {
        Thickness::Usual => None,
        Thickness::Haze(haze) => Some((false, haze)),
        Thickness::Visibility(distance) => Some((true, distance)),
    }, Some(value.map_or(Thickness::Usual, |(is_visibility, number)| if is_visibility { Thickness::Visibility(number) } else { Thickness::Haze(number) }));
}

/// For structs that are saved field by field.
macro_rules! saved_fields {
    ($($own:ident { $($field:ident),* })*) => {$(
        impl Saved for $own {
            fn put(&self, words: &mut Vec<u32>) {
                $(self.$field.put(words);)*
            }

            fn take(words: &mut &[u32]) -> Option<Self> {
                Some(Self { $($field: Saved::take(words)?),* })
            }
        }
    )*};
}
pub(super) use saved_fields;

saved_fields! {
    Sun { azimuth, elevation }
    Moon { azimuth, elevation, lit }
    Instance { foot, height, range, variation }
    PointLight { position, on_ground, color, range, brightness }
    Billboard {
        sprite, position, on_ground, height, start_time, circle_radius, circle_period, roll, tint, opacity, glow,
        heading, playback
    }
    ModelInstance {
        model, position, on_ground, heading, pitch, roll, height, origin, tint, glow, animation, start_time, speed,
        playback, motions
    }
}
