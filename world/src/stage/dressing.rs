//! Choosing a landscape from what the data tells, and giving a scene that and its weather.

use skyridge_renderer::{Material, Projection, Scene, Sun};
use skyridge_terrain::{Heightmap, source::Planet};
use skyridge_textures::Sprite;

use crate::{Cause, Description, Diagnostic, Error, Landscape, Placement};

/// South, north, west and east, roughly.
const DESERTS: [[f64; 4]; 17] = [
    [15.5, 32.0, -17.0, 35.0],    // Sahara
    [12.5, 34.0, 35.0, 60.0],     // Arabia
    [25.0, 36.0, 50.0, 72.0],     // Iran to the Thar
    [37.0, 46.0, 52.0, 67.0],     // Karakum and Kyzylkum
    [36.8, 41.7, 76.0, 92.0],     // Taklamakan
    [37.5, 46.0, 92.0, 112.0],    // Gobi
    [1.0, 15.5, 41.0, 52.0],      // Horn of Africa
    [-31.5, -16.0, 11.0, 24.0],   // Namib and Kalahari
    [-32.0, -18.0, 113.0, 144.0], // Australia
    [31.0, 38.8, -118.0, -108.5], // Mojave and Colorado Plateau
    [38.8, 43.0, -119.5, -112.0], // Great Basin
    [24.0, 33.0, -116.0, -102.5], // Sonora and Chihuahua
    [-10.5, -4.5, -81.5, -77.9],  // northern coast of Peru
    [-15.0, -10.5, -78.0, -75.6], // its middle
    [-18.5, -15.0, -76.0, -70.0], // its south
    [-30.0, -18.5, -71.5, -66.0], // Atacama
    [-51.0, -36.0, -70.5, -65.0], // Patagonia
];
const MARS_RADIUS: f64 = 3_390e3;
/// In metres: land that stays lower is not alpine.
const LOWEST_ALPINE: f32 = 1900.0;

/// What is known of measured land.
pub(super) struct Region<'a> {
    pub planet: Option<Planet>,
    pub lat_lon: Option<(f64, f64)>,
    /// With the factor by which its heights are exaggerated.
    pub map: Option<(&'a Heightmap, f32)>,
}

/// Whether it is a high plain that deep canyons cut, which only dry country keeps.
fn is_canyon_land(map: &Heightmap, exaggeration: f32) -> bool {
    const SIDE: u32 = 48;
    let (low, high) = map.altitude_range().into_inner();
    let site = |index: u32| {
        let place =
            (glam::uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5) / SIDE as f32 * map.extent();
        let normal = map.normal_at(place)?;
        Some((
            map.altitude_at(place)? > low + 0.75 * (high - low),
            normal.truncate().length() / normal.z / exaggeration,
        ))
    };
    let (top, rest): (Vec<_>, Vec<_>) = (0..SIDE * SIDE).filter_map(site).partition(|site| site.0);
    let (flat_tops, steep_sides) = (
        top.iter().filter(|site| site.1 < 0.15).count(),
        rest.iter().filter(|site| site.1 > 0.3).count(),
    );
    high - low > 800.0 * exaggeration
        && flat_tops > (top.len() / 2).max(rest.len() / 25)
        && steep_sides > rest.len() / 4
}

impl Region<'_> {
    /// The name, and why.
    fn choose(&self) -> (&'static str, &'static str) {
        let summit = self.map.map_or(f32::MAX, |(map, exaggeration)| {
            map.altitude_range().end() / exaggeration
        });
        let is_dry = |(latitude, longitude): (f64, f64)| {
            let longitude = (longitude + 180.0).rem_euclid(360.0) - 180.0;
            DESERTS.iter().any(|&[south, north, west, east]| {
                (south..north).contains(&latitude) && (west..east).contains(&longitude)
            })
        };
        match (self.planet, self.lat_lon) {
            (Some(planet), _) if (planet.radius / MARS_RADIUS - 1.0).abs() < 0.01 => {
                ("mars", "planet")
            }
            (Some(planet), _) if !planet.is_earth() => ("moon", "planet"),
            (_, Some(place)) if is_dry(place) => ("desert", "place"),
            (_, Some((latitude, _))) if !(-56.0..67.0).contains(&latitude) => {
                ("arctic", "latitude")
            }
            (_, Some((latitude, _))) if latitude.abs() < 23.5 => ("tropical", "latitude"),
            (_, None)
                if self
                    .map
                    .is_some_and(|(map, exaggeration)| is_canyon_land(map, exaggeration)) =>
            {
                ("desert", "relief")
            }
            _ if summit < LOWEST_ALPINE => ("summer", "altitude"),
            _ => (
                "alpine",
                if self.map.is_some() {
                    "altitude"
                } else {
                    "latitude"
                },
            ),
        }
    }

    /// The description's own landscape, or else one that suits, with a note.
    pub fn landscape(
        &self,
        description: &Description,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Landscape> {
        if description.landscape.is_some() || !description.chooses_landscape {
            return description.landscape.clone();
        }
        let (name, reason) = self.choose();
        diagnostics.push(Diagnostic::note(
            format!("the landscape is {name}, by the {reason}"),
            Some(Cause::LandscapeChosen),
        ));
        Landscape::built_in(name)
    }
}

