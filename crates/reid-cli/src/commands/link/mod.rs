//! `reid link`: reads the tracks, links them at once or online, and writes the result.

mod args;
mod batch;
mod gallery;
mod online;
mod summary;

use std::path::PathBuf;

use reid::link::Output;
use reid::report::Report;
use reid::{ErrorKind, Gallery, Model};

pub(crate) use args::Link;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::tracks::Tracks;
use crate::truth::Truth;

impl Link {
    pub(super) fn run(self, console: &Console) -> Result {
        let (cx, reader) = (console.context().with_seed(self.seed), self.reader.reader());
        let travel = self.stated_travel()?;
        let model = self.given_model()?;
        let source = (&*self.tracks, self.pipeline.embeddings.as_deref());
        let tracks = Tracks::open(source, &reader, !self.no_labels && !self.online, console)?;
        let truth =
            self.truth.as_ref().map(|path| Truth::read(path, &tracks, &self.tracks, &reader));
        let truth = truth.transpose()?;
        let time_zone = self.zone.or_offset(tracks.utc_offset())?;
        let output =
            Output::new(&self.output, tracks.origin(&self.tracks, &reader), model.is_none())
                .with_time_zone(time_zone.clone());
        let others = [&self.model, &self.truth, &self.gallery].into_iter().flatten();
        let others = others.chain(self.pipeline.files()).chain([&self.tracks]);
        let inputs = Vec::from_iter(others.map(PathBuf::as_path).chain(tracks.images()));
        let output = output.with_inputs(inputs).with_report(self.report.as_deref());
        output.check()?;

        let links = match model {
            Some(model) if self.online => self.replay(model, &tracks, &cx, console)?,
            model => self.link(model, travel, &tracks, &cx, console)?,
        };
        let report = self
            .report
            .as_ref()
            .map(|path| Report::of_links_in(&links, time_zone).map(|page| (page, path)));
        let report = report.transpose()?;
        output.write(&links)?;
        report.iter().try_for_each(|(page, path)| page.save(path))?;
        self.sum_up(&links, truth, console)
    }

    fn given_model(&self) -> Result<Option<Model>> {
        let model = match (&self.model, self.gallery.as_ref().map(Gallery::open)) {
            (Some(path), _) => Some(Model::load(path)?),
            (None, Some(Err(error))) if error.kind() == ErrorKind::NotFound => None,
            (None, opened) => opened.transpose()?.map(|gallery| gallery.model().clone()),
        };
        if model.is_some() && self.pipeline.is_chosen() {
            let message =
                "a pipeline is for learning a model, and --model or the gallery already gives one";
            return Err(Failure::Usage(message.into()));
        }
        let named = |model: Model| match &self.pipeline.source {
            Some(source) => model.for_source(source),
            None => Ok(model),
        };
        Ok(model.map(named).transpose()?)
    }
}
