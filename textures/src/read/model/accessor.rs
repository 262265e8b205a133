//! The numbers in a glTF's buffers. No index or length in the file is trusted.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use gltf_json::accessor::ComponentType;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index, Root, buffer::View};

use super::folder::Folder;
use crate::Error;
use crate::read::read_file;

/// Of all accessors together, which may share their bytes or have none.
const MOST_NUMBERS: u64 = 1 << 27;

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::damaged("glTF file", cause)
}

/// From glTF's axes, which OBJ has too.
pub(super) fn turned([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(-x, -z, y)
}

/// The same for a transform.
pub(super) fn turned_matrix(columns: &[f32; 16]) -> Affine3A {
    let [x, y, z, translation] = [0, 4, 8, 12].map(|first| {
        Vec3A::from(turned([
            columns[first],
            columns[first + 1],
            columns[first + 2],
        ]))
    });
    Affine3A {
        matrix3: Mat3A::from_cols(-x, -z, y),
        translation,
    }
}

pub(super) fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Error> {
    list.get(index.value())
        .ok_or_else(|| damaged(format_args!("{kind} {} is not there", index.value())))
}

pub(super) fn known<T>(value: Checked<T>, kind: &str) -> Result<T, Error> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(damaged(format_args!("{kind} is unknown"))),
    }
}

pub(super) enum Uri {
    Data(Vec<u8>),
    File(PathBuf),
}

impl Uri {
    pub fn new(uri: &str, folder: &Folder) -> Result<Self, Error> {
        match uri
            .strip_prefix("data:")
            .and_then(|data| data.split_once(";base64,"))
        {
            Some((_, data)) => base64::prelude::BASE64_STANDARD_NO_PAD
                .decode(data.trim_end_matches('='))
                .map(Self::Data)
                .map_err(damaged),
            None => folder
                .find(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
                .map(Self::File),
        }
    }
}

/// An accessor's elements.
pub(super) struct Elements {
    numbers: Vec<f32>,
    width: usize,
}

impl Elements {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// The first numbers of one, and zeros if it has fewer.
    pub fn get<const N: usize>(&self, index: usize) -> Result<[f32; N], Error> {
        let element = (self.numbers.chunks(self.width).nth(index))
            .ok_or_else(|| damaged("an accessor is shorter than its indices need"))?;
        Ok(std::array::from_fn(|number| {
            element.get(number).copied().unwrap_or(0.0)
        }))
    }

    pub fn all<const N: usize>(&self) -> impl Iterator<Item = [f32; N]> {
        (0..self.len()).map_while(|index| self.get(index).ok())
    }
}

pub(super) struct Buffers<'a> {
    pub root: &'a Root,
    buffers: Vec<Rc<Cow<'a, [u8]>>>,
    decoded: HashMap<usize, Rc<Elements>>,
    numbers: u64,
}

impl<'a> Buffers<'a> {
    /// `binary` is a GLB's own buffer.
    pub fn new(root: &'a Root, binary: &'a [u8], folder: &Folder) -> Result<Self, Error> {
        let (mut files, mut buffers) = (HashMap::new(), Vec::new());
        for buffer in &root.buffers {
            buffers.push(
                match buffer
                    .uri
                    .as_deref()
                    .map(|uri| Uri::new(uri, folder))
                    .transpose()?
                {
                    None => Rc::new(Cow::Borrowed(binary)),
                    Some(Uri::Data(bytes)) => Rc::new(Cow::Owned(bytes)),
                    Some(Uri::File(path)) => {
                        if !files.contains_key(&path) {
                            let bytes = read_file(&path, |bytes| Ok(bytes.to_vec()))
                                .map_err(|error| Error::new(format_args!("its buffer {error}")))?;
                            files.insert(path.clone(), Rc::new(Cow::<[u8]>::Owned(bytes)));
                        }
                        files[&path].clone()
                    }
                },
            );
        }
        Ok(Self {
            root,
            buffers,
            decoded: HashMap::new(),
            numbers: 0,
        })
    }

