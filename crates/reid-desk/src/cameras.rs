//! The cameras, what was learned of them, and their zones.

use std::collections::{BTreeMap, BTreeSet};

use reid::data::encode_jpeg;
use reid::{Error, Result, Time, counts};
use serde::{Deserialize, Serialize};

use crate::change::checked_text;
use crate::desk::Desk;
use crate::site::not_found;
use crate::source::{Recording, Reel, unsupported};

/// A site's cameras, and what linking found out about them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cameras {
    /// By name.
    pub cameras: Vec<Camera>,
    /// The pairs that share a floor.
    pub floors: Vec<Floor>,
    /// The pairs between which people walk.
    pub routes: Vec<Route>,
}

/// One camera.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Camera {
    /// Its name.
    pub name: String,
    /// The width and height in whose pixels its zones are, if boxes were kept.
    pub size: Option<[usize; 2]>,
    /// Whether [`Desk::frame`] has a picture of its scene.
    pub has_frame: bool,
    /// How many visits it saw.
    pub visit_count: usize,
    /// Of how many people.
    pub person_count: usize,
    /// Its videos.
    pub recordings: Vec<Recording>,
    /// Its zones.
    pub zones: Vec<Zone>,
}

/// Two cameras that share a floor.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Floor {
    /// Their names.
    pub cameras: [String; 2],
    /// The seconds by which the second one's clock is ahead.
    pub clock_offset: f64,
}

/// Two cameras whose travel times are known.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Route {
    /// Their names.
    pub cameras: [String; 2],
    /// The likeliest time from leaving one to entering the other.
    pub seconds: f64,
}

/// A polygon on a camera's picture. Somebody is in it while their feet are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Zone {
    /// Zones of one name are one place.
    pub name: String,
    /// In pixels from the top left.
    pub corners: Vec<[f32; 2]>,
    /// Whether nobody is counted in it.
    pub is_ignored: bool,
}

fn zones_of(camera: &str, all: &[counts::Zone]) -> Vec<Zone> {
    let own = all.iter().filter(|zone| zone.camera() == camera);
    own.map(|zone| Zone {
        name: zone.name().to_owned(),
        corners: zone.corners().to_vec(),
        is_ignored: zone.is_ignored(),
    })
    .collect()
}

impl Desk {
    /// The cameras that have a visit or a recording.
    pub fn cameras(&self) -> Result<Cameras> {
        let (site, log, reels) = (self.source.site()?, self.log()?, self.source.reels()?);
        let mut visitors =
            BTreeMap::from_iter(reels.iter().map(|reel| (reel.place().0, Vec::new())));
        for leg in site.legs.iter().filter(|leg| !leg.camera().is_empty()) {
            visitors.entry(leg.camera()).or_default().extend(leg.visitor());
        }
        let counting = log.counting();
        let camera = |(name, visitors): (&str, Vec<usize>)| {
            let recordings = Vec::from_iter(
                reels.iter().filter(|reel| reel.place().0 == name).map(Reel::recording),
            );
            Camera {
                name: name.to_owned(),
                size: recordings.first().and_then(|own| own.size),
                has_frame: recordings.iter().any(|own| own.size.is_some() || own.is_available),
                visit_count: visitors.len(),
                person_count: BTreeSet::from_iter(visitors).len(),
                recordings,
                zones: zones_of(name, counting.zones()),
            }
        };
        let floors = log.findings().floors().map(|(cameras, clock_offset)| Floor {
            cameras: cameras.map(str::to_owned),
            clock_offset,
        });
        let routes = log
            .findings()
            .routes()
            .map(|(cameras, seconds)| Route { cameras: cameras.map(str::to_owned), seconds });
        Ok(Cameras {
            cameras: visitors.into_iter().map(camera).collect(),
            floors: floors.collect(),
            routes: routes.collect(),
        })
    }

    /// What a camera showed at `time`, as a JPEG file. With no time it is the scene: without its
    /// people and perhaps smaller if a folder kept that, and else the first frame.
    pub fn frame(&self, camera: &str, time: Option<Time>) -> Result<Vec<u8>> {
        if let Some(time) = time {
            return encode_jpeg(&self.frame_at(camera, time)?);
        }
        for reel in self.source.reels()?.iter().filter(|reel| reel.place().0 == camera) {
            let still = if let Reel::Kept(recording) = reel { recording.still()? } else { None };
            match still {
                Some(still) => return encode_jpeg(&still),
                None if reel.path().exists() => {
                    return self.frame(camera, Some(reel.place().1.start()));
                }
                None => {}
            }
        }
        Err(not_found(format!("there is no picture of the camera {camera:?}")))
    }

    /// Gives a camera these `zones`. It is refused unless it still has those that are `replaced`.
    pub fn set_zones(&self, camera: &str, zones: &[Zone], replaced: &[Zone]) -> Result<()> {
        if !self
            .source
            .reels()?
            .iter()
            .any(|reel| matches!(reel, Reel::Kept(own) if own.camera() == camera))
        {
            return Err(unsupported(
                "zones need the camera's boxes, which only a folder with its recordings keeps",
            ));
        }
        let zones = zones.iter().map(|Zone { name, corners, is_ignored }| {
            let zone = counts::Zone::new(
                checked_text("zone's name", name)?.unwrap_or_default(),
                camera,
                corners.clone(),
            )?;
            Ok(if *is_ignored { zone.ignored() } else { zone })
        });
        let zones = zones.collect::<Result<Vec<_>>>()?;
        self.source.edit_zones(&|mut all| {
            if zones_of(camera, &all) != replaced {
                return Err(Error::input(
                    "somebody has changed this camera's zones meanwhile; load them again",
                ));
            }
            all.retain(|zone| zone.camera() != camera);
            Ok([all, zones.clone()].concat())
        })
    }
}
