//! The flag that names a detector.

use std::path::PathBuf;

use clap::Args;
use reid::OnnxDetector;
use reid::data::SiteFile;
use reid::link::Tracking;

use crate::console::Console;
use crate::failure::{Failure, Result};

#[derive(Debug, Args)]
pub(crate) struct DetectorArgs {
    /// Finds the people in videos that have no tracks: a YOLOX, Ultralytics or DETR export
    #[arg(long, value_name = "ONNX")]
    pub(crate) detector: Option<PathBuf>,
}

impl DetectorArgs {
    /// The detector for `video`, which has no tracks.
    pub(crate) fn open(
        &self,
        video: impl std::fmt::Display,
        console: &Console,
    ) -> Result<OnnxDetector> {
        let Some(path) = &self.detector else {
            return Err(Failure::Usage(format!(
                "{video} has no tracks, so it needs a detector to find the people. Add --detector with \
                 an ONNX file, such as yolox_nano.onnx from \
                 https://github.com/Megvii-BaseDetection/YOLOX/releases (Apache-2.0); Ultralytics' and \
                 DETR exports work too"
            )));
        };
        let detector = OnnxDetector::open(path)?;
        console.note(format_args!(
            "The detector ({}) runs on {}",
            detector.family(),
            detector.engine()
        ));
        Ok(detector)
    }

    /// With a detector if `site` needs one.
    pub(crate) fn tracking(&self, site: &SiteFile, console: &Console) -> Result<Tracking> {
        let tracking = Tracking::new().with_context(console.context());
        match site.recordings().iter().find(|own| !own.has_tracks()) {
            Some(own) => {
                Ok(tracking.with_detector(self.open(own.frames_path().display(), console)?))
            }
            None => {
                if self.detector.is_some() {
                    console.warn("every recording has tracks, so the detector is not used");
                }
                Ok(tracking)
            }
        }
    }
}
