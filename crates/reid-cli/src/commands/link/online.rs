//! Links each track as it comes.

use std::time::Duration;

use reid::{Context, Linker, Links, Model};

use super::args::Link;
use crate::console::Console;
use crate::failure::Result;
use crate::tracks::Tracks;

/// The views that a gallery keeps of each person who is linked online.
const VIEWS_PER_PERSON: usize = 24;

impl Link {
    pub(super) fn replay(
        &self,
        model: Model,
        tracks: &Tracks,
        cx: &Context,
        console: &Console,
    ) -> Result<Links> {
        let linker = match self.open_gallery(&model, console)? {
            Some(gallery) => Linker::with_gallery(gallery.with_cap(VIEWS_PER_PERSON))?,
            None => Linker::new(model),
        };
        let linker = self
            .forget_after
            .map(Duration::from_secs)
            .into_iter()
            .fold(linker, Linker::with_memory);
        let mut linker = linker.with_caution(self.caution).with_context(cx.clone());
        if self.no_time {
            linker = linker.without_time();
        }
        Ok(match tracks {
            Tracks::Site(site) => linker.replay_site(site, cx)?,
            Tracks::Footage(_) => unreachable!("`read_videos` refuses it"),
            Tracks::Crops(dataset) => linker.replay(dataset, cx)?,
            Tracks::Embeddings(own, labels) => linker.replay_embeddings(own.rows(), labels, cx)?,
        })
    }
}
