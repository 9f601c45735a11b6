//! The work that needs pixels: from videos to kept recordings.

mod cropping;
mod detecting;

use std::collections::hash_map::{Entry, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reid_core::{Context, Detector, Error, Event, Result, Time};
use reid_data::{KeptRecording, Recording, RecordingWriter, SiteFile, Spool};

use super::warnings::with_warnings;
pub(super) use cropping::{small_enough, tracked_box};

/// A site with more seconds of video than this keeps half as many crops, which are still more than
/// linking describes on a busy one.
const LONG_SITE_SECONDS: f64 = 8.0 * 3600.0;

/// Reads each of a site's videos once, and keeps what linking needs of it.
///
/// A recording without tracks gets them from the [detector](Self::with_detector). With a
/// [folder](Self::with_folder), each recording is saved there as soon as it is finished, and is not
/// read again until its video, its tracks or the detector change.
///
/// ```no_run
/// use reid::link::{Footage, Tracking};
/// use reid::{Linking, data::SiteFile};
///
/// let recordings = Tracking::new().with_folder("people").run(&SiteFile::list("site.csv")?)?;
/// let links = Linking::default().link_footage(&Footage::new(recordings)?)?;
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Tracking {
    detector: Option<Arc<dyn Detector>>,
    folder: Option<PathBuf>,
    cx: Context,
}

impl Tracking {
    /// With no detector, and nothing kept beyond the end of the program.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what finds the people in recordings that have no tracks.
    #[must_use]
    pub fn with_detector(self, detector: impl Detector + 'static) -> Self {
        Self { detector: Some(Arc::new(detector)), ..self }
    }

    /// Keeps the recordings in `folder`, beside those of other cameras and times that it holds.
    #[must_use]
    pub fn with_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Sets the observer and cancellation. Progress counts seconds of video.
    #[must_use]
    pub fn with_context(self, cx: Context) -> Self {
        Self { cx, ..self }
    }

    /// Gives the recordings of `site`, in its order.
    pub fn run(&self, site: &SiteFile) -> Result<Vec<KeptRecording>> {
        let folder = self.folder.as_deref();
        let earlier = folder.map(KeptRecording::reusable_in).transpose()?.unwrap_or_default();
        let mut known = earlier.clone();
        let fingerprints = site.recordings().iter().map(|own| self.fingerprint(own));
        let fingerprints: Vec<_> = fingerprints.collect::<Result<_>>()?;

        // A video that cannot be read should show before hours go into the others.
        let lengths = known.iter().map(|own| (own.fingerprint().to_owned(), own.span().seconds()));
        let (mut lengths, mut unread) = (HashMap::<_, _>::from_iter(lengths), 0.0);
        for (recording, fingerprint) in site.recordings().iter().zip(&fingerprints) {
            if let Entry::Vacant(new) = lengths.entry(fingerprint.clone()) {
                unread += *new.insert(recording.video()?.seconds());
            }
        }
        let is_long = fingerprints.iter().map(|own| lengths[own]).sum::<f64>() > LONG_SITE_SECONDS;
        let crops_per_second = if is_long { 1 } else { 2 };
        let mut progress = Progress { done: 0.0, total: unread, cx: &self.cx };
        let (mut spool, mut all) = (None, Vec::new());
        for (row, fingerprint) in fingerprints.iter().enumerate() {
            let mut kept = match known.iter().find(|own| own.fingerprint() == fingerprint) {
                Some(kept) => {
                    kept.warnings().iter().for_each(|text| self.cx.emit(&Event::Warning(text)));
                    kept.placed(site, row)
                }
                None => {
                    let recording = (&site.recordings()[row], &**fingerprint);
                    let kept = self.read(recording, crops_per_second, &mut spool, &progress)?;
                    progress.done += kept.span().seconds();
                    kept.placed(site, row)
                }
            };
            if let Some(folder) = folder {
                (kept, spool) = (kept.save_in(folder)?, None);
                known.retain(|own| own.path() != kept.path());
            }
            known.push(kept.clone());
            all.push(kept);
        }
        remove_moved(&earlier, &all)?;
        Ok(all)
    }

    fn fingerprint(&self, recording: &Recording) -> Result<String> {
        let detector = self.detector_for(recording)?.map(Detector::fingerprint);
        recording.fingerprint(&format!("{} {detector:?}", env!("CARGO_PKG_VERSION")))
    }

    /// `None` if the recording has tracks of its own.
    fn detector_for(&self, recording: &Recording) -> Result<Option<&dyn Detector>> {
        if recording.has_tracks() {
            return Ok(None);
        }
        let problem = "the video has no tracks, so it needs a detector to find the people: an ONNX \
                       file such as yolox_nano.onnx, from \
                       https://github.com/Megvii-BaseDetection/YOLOX/releases";
        let missing = || Error::input(problem).at(recording.frames_path().display());
        self.detector.as_deref().ok_or_else(missing).map(Some)
    }

    fn read(
        &self,
        (recording, fingerprint): (&Recording, &str),
        crops_per_second: usize,
        spool: &mut Option<Spool>,
        progress: &Progress<'_>,
    ) -> Result<KeptRecording> {
        let (detector, mut recording) = (self.detector_for(recording)?, recording.clone());
        let ((), mut warnings) = with_warnings(&self.cx, |cx| recording.align(cx))?;
        let spool = match spool {
            Some(spool) => spool,
            none => none.insert(self.folder.as_ref().map_or_else(Spool::new, Spool::in_folder)?),
        };
        let mut writer = RecordingWriter::new(spool)?;
        let ((), later) = with_warnings(&self.cx, |cx| match detector {
            Some(detector) => detecting::track(
                &mut recording,
                detector,
                crops_per_second,
                &mut writer,
                progress,
                cx,
            ),
            None => cropping::crop(&mut recording, crops_per_second, &mut writer, progress, cx),
        })?;
        warnings.extend(later);
        writer.finish(&recording, fingerprint.to_owned(), warnings)
    }
}

/// The seconds of video that have been read before this recording, and of all that need reading.
struct Progress<'a> {
    done: f64,
    total: f64,
    cx: &'a Context,
}

impl Progress<'_> {
    /// `time` counts from the recording's first frame.
    fn reach(&self, time: Time) -> Result<()> {
        let done = self.done + time.seconds();
        self.cx.progress("tracking", done as usize, self.total.max(done).ceil() as usize)
    }
}

/// A video whose start was corrected must not count under the old one too.
fn remove_moved(earlier: &[KeptRecording], now: &[KeptRecording]) -> Result<()> {
    let is_moved = |old: &&KeptRecording| {
        now.iter().all(|new| new.path() != old.path())
            && now
                .iter()
                .any(|new| new.fingerprint() == old.fingerprint() && new.camera() == old.camera())
    };
    let remove = |path: &Path| fs::remove_file(path).map_err(|cause| Error::io(path, cause));
    earlier.iter().filter(is_moved).filter_map(KeptRecording::path).try_for_each(remove)
}