    pub fn view(&self, index: Index<View>) -> Result<&[u8], Error> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let bytes = self.buffers[view.buffer.value()].get(size(view.byte_offset)..);
        (bytes.and_then(|bytes| bytes.get(..size(Some(view.byte_length)))))
            .ok_or_else(|| damaged("a buffer is shorter than its views"))
    }

    /// Counts numbers that are about to be kept.
    pub fn spend(&mut self, numbers: u64) -> Result<(), Error> {
        self.numbers = self.numbers.saturating_add(numbers);
        if self.numbers > MOST_NUMBERS {
            return Err(Error::new(
                "the model has more vertices and keyframes than 2,000,000 triangles need; simplify it",
            ));
        }
        Ok(())
    }

    /// Indices are exact, since no mesh may have 2^24 vertices.
    pub fn elements(&mut self, index: Index<Accessor>) -> Result<Rc<Elements>, Error> {
        if let Some(elements) = self.decoded.get(&index.value()) {
            return Ok(elements.clone());
        }
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let (component, width) = (
            known(accessor.component_type, "a component type")?.0,
            known(accessor.type_, "an accessor's type")?.multiplicity(),
        );
        self.spend(accessor.count.0.saturating_mul(width as u64))?;
        let (count, layout) = (
            accessor.count.0 as usize,
            (component, width, accessor.normalized),
        );
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.read((view, accessor.byte_offset), count, layout)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (count, kind) = (
                size(Some(sparse.count)).min(count),
                known(sparse.indices.component_type, "a component type")?.0,
            );
            let indices = self.read(
                (sparse.indices.buffer_view, Some(sparse.indices.byte_offset)),
                count,
                (kind, 1, false),
            )?;
            let values = self.read(
                (sparse.values.buffer_view, Some(sparse.values.byte_offset)),
                count,
                layout,
            )?;
            for (index, values) in indices.into_iter().zip(values.chunks(width)) {
                let element = numbers.chunks_mut(width).nth(index as usize);
                element
                    .ok_or_else(|| damaged("a sparse index is too large"))?
                    .copy_from_slice(values);
            }
        }
        Ok(self
            .decoded
            .entry(index.value())
            .or_insert(Rc::new(Elements { numbers, width }))
            .clone())
    }

    fn read(
        &self,
        (view, offset): (Index<View>, Option<USize64>),
        count: usize,
        (component, width, is_normalized): (ComponentType, usize, bool),
    ) -> Result<Vec<f32>, Error> {
        let (bytes, length) = (
            self.view(view)?.get(size(offset)..).unwrap_or_default(),
            component.size() * width,
        );
        let stride = self.root.buffer_views[view.value()]
            .byte_stride
            .map_or(0, |stride| stride.0)
            .max(length);
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(length) > bytes.len() {
            return Err(damaged("an accessor is longer than its buffer view"));
        }
        let number = |bytes: &[u8]| {
            let word = bytes
                .iter()
                .rfold(0, |word, &byte| word << 8 | u32::from(byte));
            let (value, full) = match component {
                ComponentType::I8 => ((word as i8).into(), 127.0),
                ComponentType::U8 => (word as f32, 255.0),
                ComponentType::I16 => ((word as i16).into(), 32_767.0),
                ComponentType::U16 => (word as f32, 65_535.0),
                ComponentType::U32 => return word as f32,
                ComponentType::F32 => return f32::from_bits(word),
            };
            if is_normalized {
                f32::max(value / full, -1.0)
            } else {
                value
            }
        };
        Ok(bytes
            .chunks(stride)
            .take(count)
            .flat_map(|element| element[..length].chunks(component.size()).map(number))
            .collect())
    }
}

fn size(bytes: Option<USize64>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.try_into().unwrap_or(usize::MAX))
}
