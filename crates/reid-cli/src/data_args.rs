//! The arguments that name labeled data.

use std::path::{Path, PathBuf};

use clap::Args;
use reid::{Dataset, Labels, Matrix};

use crate::console::Console;
use crate::failure::{Failure, Result};

/// More lines than this about one kind of problem only bury the results.
const MAX_LISTED: usize = 10;

const DATA_HELP: &str = "\
Labeled crops, as one of:
- a folder of PERSON/*.jpg or PERSON/CAMERA/*.jpg
- a CSV manifest with the columns path and person, and optionally camera, mask, track and split \
(train, query or gallery); paths are relative to the manifest
- a benchmark as distributed: VIPeR, PRID 2011, PRID 450S, ETHZ, CAVIAR4REID, i-LIDS, Market-1501";

#[derive(Debug, Args)]
pub(crate) struct DataArgs {
    #[arg(help = DATA_HELP)]
    data: PathBuf,

    /// Leave out images that cannot be read, instead of stopping
    #[arg(long)]
    skip_unreadable: bool,

    /// Ignore the foreground masks that come with the data
    #[arg(long)]
    no_masks: bool,
}

pub(crate) enum Data {
    Images(Dataset),
    Embeddings(Matrix, Labels),
}

impl DataArgs {
    pub(crate) fn open(&self, embeddings: Option<&Path>, console: &Console) -> Result<Data> {
        Ok(match embeddings {
            Some(path) => {
                let labels = reid::data::read_labels(&self.data)?;
                Data::Embeddings(reid::data::read_npy(path)?, labels)
            }
            None => Data::Images(self.open_images(console)?),
        })
    }

    fn open_images(&self, console: &Console) -> Result<Dataset> {
        let mut dataset = Dataset::open(&self.data)?;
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
