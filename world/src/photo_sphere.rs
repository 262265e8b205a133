//! Google's Photo Sphere properties in XMP, by which photo viewers know a panorama.

use glam::UVec2;
use skyridge_renderer::Camera;

pub const PNG_KEYWORD: &str = "XML:com.adobe.xmp";

/// The picture is told as a crop of the whole sphere, whose middle has the camera's heading.
pub fn xmp(camera: &Camera, north: f32, size: UVec2) -> String {
    let (width, height) = (f64::from(size.x), f64::from(size.y));
    let (per_degree, heading) = (
        width / f64::from(camera.fov),
        (f64::from(camera.heading - north) * 100.0)
            .round()
            .rem_euclid(36_000.0)
            / 100.0,
    );
    let pixels = [
        ("CroppedAreaImageWidthPixels", width),
        ("CroppedAreaImageHeightPixels", height),
        ("FullPanoWidthPixels", 360.0 * per_degree),
        ("FullPanoHeightPixels", 180.0 * per_degree),
        ("CroppedAreaLeftPixels", 180.0 * per_degree - width / 2.0),
        (
            "CroppedAreaTopPixels",
            (90.0 - f64::from(camera.pitch)) * per_degree - height / 2.0,
        ),
    ];
    let pixels = pixels
        .map(|(name, count)| format!(" GPano:{name}=\"{}\"", count.round() as i64))
        .concat();
    format!(
        "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?><x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\
         <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\
         <rdf:Description rdf:about=\"\" xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\" \
         GPano:UsePanoramaViewer=\"True\" GPano:ProjectionType=\"equirectangular\" GPano:PoseHeadingDegrees=\"{heading}\"{pixels}/>\
         </rdf:RDF></x:xmpmeta><?xpacket end=\"r\"?>"
    )
}

/// As an APP1 segment, after the JFIF one with which the file begins.
pub fn add_to_jpeg(file: &mut Vec<u8>, xmp: &str) {
    const SIGNATURE: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
    let (at, length) = (
        4 + usize::from(u16::from_be_bytes([file[4], file[5]])),
        (2 + SIGNATURE.len() + xmp.len()) as u16,
    );
    file.splice(
        at..at,
        [
            &[0xff, 0xe1],
            &length.to_be_bytes(),
            SIGNATURE,
            xmp.as_bytes(),
        ]
        .concat(),
    );
}