/// Gives a scene its light, its air, and all that is made up. Only land that `is_measured` has a known scale.
pub(super) fn dress(
    scene: &mut Scene,
    description: &Description,
    landscape: Option<&Landscape>,
    is_measured: bool,
) -> Result<(), Error> {
    scene.set_color_map_lit(description.color_map_lit);
    let is_map = matches!(description.view.projection, Projection::Orthographic(_));
    let shows_track = !description.tracks.is_empty()
        && !description.view.poses_camera()
        && description.path_start.is_none()
        && !description.keeps_grid;
    // Maps are lit from the north-west, or their valleys seem to be ridges. A track should not lie in shadow.
    let suited = is_map
        .then_some(Sun::new(315.0, 45.0))
        .or(shows_track.then_some(Sun::new(235.0, 42.0)));
    scene.set_sun(description.sun.or(suited).unwrap_or(scene.sun()));
    let mut air = landscape.map_or(scene.atmosphere(), |landscape| landscape.air);
    air.is_in_metres =
        is_measured && (description.cell_size.is_none() || description.import.encoding.is_some());
    scene.set_atmosphere(air);
    scene.set_mist(description.mist);
    match (description.visibility, description.haze) {
        (Some(distance), _) => scene.set_visibility(distance),
        (_, Some(haze)) => scene.set_haze(haze),
        _ => {}
    }
    let clouds = description
        .clouds
        .or(is_map.then_some(0.0))
        .or(landscape.and_then(|landscape| landscape.clouds));
    scene.set_clouds(clouds.unwrap_or(scene.clouds()));
    scene.set_exposure(
        description
            .exposure
            .or(shows_track.then_some(0.5))
            .unwrap_or(scene.exposure()),
    );
    scene.set_detail(description.detail.unwrap_or(scene.detail()));

    let mut materials = scene.materials().cloned();
    if let Some(materials) = &mut materials {
        if !air.is_in_metres {
            (materials.crags, materials.glaciers) = (0.0, 0.0);
        }
        if landscape.is_none() {
            materials.gullies = (description.detail.unwrap_or(1.0) - 1.0).clamp(0.0, 1.0);
        }
    }
    scene.set_materials(materials);
    let Some(landscape) = landscape.filter(|_| air.is_in_metres) else {
        return Ok(());
    };
    let is_earth = scene
        .plane()
        .is_none_or(|plane| plane.planet().is_some_and(|planet| planet.is_earth()));
    scene.set_lakes(
        is_earth && air.gas > 0.5 && description.find_sea && description.color_map.is_none(),
    );
    let has_own_trees = (description.sprites.iter()).any(|rule| {
        matches!(
            rule.placement,
            Placement::Scattered {
                in_forest: true,
                ..
            }
        )
    });
    let (mut all, mut added) = (Vec::new(), Vec::new());
    for (plants, files) in landscape
        .plants
        .iter()
        .filter(|plants| !has_own_trees || plants.0.ground != Material::Forest)
    {
        let mut plants = plants.clone();
        for art in files {
            if !added.iter().any(|(known, _)| *known == art) {
                added.push((art, scene.add_sprite(&art.decode(Sprite::decode)?)));
            }
            plants.sprites.extend(
                added
                    .iter()
                    .find(|(known, _)| *known == art)
                    .map(|known| known.1),
            );
        }
        all.push(plants);
    }
    scene.set_plants(&all);
    Ok(())
}
