//! The boxes and crops of a folder's tracks. Each recording is read when it is first needed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use reid::data::{KeptCrop, KeptRecording, TrackRow};
use reid::saved::{PEOPLE, SavedResult};
use reid::track::review::Leg;
use reid::{BoundingBox, Dataset, Image, Result, Time};

use crate::source::{Reel, TimedBox};

/// A crop of a track.
#[derive(Debug, Clone)]
pub(super) struct Crop {
    /// No other crop of the folder has these numbers.
    pub(super) id: [usize; 2],
    pub(super) time: Option<Time>,
    /// Higher is clearer.
    pub(super) merit: f32,
    pixels: Pixels,
}

#[derive(Debug, Clone)]
enum Pixels {
    Kept(KeptCrop),
    Listed(Arc<Dataset>, usize),
}

impl Crop {
    pub(super) fn load(&self) -> Result<Image> {
        match &self.pixels {
            Pixels::Kept(crop) => crop.load(),
            Pixels::Listed(dataset, row) => dataset.image(*row),
        }
    }
}

/// Both lists are in order of time.
#[derive(Debug, Default)]
struct Track {
    boxes: Vec<TimedBox>,
    crops: Vec<Crop>,
}

type Tracks = HashMap<u64, Track>;

#[derive(Debug)]
pub(super) struct Media {
    recordings: Vec<(Arc<KeptRecording>, OnceLock<Result<Tracks>>)>,
    manifest: PathBuf,
    saved: Arc<SavedResult>,
    /// The manifest's tracks, by camera and name.
    listed: OnceLock<HashMap<[String; 2], Track>>,
}

impl Media {
    pub(super) fn open(folder: &Path, saved: Arc<SavedResult>) -> Result<Self> {
        let recordings = KeptRecording::in_folder(folder)?
            .into_iter()
            .map(|own| (Arc::new(own), OnceLock::new()));
        Ok(Self {
            recordings: recordings.collect(),
            manifest: folder.join(PEOPLE),
            saved,
            listed: OnceLock::new(),
        })
    }

    pub(super) fn reels(&self) -> Vec<Reel> {
        self.recordings.iter().map(|own| Reel::Kept(own.0.clone())).collect()
    }

    pub(super) fn has_pictures(&self) -> bool {
        self.recordings.iter().any(|own| own.0.has_crops()) || !self.listed().is_empty()
    }

    pub(super) fn boxes(&self, leg: &Leg) -> Result<Vec<TimedBox>> {
        let boxes = self.track_of(leg)?.into_iter().flat_map(|track| &track.boxes);
        Ok(boxes.filter(|own| leg.has(own.time)).copied().collect())
    }

    /// In order of time.
    pub(super) fn crops(&self, leg: &Leg) -> Result<Vec<&Crop>> {
        let crops = self.track_of(leg)?.into_iter().flat_map(|track| &track.crops);
        Ok(crops.filter(|own| own.time.is_none_or(|time| leg.has(time))).collect())
    }

    pub(super) fn crop(&self, leg: &Leg) -> Result<Option<Image>> {
        clearest(&self.crops(leg)?).map(Crop::load).transpose()
    }

    fn track_of(&self, leg: &Leg) -> Result<Option<&Track>> {
        if self.recordings.is_empty() {
            return Ok(self.listed().get(&[leg.camera(), leg.track()].map(str::to_owned)));
        }
        // Track 7 of a camera's second recording is `2-7`.
        let (nth, number) = leg.track().split_once('-').unwrap_or(("1", leg.track()));
        let mut own =
            self.recordings.iter().enumerate().filter(|(_, own)| own.0.camera() == leg.camera());
        let recording = nth.parse::<usize>().ok().and_then(|nth| own.nth(nth.checked_sub(1)?));
        let Some(((place, (recording, tracks)), number)) = recording.zip(number.parse().ok())
        else {
            return Ok(None);
        };
        let tracks =
            tracks.get_or_init(|| tracks_of(recording, place)).as_ref().map_err(Clone::clone)?;
        Ok(tracks.get(&number))
    }

    /// There are none if the manifest is of embeddings, or its images are gone.
    fn listed(&self) -> &HashMap<[String; 2], Track> {
        self.listed.get_or_init(|| {
            let (dataset, mut tracks) =
                (Dataset::open(&self.manifest).ok(), HashMap::<_, Track>::new());
            let Some(dataset) = dataset.map(Arc::new) else { return tracks };
            for (row, label) in dataset.labels().as_slice().iter().enumerate() {
                let Some(track) = self
                    .saved
                    .track_of(row, label)
                    .filter(|_| dataset.path(row).is_some_and(Path::exists))
                else {
                    continue;
                };
                let time = label.time().and_then(|seconds| Time::from_seconds(seconds).ok());
                let crop = Crop {
                    id: [0, row],
                    time,
                    merit: 0.0,
                    pixels: Pixels::Listed(dataset.clone(), row),
                };
                tracks
                    .entry([label.camera().unwrap_or_default(), track].map(str::to_owned))
                    .or_default()
                    .crops
                    .push(crop);
            }
            tracks.values_mut().for_each(|track| track.crops.sort_by_key(|crop| crop.time));
            tracks
        })
    }
}

/// Of equally clear crops, the middle one.
pub(super) fn clearest<'a>(crops: &[&'a Crop]) -> Option<&'a Crop> {
    let best = crops.iter().map(|crop| crop.merit).fold(f32::MIN, f32::max);
    let best = Vec::from_iter(crops.iter().filter(|crop| crop.merit == best));
    best.get(best.len() / 2).map(|crop| **crop)
}

fn tracks_of(recording: &KeptRecording, place: usize) -> Result<Tracks> {
    let (rows, crops, mut tracks) = (recording.rows()?, recording.crops()?, Tracks::new());
    let mut frames = HashMap::<_, Vec<_>>::from_iter(
        crops.iter().map(|crop| (rows[crop.row()].1.frame(), Vec::new())),
    );
    for &(time, row) in &rows {
        let Some(track) = row.track() else { continue };
        tracks
            .entry(track)
            .or_default()
            .boxes
            .push(TimedBox { time, bounds: row.bounding_box().bounds() });
        frames.entry(row.frame()).and_modify(|own| own.push(row));
    }
    for crop in crops {
        let (time, row) = rows[crop.row()];
        let merit = merit(row, &frames[&row.frame()], recording.frame_size());
        let own =
            Crop { id: [place, crop.row()], time: Some(time), merit, pixels: Pixels::Kept(crop) };
        row.track()
            .and_then(|track| tracks.get_mut(&track))
            .into_iter()
            .for_each(|track| track.crops.push(own.clone()));
    }
    for track in tracks.values_mut() {
        track.boxes.sort_by_key(|own| own.time);
        track.crops.sort_by_key(|own| own.time);
    }
    Ok(tracks)
}

/// A clear crop is large, shows nobody else, and is not cut off by the edge of the frame.
fn merit(row: TrackRow, in_frame: &[TrackRow], [width, height]: [usize; 2]) -> f32 {
    let own = row.bounding_box();
    let others = in_frame.iter().filter(|other| other.track() != row.track());
    let covered =
        others.map(|other| own.shared_area(other.bounding_box()) / own.area()).fold(0.0, f32::max);
    let inner = BoundingBox::new(2.0, 2.0, width as f32 - 4.0, height as f32 - 4.0);
    let is_whole = inner.shared_area(own) > 0.999 * own.area();
    own.bounds()[3].sqrt() * (1.0 - covered).powi(2) * if is_whole { 1.0 } else { 0.5 }
}
