//! A site's recordings, ready to be linked.

use std::collections::HashSet;
use std::path::Path;

use reid_core::{Context, Detector, Error, ErrorKind, Label, Result};
use reid_data::{Dataset, KeptRecording, Recording, SiteFile, TrackRow};

use super::kept_looks::KeptLooks;
use super::material::Material;
use super::tracking::Tracking;
pub(super) use super::tracking::small_enough;
use super::tracklets::{self, numbered_track};

/// The tracks of a site's recordings, with their clearest crops. The pixels stay on disk.
///
/// ```no_run
/// # #[cfg(feature = "onnx")] {
/// use reid::{Linking, OnnxDetector, link::Footage};
///
/// let detector = OnnxDetector::open("yolox_nano.onnx")?;
/// let footage = Footage::from_videos(["door.mp4", "hall.mp4"], detector)?;
/// println!("{} people", Linking::default().link_footage(&footage)?.person_count());
/// # }
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Footage {
    recordings: Vec<KeptRecording>,
    crops: Dataset,
    pub(super) material: Box<Material>,
}

impl Footage {
    /// Reads each recording of a site that has tracks. [`Tracking`] has more options.
    pub fn read(site: &SiteFile, cx: &Context) -> Result<Self> {
        Self::new(Tracking::new().with_context(cx.clone()).run(site)?)
    }

    /// Finds and tracks the people of videos that start together. Each is a camera, named after its file.
    pub fn from_videos(
        videos: impl IntoIterator<Item = impl AsRef<Path>>,
        detector: impl Detector + 'static,
    ) -> Result<Self> {
        Self::new(Tracking::new().with_detector(detector).run(&SiteFile::list_videos(videos)?)?)
    }

    /// Opens the recordings that [`Tracking`] or an [`Output`](super::Output) kept in `folder`. No video
    /// is read.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([folder])
    }

    /// Opens those of several folders as one site.
    pub fn open_all(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let folders = Vec::from_iter(folders);
        for folder in folders.iter().map(AsRef::as_ref) {
            if KeptRecording::in_folder(folder)?.is_empty() {
                let problem = "the folder holds no tracked recordings";
                return Err(Error::new(ErrorKind::NotFound, problem).at(folder.display()));
            }
        }
        Self::new(KeptRecording::in_folders(folders)?)
    }

    /// Cuts the tracks of `recordings` into tracklets. If all lie in one folder, linking keeps the looks
    /// that it learns there, and need not learn them again.
    pub fn new(recordings: Vec<KeptRecording>) -> Result<Self> {
        if let Some(own) = recordings.iter().find(|own| !own.has_crops()) {
            let problem = "the recording was kept without crops, so link its video again";
            return Err(Error::input(problem).at(own.path().unwrap_or(own.frames_path()).display()));
        }
        let (crops, mut material, crop_rows) = tracklets::of(&recordings)?;
        if crops.is_empty() {
            return Err(Error::input(
                "there is no track: nobody was found, or every row has the number -1 or lies outside",
            ));
        }
        material.kept = Some(KeptLooks::new(&recordings, crop_rows));
        Ok(Self { recordings, crops, material: material.into() })
    }

    /// The crops, with their cameras, tracks and times: what a [`Pipeline`](crate::Pipeline) trains on.
    pub fn crops(&self) -> &Dataset {
        &self.crops
    }

    /// The recordings, whose rows are those of [`Links::people`](crate::Links::people), in order.
    pub fn recordings(&self) -> &[KeptRecording] {
        &self.recordings
    }

    /// Each recording with its part of `rows`, such as [`Links::people`](crate::Links::people).
    pub fn split<'a, T>(
        &'a self,
        mut rows: &'a [T],
    ) -> impl Iterator<Item = (&'a KeptRecording, &'a [T])> {
        let part = move |own: &'a KeptRecording| {
            (own, rows.split_off(..own.row_count()).unwrap_or_default())
        };
        self.recordings.iter().map(part)
    }

    /// As [`SiteFile::utc_offset`].
    pub fn utc_offset(&self) -> Option<i32> {
        self.recordings.iter().find_map(KeptRecording::utc_offset)
    }

    /// Adds the recordings to `folder`, and from now on keeps the looks there.
    pub fn keep_in(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        self.recordings = self.save_in(folder.as_ref())?;
        self.material.kept.iter_mut().for_each(|looks| looks.move_to(folder.as_ref()));
        Ok(())
    }

    /// Erases the crops of some rows from the recordings' files, with the codes that were kept of them,
    /// and gives their number. Their boxes stay. So do the videos, and copies in other folders.
    pub fn erase_crops(self, is_erased: impl Fn(usize) -> bool) -> Result<usize> {
        // A tracklet shows one person, though a few of its rows may be nobody's as duplicates.
        let sources = self.material.sources.iter().map(|source| &source.rows);
        let sources = sources.filter(|rows| rows.iter().any(|&row| is_erased(row)));
        let rows = HashSet::<_>::from_iter(sources.flatten());
        self.material.kept.iter().try_for_each(|looks| looks.erase(|row| rows.contains(&row)))?;
        let (mut first, mut count) = (0, 0);
        for recording in &self.recordings {
            count += recording.erase_crops(|row| rows.contains(&(first + row)))?;
            first += recording.row_count();
        }
        Ok(count)
    }

    /// Makes `folder` hold the recordings and the looks of `footage`, and no others.
    pub(super) fn replace_in(
        folder: &Path,
        footage: Option<&Self>,
        keeps_crops: bool,
    ) -> Result<()> {
        let recordings = footage.map_or(&[][..], Self::recordings);
        match footage.filter(|_| keeps_crops) {
            Some(footage) => drop(footage.save_in(folder)?),
            None => {
                KeptLooks::remove_from(folder)?;
                recordings
                    .iter()
                    .try_for_each(|own| own.clone().without_crops().save_in(folder).map(drop))?;
            }
        }
        KeptRecording::remove_others(folder, recordings)
    }

    fn save_in(&self, folder: &Path) -> Result<Vec<KeptRecording>> {
        let saved = self.recordings.iter().map(|own| own.save_in(folder)).collect::<Result<_>>()?;
        self.material.kept.iter().try_for_each(|looks| looks.copy_to(folder))?;
        Ok(saved)
    }
}

pub(super) fn track_name(site: &SiteFile, recording: usize, track: u64) -> String {
    numbered_track(site.recordings().iter().map(Recording::camera), recording)(track)
}

pub(super) fn key_and_label(site: &SiteFile, recording: usize, row: TrackRow) -> (String, Label) {
    let (track, own) =
        (track_name(site, recording, row.track().unwrap_or(0)), &site.recordings()[recording]);
    tracklets::key_and_label(own.camera(), &track, own.time_of(row.frame()))
}
