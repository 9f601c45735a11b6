//! A real site of `REID_DATA/sites`, with the truth about its rows.

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs};

use reid::data::SiteFile;
use reid::link::{Footage, Leg};
use reid::{Context, Dataset, Error, Linking, Links, Result};

use crate::scoring::{idf1, majority};

enum Tracks {
    Footage(Footage),
    Crops(Dataset),
}

/// A box or a crop.
pub(crate) struct Row {
    pub(crate) camera: String,
    pub(crate) track: String,
    pub(crate) time: Option<f64>,
}

pub(crate) struct RealSite {
    tracks: Tracks,
    pub(crate) rows: Vec<Row>,
    pub(crate) truth: Vec<Option<usize>>,
}

impl RealSite {
    /// Reads `site.csv`, and `truth.csv`, whose last column has each row's person or -1.
    pub(crate) fn open(name: &str) -> Result<Self> {
        let data = env::var_os("REID_DATA").ok_or_else(|| Error::input("set REID_DATA"))?;
        let folder = Path::new(&data).join("sites").join(name);
        let (site, path) = (folder.join("site.csv"), folder.join("truth.csv"));
        let text = fs::read_to_string(&path).map_err(|cause| Error::io(&path, cause))?;
        let (tracks, rows) = if text.starts_with("path,") { crops(&site)? } else { boxes(&site)? };
        if rows.len() + 1 != text.lines().count() {
            return Err(Error::io(&path, "it has other rows than the site"));
        }
        let mut numbers = HashMap::new();
        let truth = text.lines().skip(1).map(|line| {
            let (person, next) = (line.rsplit(',').next()?, numbers.len());
            (person != "-1").then(|| *numbers.entry(person).or_insert(next))
        });
        Ok(Self { tracks, rows, truth: truth.collect() })
    }

    pub(crate) fn link(&self, linking: &Linking) -> Result<Links> {
        match &self.tracks {
            Tracks::Footage(footage) => linking.link_footage(footage),
            Tracks::Crops(crops) => linking.link(crops),
        }
    }

    /// The IDF1 of the tracker's own numbers.
    pub(crate) fn idf1_unlinked(&self) -> f64 {
        let tracks = self.rows.iter().map(|row| Some((&row.camera, &row.track)));
        idf1(&self.truth, &Vec::from_iter(tracks))
    }

    /// The probability of each link and near miss, and whether its legs mostly show the same person.
    /// One is left out if neither leg mostly shows somebody known.
    pub(crate) fn verdicts(&self, links: &Links) -> Vec<(f32, bool)> {
        let person = |leg: &Leg| {
            let is_in_leg = |&at: &usize| {
                let Row { camera, track, time } = &self.rows[at];
                // A leg's times are rounded to microseconds.
                let [start, end] = [leg.start().map(|t| t - 1e-5), leg.end().map(|t| t + 1e-5)];
                links.people()[at] == Some(leg.person())
                    && (camera.as_str(), track.as_str()) == (leg.camera(), leg.track())
                    && (start..=end).contains(time)
            };
            majority(&self.truth, &Vec::from_iter((0..self.rows.len()).filter(is_in_leg)))
        };
        let people = Vec::from_iter(links.legs().iter().map(person));
        let verdicts = links.links().iter().chain(links.near_misses()).filter_map(|link| {
            let [a, b] = link.legs().map(|leg| people[leg]);
            a.or(b).map(|_| (link.confidence(), a == b))
        });
        verdicts.collect()
    }
}

fn crops(manifest: &Path) -> Result<(Tracks, Vec<Row>)> {
    let crops = Dataset::open(manifest)?;
    let rows = Vec::from_iter(crops.labels().as_slice().iter().map(|label| Row {
        camera: label.camera().unwrap_or_default().to_owned(),
        track: label.track().unwrap_or_default().to_owned(),
        time: label.time(),
    }));
    Ok((Tracks::Crops(crops), rows))
}

fn boxes(site: &Path) -> Result<(Tracks, Vec<Row>)> {
    let site = SiteFile::open(site)?;
    let rows = site.recordings().iter().flat_map(|recording| {
        recording.rows().iter().map(|row| Row {
            camera: recording.camera().to_owned(),
            track: row.track().map_or_else(String::new, |track| track.to_string()),
            time: Some(recording.time_of(row.frame()).seconds()),
        })
    });
    Ok((Tracks::Footage(Footage::read(&site, &Context::new())?), rows.collect()))
}
