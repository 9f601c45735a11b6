//! Reads the videos that the folder of the result does not hold yet.

use std::path::Path;

use reid::counts::read_zones;
use reid::data::Recording;
use reid::link::Footage;

use super::args::Link;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::tracks::Tracks;

impl Link {
    /// A site becomes footage, unless it is to be played online.
    pub(super) fn read_videos(&self, tracks: Tracks, console: &Console) -> Result<Tracks> {
        let keeps_boxes = !self.online && matches!(tracks, Tracks::Site(_) | Tracks::Footage(_));
        let zones = self.output.join("zones.csv");
        if !keeps_boxes && zones.exists() && !read_zones(&zones)?.is_empty() {
            return Err(Failure::Work(format!(
                "{}: zones need boxes, which neither a manifest nor --online leaves in the folder; \
                 name another folder, or move the file",
                zones.display()
            )));
        }
        match tracks {
            Tracks::Site(site) if self.online => {
                let mut site = site.aligned(&console.context())?;
                site.warnings().iter().for_each(|warning| console.warn(warning));
                if !site.recordings().iter().all(Recording::has_tracks) {
                    let tracked = self.detector.tracking(&site, console)?.run(&site)?;
                    let all = site.recordings_mut().iter_mut().zip(tracked);
                    for (own, tracked) in all.filter(|own| !own.0.has_tracks()) {
                        own.set_rows(tracked.rows()?.into_iter().map(|own| own.1).collect());
                    }
                }
                Ok(Tracks::Site(site))
            }
            Tracks::Site(site) => {
                let tracking = self.detector.tracking(&site, console)?;
                let tracking =
                    if self.no_crops { tracking } else { tracking.with_folder(&self.output) };
                let recordings = tracking.run(&site)?;
                // A long day's rows would take the memory that linking needs.
                drop(site);
                Ok(Tracks::Footage(Footage::new(recordings)?))
            }
            Tracks::Footage(_) if self.online => {
                Err(Failure::Usage("--online plays videos, and cannot take tracked folders".into()))
            }
            Tracks::Footage(_)
                if self.no_crops && self.tracks.iter().any(|own| self.is_output(own)) =>
            {
                Err(Failure::Usage(
                    "--no-crops would take the crops out of an input; name another folder".into(),
                ))
            }
            Tracks::Footage(mut footage) if !self.no_crops => {
                footage.keep_in(&self.output)?;
                Ok(Tracks::Footage(footage))
            }
            tracks => Ok(tracks),
        }
    }

    fn is_output(&self, folder: &Path) -> bool {
        folder.canonicalize().ok() == self.output.canonicalize().ok()
    }
}
