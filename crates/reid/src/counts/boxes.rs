//! Where in the picture the visits of a result's folder were.

use std::collections::HashMap;
use std::path::Path;

use reid_core::{Result, Span, Time};
use reid_counts::{Counting, HeatMap, Visits};
use reid_data::KeptRecording;

use super::folder::{Place, read_legs, visits_of};
use super::log::SiteLog;

/// Seconds by which a time may have been rounded on its way through a table.
const ROUNDING: f64 = 1e-4;

type Feet = Vec<(Time, [f32; 2])>;

/// Where the feet of a folder's tracks were, whoever they are.
#[derive(Debug)]
pub(super) struct Paths {
    /// The first recording of each camera, in whose pixels its paths are.
    scenes: Vec<KeptRecording>,
    /// By camera and number.
    tracks: HashMap<String, HashMap<u64, Feet>>,
}

impl Paths {
    fn read(folder: &Path) -> Result<Self> {
        let (mut scenes, mut tracks) =
            (Vec::<KeptRecording>::new(), HashMap::<_, HashMap<_, Feet>>::new());
        for recording in KeptRecording::in_folder(folder)? {
            let scene = scenes.iter().find(|own| own.camera() == recording.camera());
            let frames = [&recording, scene.unwrap_or(&recording)].map(|own| own.frame_size());
            let own = tracks.entry(recording.camera().to_owned()).or_default();
            for (time, row) in recording.rows()? {
                if let Some(track) = row.track() {
                    own.entry(track).or_default().push((time, feet(row.bounds(), frames)));
                }
            }
            if scene.is_none() {
                scenes.push(recording);
            }
        }
        tracks
            .values_mut()
            .flat_map(HashMap::values_mut)
            .for_each(|feet| feet.sort_by_key(|&(time, _)| time));
        scenes.sort_by(|a, b| a.camera().cmp(b.camera()));
        Ok(Self { scenes, tracks })
    }

    fn add(&self, visits: &mut Visits, person: &str, (camera, track, span): Place<'_>) {
        // Track 7 of a camera's second recording is `2-7`, and its times tell it from the first's.
        let number = track.rsplit('-').next().and_then(|number| number.parse().ok());
        let track = number.and_then(|number| self.tracks.get(camera)?.get(&number));
        match track.zip(span).map(|(track, span)| during(track, span)) {
            None | Some([]) => visits.add(person, camera, span),
            Some(path) => visits.add_path(person, camera, path.to_vec()),
        }
    }
}

impl SiteLog {
    /// The first recording of each camera, which has its frame size and a picture of its scene, and
    /// where visitors stood in it. There are none unless a folder has kept its recordings.
    pub fn heat_maps(&self, counting: &Counting) -> Result<Vec<(&KeptRecording, HeatMap)>> {
        let Some((visits, scenes)) = self.boxes()? else { return Ok(Vec::new()) };
        let map = |own: &KeptRecording| counting.heat_map(visits, own.camera(), own.frame_size());
        scenes.iter().map(|scene| Ok((scene, map(scene)?))).collect()
    }

    /// The visits with their paths, and the scenes. They are many, so they are read when they are
    /// first needed.
    pub(super) fn boxes(&self) -> Result<Option<(&Visits, &[KeptRecording])>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let paths =
            self.paths.get_or_init(|| Paths::read(folder)).as_ref().map_err(Clone::clone)?;
        let visits = self.boxes.get_or_init(|| {
            let add = |visits: &mut Visits, person: &str, place: Place<'_>| {
                paths.add(visits, person, place)
            };
            let mut visits = match &self.people {
                Some(people) => visits_of(people, add),
                None => read_legs(folder, self.visits.people(), add)?,
            };
            visits.align_clocks(self.findings.floors());
            Ok(visits)
        });
        Ok(Some((visits.as_ref().map_err(Clone::clone)?, &paths.scenes)))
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
