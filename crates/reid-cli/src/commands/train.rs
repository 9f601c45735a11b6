use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use reid::Model;
use reid::data::{FileKind, check_output};

use crate::console::Console;
use crate::data_args::{Data, DataArgs};
use crate::failure::Result;
use crate::model_info::site_lines;
use crate::pipeline_args::PipelineArgs;

const EXAMPLES: &str = "\
Examples:
  reid train people/ -o site.model
  reid train tracks.csv --network osnet.onnx -o site.model
  reid train people.csv --preset fast -o site.model
  reid train labels.csv --embeddings vectors.npy --learner xqda -o site.model

Where the data names no people, or only some, it learns from the tracks. If the data has a \
fixed split, only its training part is used.";

/// Learn a model from tracks, or from labeled crops
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Train {
    #[command(flatten)]
    data: DataArgs,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

    /// Ignore the people that the data names, and learn from its tracks
    #[arg(long)]
    no_labels: bool,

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
        let mut pipeline = self.pipeline.single_pipeline(console)?.with_context(cx);
        if self.no_labels {
            pipeline = pipeline.without_labels();
        }
        if self.no_calibration {
            pipeline = pipeline.with_calibration_share(0.0);
        }
        let inputs = self.pipeline.files().chain([&self.data.data]);
        check_output(&self.output, FileKind::Model, inputs)?;
        let data = self.data.open(&self.pipeline, console)?;
        let start = Instant::now();
        let model = match &data {
            Data::Images(dataset) => pipeline.train(dataset)?,
            Data::Embeddings(own) => pipeline.train_embeddings(own.rows(), own.labels())?,
        };
        let model =
            self.pipeline.source.as_deref().into_iter().try_fold(model, Model::for_source)?;
        let seconds = start.elapsed().as_secs_f64();
        model.save(&self.output)?;
        let (name, dim, path) = (model.name(), model.code_dim(), self.output.display());
        console.print(format_args!(
            "Trained `{name}` in {seconds:.1} s, with codes of {dim} numbers, and wrote {path}"
        ))?;
        site_lines(&model).iter().try_for_each(|line| console.print(line))
    }
}
