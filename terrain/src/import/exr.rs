//! OpenEXR, as terrain editors write it.

use std::io::Seek;

use exr::prelude::{MetaData, ReadChannels, ReadLayers, read};

use super::error::{Fault, check_claim, reserve};
use super::input::{self, Input};
use super::{cells::Cells, dataset::Dataset};
use crate::check_size;

pub(super) fn open(mut file: Input) -> Result<Dataset, Fault> {
    let damaged = |cause| Fault::damaged("EXR", cause);
    let length = input::length(&mut file)?;
    let headers = MetaData::read_from_buffered(&mut file, false)
        .map_err(damaged)?
        .headers;
    let Some(header) = headers.iter().find(|header| !header.deep) else {
        return Err(Fault::damaged("EXR", "it has only deep data"));
    };
    let (width, height) = (header.layer_size.0 as u64, header.layer_size.1 as u64);
    let values = check_size(width, height)?.saturating_mul(header.channels.list.len());
    check_claim(values, length)?;
    Ok(Dataset::new(
        "EXR",
        (width as u32, height as u32),
        move |_| {
            drop(reserve::<[f32; 2]>(values)?);
            file.rewind()?;
            let reader = read()
                .no_deep_data()
                .largest_resolution_level()
                .all_channels();
            let image = reader
                .first_valid_layer()
                .all_attributes()
                .non_parallel()
                .from_buffered(file);
            let channels = image.map_err(damaged)?.layer_data.channel_data.list;
            // They are in alphabetical order, which puts alpha first, and red, luminance and depth last.
            let named = |name: &str| {
                channels
                    .iter()
                    .find(|channel| channel.name.eq_case_insensitive(name))
            };
            match named("Y").or(named("R")).or(channels.last()) {
                Some(channel) if channel.sample_data.len() as u64 == width * height => Ok(
                    Cells::of_shares(channel.sample_data.values_as_f32().collect()),
                ),
                _ => Err(Fault::damaged("EXR", "it has no channel of the full size")),
            }
        },
    ))
}
