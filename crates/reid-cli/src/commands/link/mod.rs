//! `reid link`: reads the tracks, links them at once or online, and writes the result.

mod args;
mod batch;
mod events;
mod gallery;
mod online;
mod streams;
mod summary;
mod videos;

use std::path::PathBuf;

use reid::data::Reader;
use reid::link::Output;
use reid::report::Report;
use reid::{Context, Links, Model};

pub(crate) use args::Link;

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::tracks::Tracks;
use crate::truth::Truth;

impl Link {
    pub(super) fn run(self, console: &Console) -> Result {
        if let Some(streams) = self.streams()? {
            return self.watch(&streams, console);
        }
        let (cx, reader) = (console.context().with_seed(self.seed), self.reader.reader());
        let travel = self.stated_travel()?;
        let model = self.given_model(console)?;
        let source = (&self.tracks[..], self.pipeline.embeddings.as_deref());
        let tracks = Tracks::open(source, &reader, !self.no_labels && !self.online, console)?;
        let time_zone = self.zone.or_offset(tracks.utc_offset())?;
        let inputs = self.inputs(&tracks, &reader)?;
        self.output(&tracks, &reader, &inputs, model.is_none(), &cx).check()?;
        let linking =
            (!self.online).then(|| self.linking(model.clone(), travel, &tracks, &cx, console));
        let linking = linking.transpose()?;

        let tracks = self.read_videos(tracks, console)?;
        let truth = self.truth(&tracks, &reader)?;
        let output = self
            .output(&tracks, &reader, &inputs, model.is_none(), &cx)
            .with_time_zone(time_zone.clone());
        // With a model, a linker writes to the gallery as it goes.
        let is_in_gallery = self.online && model.is_some();
        let mut links = match linking {
            Some(linking) => self.link(&linking, &tracks)?,
            None => self.replay(model, &tracks, &cx, console)?,
        };
        console.name_engine(links.model());
        let save = |links: &Links| {
            let report = self
                .report
                .as_ref()
                .map(|path| Report::of_links_in(links, time_zone.clone()).map(|page| (page, path)));
            let report = report.transpose()?;
            output.write(links)?;
            report.iter().try_for_each(|(page, path)| page.save(path))
        };
        if is_in_gallery {
            save(&links)?;
        } else {
            self.keep(&mut links, save, &cx, console)?;
        }
        self.sum_up(&links, truth, console)
    }

    fn truth(&self, tracks: &Tracks, reader: &Reader) -> Result<Option<Truth>> {
        let truth =
            self.truth.as_ref().map(|path| Truth::read(path, tracks, &self.tracks[0], reader));
        Ok(truth.transpose()?)
    }

    /// The files that no output may replace. A fault in the truth shows here, before any long work.
    fn inputs(&self, tracks: &Tracks, reader: &Reader) -> Result<Vec<PathBuf>> {
        let truth = self.truth(tracks, reader)?;
        let named =
            [&self.model, &self.truth, &self.gallery, &self.corrections, &self.detector.detector];
        let named = named.into_iter().flatten().chain(self.pipeline.files()).chain(&self.tracks);
        let named = named.chain(truth.iter().flat_map(Truth::files));
        Ok(named.cloned().chain(tracks.files().into_iter().map(PathBuf::from)).collect())
    }

    fn output<'a>(
        &'a self,
        tracks: &'a Tracks,
        reader: &'a Reader,
        inputs: &[PathBuf],
        takes_model: bool,
        cx: &Context,
    ) -> Output<'a> {
        let output = Output::new(&self.output, tracks.origin(&self.tracks[0], reader), takes_model);
        let output = output.with_inputs(inputs).with_report(self.report.as_deref());
        let output = if self.video { output.with_videos(cx) } else { output };
        if self.no_crops { output.without_crops() } else { output }
    }

    fn given_model(&self, console: &Console) -> Result<Option<Model>> {
        let model = match &self.model {
            Some(path) => Some(Model::load(path)?),
            None => self.model_of_gallery()?,
        };
        if model.is_some() && self.pipeline.is_chosen() {
            let message =
                "a pipeline is for learning a model, and --model or the gallery already gives one";
            return Err(Failure::Usage(message.into()));
        }
        model.iter().for_each(|model| console.name_engine(model));
        let named = |model: Model| match &self.pipeline.source {
            Some(source) => model.for_source(source),
            None => Ok(model),
        };
        Ok(model.map(named).transpose()?)
    }
}
