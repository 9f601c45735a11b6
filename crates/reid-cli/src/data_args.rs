//! The arguments that name labeled data.

use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::{Embeddings, Form, Reading};
use reid::{Dataset, Labels};

use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::help::DATA_HELP;
use crate::pipeline_args::PipelineArgs;
use crate::reader_args::ReaderArgs;
use crate::tracks::crops_of_site;

/// More lines than this about one kind of problem only bury the results.
const MAX_LISTED: usize = 10;

#[derive(Debug, Args)]
pub(crate) struct DataArgs {
    #[arg(help = DATA_HELP)]
    pub(crate) data: PathBuf,

    #[command(flatten)]
    reader: ReaderArgs,

    /// Leave out images that cannot be read, instead of stopping
    #[arg(long)]
    skip_unreadable: bool,

    /// Ignore the foreground masks that come with the data
    #[arg(long)]
    no_masks: bool,
}

pub(crate) enum Data {
    Images(Dataset),
    Embeddings(Embeddings),
}

impl Data {
    pub(crate) fn labels(&self) -> &Labels {
        match self {
            Self::Images(dataset) => dataset.labels(),
            Self::Embeddings(embeddings) => embeddings.labels(),
        }
    }

    pub(crate) fn reading(&self) -> &Reading {
        match self {
            Self::Images(dataset) => dataset.reading(),
            Self::Embeddings(embeddings) => embeddings.reading(),
        }
    }
}

impl DataArgs {
    /// Opens the data, and says how it was understood and what is wrong with it.
    pub(crate) fn open(&self, pipeline: &PipelineArgs, console: &Console) -> Result<Data> {
        self.open_with(pipeline.embeddings.as_deref(), pipeline.unit_length, console)
    }

    /// The same with the `embeddings` of its rows, if any. If those are `scaled` later, their
    /// lengths do not matter.
    pub(crate) fn open_with(
        &self,
        embeddings: Option<&Path>,
        scaled: bool,
        console: &Console,
    ) -> Result<Data> {
        let Some(array) = embeddings else {
            return self.open_images(console).map(Data::Images);
        };
        let embeddings = self.reader.reader().open_embeddings(&self.data, array)?;
        console.describe(embeddings.reading());
        embeddings.warnings(scaled).iter().for_each(|warning| console.warn(warning));
        Ok(Data::Embeddings(embeddings))
    }

    fn open_images(&self, console: &Console) -> Result<Dataset> {
        if self.reader.reader().form_of(&self.data).is_ok_and(|form| form == Form::SiteFile) {
            return crops_of_site(&self.data, console);
        }
        let mut dataset = self.reader.reader().open(&self.data)?;
        console.describe(dataset.reading());
        if self.no_masks {
            dataset = dataset.without_masks();
        }
        let audit = dataset.audit(&console.context())?;
        for &(first, repeat) in audit.duplicates().iter().take(MAX_LISTED) {
            let (first, repeat) = (dataset.key(first), dataset.key(repeat));
            console.warn(format_args!("{first} and {repeat} are the same picture"));
        }
        if audit.duplicates().len() > MAX_LISTED {
            console.warn(format_args!("{} images in all repeat another", audit.duplicates().len()));
        }
        if audit.unreadable().is_empty() {
            return Ok(dataset);
        }
        for (_, error) in audit.unreadable().iter().take(MAX_LISTED) {
            console.warn(error);
        }
        let count = format!("{} of {} images", audit.unreadable().len(), dataset.len());
        if !self.skip_unreadable {
            let advice = "mend them, or pass --skip-unreadable";
            return Err(Failure::Work(format!("{count} cannot be read; {advice}")));
        }
        console.warn(format_args!("skipped {count}"));
        Ok(dataset.select(audit.readable()))
    }
}
