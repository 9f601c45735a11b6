use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use crate::console::Console;
use crate::data_args::{Data, DataArgs};
use crate::failure::Result;
use crate::file_kind::FileKind;
use crate::output::check_output;
use crate::pipeline_args::PipelineArgs;

const EXAMPLES: &str = "\
Examples:
  reid train people/ -o site.model
  reid train people.csv --preset fast -o site.model
  reid train labels.csv --embeddings vectors.npy --learner xqda -o site.model

If the data has a fixed split, only its training part is used.";

/// Learn a model from labeled crops
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Train {
    #[command(flatten)]
    data: DataArgs,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Save the time of a second fit, which from 60 people up sets the thresholds that tell
    /// strangers from known people. The model ranks the same without them
    #[arg(long)]
    no_calibration: bool,

    #[command(flatten)]
    pipeline: PipelineArgs,
}

impl Train {
    pub(super) fn run(self, console: &Console) -> Result {
        let cx = console.context().with_seed(self.seed);
        let mut pipeline = self.pipeline.single_pipeline()?.with_context(cx);
        if self.no_calibration {
            pipeline = pipeline.with_calibration_share(0.0);
        }
        let inputs = self.pipeline.embeddings.iter().chain([&self.data.data]);
        check_output(&self.output, FileKind::Model, inputs)?;
        let data = self.data.open(&self.pipeline, console)?;
        let start = Instant::now();
        let model = match &data {
            Data::Images(dataset) => pipeline.train(dataset)?,
            Data::Embeddings(own) => pipeline.train_embeddings(own.rows(), own.labels())?,
        };
        let seconds = start.elapsed().as_secs_f64();
        model.save(&self.output)?;
        let (name, dim, path) = (model.name(), model.code_dim(), self.output.display());
        console.print(format_args!(
            "Trained `{name}` in {seconds:.1} s, with codes of {dim} numbers, and wrote {path}"
        ))
    }
}
