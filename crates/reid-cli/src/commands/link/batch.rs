//! Links all tracks at once.

use std::ops::RangeInclusive;

use reid::link::corrections_for;
use reid::{Context, Labels, Linking, Links, Model};

use super::args::Link;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::tracks::Tracks;

/// Two cameras, and the seconds between them.
type Travel<'a> = (&'a str, &'a str, RangeInclusive<f64>);

impl Link {
    pub(super) fn stated_travel(&self) -> Result<Vec<Travel<'_>>> {
        let mut routes = Vec::<Travel<'_>>::new();
        for [camera, other, least, most] in self.travel.as_chunks().0 {
            let wrong = |problem: &str| {
                Failure::Usage(format!("--travel {camera} {other} {least} {most}: {problem}"))
            };
            let seconds = |text: &str| {
                let seconds = text.parse().ok().filter(|own| (0.0..f64::INFINITY).contains(own));
                seconds
                    .ok_or_else(|| wrong(&format!("`{text}` is not a number of seconds from 0 up")))
            };
            let (cameras, seconds) =
                ([camera.as_str(), other.as_str()], seconds(least)?..=seconds(most)?);
            if seconds.is_empty() {
                return Err(wrong("give the least seconds first, and then the most"));
            }
            if routes.iter().any(|&(a, b, _)| [a, b] == cameras || [b, a] == cameras) {
                return Err(wrong(
                    "these cameras are given twice; one range holds for both directions",
                ));
            }
            routes.push((camera, other, seconds));
        }
        Ok(routes)
    }

    pub(super) fn linking(
        &self,
        model: Option<Model>,
        travel: Vec<Travel<'_>>,
        tracks: &Tracks,
        cx: &Context,
        console: &Console,
    ) -> Result<Linking> {
        let linking = match (model, tracks) {
            (Some(model), _) => Linking::new(model),
            (None, Tracks::Footage(footage)) if !self.pipeline.is_chosen() => {
                Linking::resuming(footage)?
            }
            (None, _) => Linking::learning(self.pipeline.single_pipeline(console)?),
        };
        let mut linking = linking.with_caution(self.caution).with_context(cx.clone());
        if self.no_time {
            linking = linking.without_time();
        }
        for (camera, other, seconds) in travel {
            linking = linking.with_travel(camera, other, seconds);
        }
        for [camera, track, other_camera, other] in self.same.as_chunks().0 {
            linking = linking.with_same((camera, track), (other_camera, other));
        }
        for [camera, track, other_camera, other] in self.different.as_chunks().0 {
            linking = linking.with_different((camera, track), (other_camera, other));
        }
        let corrections = corrections_for(Some(&self.output), self.corrections.as_deref())?;
        Ok(linking.with_corrections(corrections))
    }

    pub(super) fn link(&self, linking: &Linking, tracks: &Tracks) -> Result<Links> {
        let corrected = |labels: &Labels| {
            self.corrections_of_gallery(labels).map(|own| linking.clone().with_corrections(own))
        };
        let links = match tracks {
            Tracks::Site(_) => unreachable!("`read_videos` has made footage of it"),
            Tracks::Footage(footage) => {
                corrected(footage.crops().labels())?.link_footage(footage)?
            }
            Tracks::Crops(dataset) => corrected(dataset.labels())?.link(dataset)?,
            Tracks::Embeddings(own, labels) => {
                corrected(labels)?.link_embeddings(own.rows(), labels)?
            }
        };
        Ok(self.pipeline.source.iter().try_fold(links, |links, name| links.for_source(name))?)
    }
}
