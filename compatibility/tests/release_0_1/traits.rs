//! The traits that each type has.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    str::FromStr,
};

use skyridge::renderer::{self, hud, reduced};
use skyridge::{Stage, Tour, instruments, terrain, textures, textures::bake, world};

macro_rules! have {
    ([$($bounds:tt)*] $($type:ty),*) => {
        const _: () = {
            const fn has<T: $($bounds)*>() {}
            $(has::<$type>();)*
        };
    };
}

have!([Debug + Send + Sync] Stage, renderer::Scene, renderer::Renderer, renderer::Frame, reduced::Frame,
    textures::TiledMap, hud::Buffer<hud::Rgba>, hud::Canvas<hud::Buffer<hud::Rgba>>);
have!([Clone + Debug + Send + Sync] Tour, world::World, instruments::Instruments, renderer::Materials,
    terrain::Import, bake::Recipe, bake::Baked, hud::TileArt<u8>, hud::TileBuffer<1, 1, 1>);
have!([Copy + Debug + Send + Sync] renderer::MaterialTextures, textures::MipLevel, hud::Rgba, hud::Rgb565,
    hud::Rgb565Swapped, hud::Indexed, hud::TextStyle<u8>, reduced::Billboard, reduced::Land, reduced::Sky,
    reduced::kernel::Ray, reduced::kernel::Leg, reduced::kernel::Blocks, reduced::kernel::Smooth);
have!([Copy + Debug] hud::Item<u8>);
have!([Clone + Debug + PartialEq + Send + Sync] world::Description, world::TerrainSource, renderer::Scatter,
    terrain::Heightmap, terrain::Georeference);
have!([Clone + Debug + Eq + Send + Sync] world::Remark, terrain::SizeError, textures::Font, textures::Palette,
    textures::Picture, textures::Pixels, textures::Sprite, textures::Texture, textures::TileMap, textures::Tileset);
have!([Copy + Debug + PartialEq + Send + Sync] world::StartingView, instruments::Readings, instruments::Page,
    renderer::Camera, renderer::Sun, renderer::Billboard, terrain::Generator, terrain::Hit);
have!([Copy + Debug + Eq + Send + Sync] renderer::Style, renderer::SimdLevel, terrain::Algorithm, terrain::Edit,
    terrain::Encoding, terrain::ImportOptions, terrain::Reading, terrain::Voids, bake::Kind, bake::ColorFormat,
    hud::Point, hud::Rect, hud::TileWindow, reduced::Angle, reduced::Camera, reduced::Detail, reduced::kernel::End);
have!([Copy + Debug + Eq + Hash + Send + Sync] renderer::SpriteId, terrain::Edges, textures::Cell);
have!([Copy + Debug + Ord + Send + Sync] reduced::Fixed);
have!([Default] world::Description, world::TerrainSource, world::StartingView, instruments::Readings,
    renderer::Renderer, renderer::Style, renderer::SimdLevel, renderer::Sun, terrain::Algorithm,
    terrain::ImportOptions, terrain::Voids, textures::Cell, bake::ColorFormat, hud::Point, hud::Rect,
    reduced::Fixed, reduced::Angle, reduced::Camera);
have!([Error + Clone + Send + Sync + 'static] world::Error, renderer::Error, terrain::ImportError,
    terrain::SizeError, textures::Error);
have!([Display] world::Remark, terrain::Georeference, renderer::SimdLevel);
have!([FromStr<Err = renderer::Error>] renderer::SimdLevel);
have!([From<terrain::ImportError> + From<terrain::SizeError>] world::Error);
have!([terrain::Sample] u8, u16);
