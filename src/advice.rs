//! The flags that help with each of the library's causes.

use skyridge::{terrain::Cause::*, textures, world, world::Cause::*};

/// An error's message, with its flags.
pub fn explain(error: &anyhow::Error) -> String {
    use textures::Cause::*;
    let message = format!("{error:#}");
    let flag = match error.downcast_ref().and_then(textures::Error::kind) {
        Some(InkMissing) => " with --ink RRGGBB",
        Some(LayoutMissing) => " with --layout",
        Some(GlyphSize) => " with --glyph WxH, and any gaps with --margin and --spacing",
        Some(TileSize) => " with --tile WxH, and any gaps with --margin and --spacing",
        Some(FrameSize) => " with --frame WxH, and any gaps with --margin and --spacing",
        Some(AlreadyAnimated) => "; leave out --frame, --margin and --spacing",
        Some(TilesMissing) => " with --tiles",
        _ => "",
    };
    advised(&message, error.downcast_ref().and_then(world::Error::kind)) + flag
}

/// A message about a world, with its flags: in place of the library's words for a setting, or at its end.
pub fn advised(message: &str, cause: Option<world::Cause>) -> String {
    let reword = |words: &str, flags: &str| message.replace(words, flags);
    let ending = match cause {
        Some(CellSizeMissing) => {
            return reword(
                "an encoding needs a cell size",
                "--encoding needs --cell-size",
            );
        }
        Some(HeightsOutOfRange) => {
            return reword(
                "the height range or the exaggeration",
                "--height-range or --exaggerate",
            );
        }
        Some(SteepSlopes) => return reword("their size", "--cell-size"),
        Some(Import(RawOptionsUnused)) => {
            return reword("a size and a byte order", "--raw-size and --big-endian");
        }
        Some(Import(EncodingUnused)) => {
            return reword("an encoding", "--encoding") + "; leave it out";
        }
        Some(Import(SignedUnused)) => return reword("a sign", "--signed") + "; leave it out",
        Some(RegionMissing) => " with --region LAT,LON,LAT,LON",
        Some(NearlyFlat) => {
            "; use --exaggerate, or give its true heights (for a picture, those of black and white) with --height-range LOW,HIGH"
        }
        Some(LooksLikeMetres) => {
            "; if the values are metres, give --height-range 0,65535 and --cell-size"
        }
        Some(Import(LooksSigned)) => "; try --signed",
        Some(Import(HeaderByteOrder)) => "; in the .hdr file, try the other byte order",
        Some(Import(HgtLittleEndian)) => "; rename it to .raw, and give --signed and --cell-size",
        Some(Import(UnitUnknown)) => {
            "; if they are not, give the metres in a unit with --exaggerate"
        }
        Some(WorldFileUnreadable) => ", or start a world with `skyridge new`",
        Some(FrameTooLarge) => "; lower --size",
        Some(SeaAssumed(_)) => "; --no-water leaves it dry",
        Some(LandscapeChosen) => "; --landscape chooses another",
        Some(ClassicPair) => "; --cell-size changes that",
        Some(Import(UnknownFormat)) => ", or give --raw-size WxH if it is bare samples",
        Some(Import(RawSizeMissing)) => {
            "; give the size with --raw-size WxH, unless the file is cut off"
        }
        Some(Import(RawSizeWrong)) => "; correct --raw-size",
        Some(Import(LooksLittleEndian)) => "; leave out --big-endian",
        Some(Import(LooksBigEndian)) => "; try --big-endian",
        Some(Import(EncodingMissing)) => {
            "; if heights are packed into its colours, give --encoding terrain-rgb or --encoding terrarium, and if it is a colour map, give it with --colormap"
        }
        Some(Import(EncodingWrong)) => "; try the other --encoding, or none",
        Some(Import(DegreesAssumed)) => "; if it is not, give --cell-size",
        Some(Import(FeetAssumed)) => "; if they are metres, give --exaggerate 3.2808",
        Some(Import(LatitudeUnknown)) => ", or give --cell-size EASTxSOUTH",
        _ => "",
    };
    format!("{message}{ending}")
}
