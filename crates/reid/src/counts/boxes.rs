//! Where in the picture the visits of a result's folder were.

use std::collections::HashMap;
use std::path::Path;

use reid_core::{Result, Span, Time};
use reid_counts::{Counting, HeatMap, Visits};
use reid_data::KeptRecording;

use super::folder::read_legs;
use super::log::SiteLog;

/// Seconds by which a time may have been rounded on its way through a table.
const ROUNDING: f64 = 1e-4;

type Feet = Vec<(Time, [f32; 2])>;

/// A folder's visits with their paths.
#[derive(Debug, Clone)]
pub(super) struct Boxes {
    pub(super) visits: Visits,
    /// The first recording of each camera, in whose pixels its paths are.
    scenes: Vec<KeptRecording>,
}

impl SiteLog {
    /// The first recording of each camera, which has its frame size and a picture of its scene, and
    /// where visitors stood in it. There are none unless a folder has kept its recordings.
    pub fn heat_maps(&self, counting: &Counting) -> Result<Vec<(&KeptRecording, HeatMap)>> {
        let Some(Boxes { visits, scenes }) = self.boxes()? else { return Ok(Vec::new()) };
        let map = |own: &KeptRecording| counting.heat_map(visits, own.camera(), own.frame_size());
        scenes.iter().map(|scene| Ok((scene, map(scene)?))).collect()
    }

    /// They are many, so they are read when they are first needed.
    pub(super) fn boxes(&self) -> Result<Option<&Boxes>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        self.boxes.get_or_init(|| self.read_boxes(folder)).as_ref().map(Some).map_err(Clone::clone)
    }

    fn read_boxes(&self, folder: &Path) -> Result<Boxes> {
        let recordings = KeptRecording::in_folder(folder)?;
        let (mut scenes, mut tracks) = (Vec::<KeptRecording>::new(), HashMap::<_, Feet>::new());
        for recording in &recordings {
            let scene = scenes.iter().find(|own| own.camera() == recording.camera()).cloned();
            let frames =
                [recording, scene.as_ref().unwrap_or(recording)].map(|own| own.frame_size());
            for (time, row) in recording.rows()? {
                if let Some(track) = row.track() {
                    let own = tracks.entry((recording.camera(), track)).or_default();
                    own.push((time, feet(row.bounds(), frames)));
                }
            }
            scenes.extend(scene.is_none().then(|| recording.clone()));
        }
        tracks.values_mut().for_each(|feet| feet.sort_by_key(|&(time, _)| time));
        scenes.sort_by(|a, b| a.camera().cmp(b.camera()));

        let mut visits = read_legs(folder, self.visits.people(), |visits, person, leg| {
            // Track 7 of a camera's second recording is `2-7`, and its times tell it from the first's.
            let number = leg.track.rsplit('-').next().and_then(|number| number.parse().ok());
            let track = number.and_then(|number| tracks.get(&(leg.camera, number)));
            match track.zip(leg.span).map(|(track, span)| during(track, span)) {
                None | Some([]) => visits.add(person, leg.camera, leg.span),
                Some(path) => visits.add_path(person, leg.camera, path.iter().copied()),
            }
        })?;
        visits.align_clocks(self.findings.floors());
        Ok(Boxes { visits, scenes })
    }
}

/// The middle of a box's lower edge, scaled from one frame to another. It is kept inside, so that
/// it lies in a zone that is drawn up to the frame's edge.
fn feet([left, top, width, height]: [f64; 4], [from, to]: [[usize; 2]; 2]) -> [f32; 2] {
    let feet = [left + width / 2.0, top + height];
    [0, 1].map(|axis| {
        let side = to[axis] as f64;
        (feet[axis] * side / from[axis] as f64).min(side - 1.5).max(0.5) as f32
    })
}

fn during(track: &Feet, span: Span) -> &[(Time, [f32; 2])] {
    let first = track.partition_point(|own| own.0 < span.start().shifted(-ROUNDING));
    &track[first..track.partition_point(|own| own.0 <= span.end().shifted(ROUNDING))]
}
