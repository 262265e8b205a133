//! The surface cache: the land's colour, composed and lit once for each texel, in pages.
//!
//! The ground is covered with texels at levels of detail that are each twice as coarse as the last
//! ([`grid`]). A pixel looks up the level whose texels are about its own size ([`sampler`]), so fine levels
//! lie round the eye and follow the view. A page is composed when a pixel first needs it ([`compose`]), and
//! kept until its room is wanted ([`cache`]). It is a function of the scene and its place alone, so the
//! cache changes how soon a frame comes and never what it shows.

mod cache;
mod cell_shader;
mod cloud_shadows;
mod compose;
mod draped;
mod erosion;
mod glaciers;
mod grid;
mod ground;
mod lighting;
mod maps;
mod material_set;
mod material_weights;
mod materials;
mod patch;
mod planting;
mod sampler;
mod swatch;

pub(crate) use cache::{Pages, SurfaceCache};
pub(crate) use cloud_shadows::CloudShadows;
pub(crate) use compose::Composer;
pub(crate) use lighting::water_depth;
pub(crate) use patch::Patch;
pub(crate) use sampler::{Located, PageTable};
pub(crate) use swatch::{Swatch, plants_within};
pub(crate) use {cell_shader::CellShader, planting::Planting};
