//! Links each track as it comes.

use std::time::Duration;

use reid::link::corrections_for;
use reid::{Context, Correction, Linker, Links, Model, Stretch};

use super::args::Link;
use crate::console::Console;
use crate::failure::Result;
use crate::tracks::Tracks;

/// The views that a gallery keeps of each person who is linked online.
const VIEWS_PER_PERSON: usize = 24;

impl Link {
    pub(super) fn replay(
        &self,
        model: Option<Model>,
        tracks: &Tracks,
        cx: &Context,
        console: &Console,
    ) -> Result<Links> {
        let learns = model.is_none();
        let mut linker = self.linker(model, cx, console)?;
        let mut links = match tracks {
            Tracks::Site(site) => linker.replay_site(site, cx)?,
            Tracks::Footage(_) => unreachable!("`read_videos` refuses it"),
            Tracks::Crops(dataset) => linker.replay(dataset, cx)?,
            Tracks::Embeddings(own, labels) => linker.replay_embeddings(own.rows(), labels, cx)?,
        };
        if learns {
            links =
                self.pipeline.source.iter().try_fold(links, |own, name| own.for_source(name))?;
        }
        Ok(links)
    }

    /// With a `model`, it keeps its people in the gallery.
    pub(super) fn linker(
        &self,
        model: Option<Model>,
        cx: &Context,
        console: &Console,
    ) -> Result<Linker> {
        let linker = match model {
            Some(model) => match self.open_gallery(&model, console)? {
                Some(gallery) => Linker::with_gallery(gallery.with_cap(VIEWS_PER_PERSON))?,
                None => Linker::new(model),
            },
            None if self.pipeline.is_chosen() || self.pipeline.embeddings.is_some() => {
                Linker::learning(self.pipeline.single_pipeline(console)?)?
            }
            None => Linker::default(),
        };
        let memory = self.forget_after.map(Duration::from_secs);
        let linker = memory.into_iter().fold(linker, Linker::with_memory);
        let linker = linker.with_caution(self.caution).with_context(cx.clone());
        let mut linker = if self.no_time { linker.without_time() } else { linker };
        let pins = |words: &[String], pin: fn(Stretch, Stretch) -> Correction| {
            let pairs = words.as_chunks().0.iter();
            Vec::from_iter(pairs.map(|[a, b, c, d]| pin(Stretch::new(a, b), Stretch::new(c, d))))
        };
        linker.correct(&pins(&self.same, Correction::same))?;
        linker.correct(&pins(&self.different, Correction::different))?;
        linker.correct(&corrections_for(Some(&self.output), self.corrections.as_deref())?)?;
        Ok(linker)
    }
}
