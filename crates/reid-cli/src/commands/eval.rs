use std::path::PathBuf;

use clap::Args;
use reid::data::{FileKind, check_output};
use reid::eval::{Protocol, Reranker};
use reid::report::Report;
use reid::{Comparison, Pipeline};

use crate::console::Console;
use crate::data_args::{Data, DataArgs};
use crate::failure::Result;
use crate::pipeline_args::{PipelineArgs, listed};

const EXAMPLES: &str = "\
Examples:
  reid eval people/ --report eval.html
  reid eval people/ --preset fast,balanced,accurate
  reid eval people.csv --no-labels --use-time --network osnet.onnx
  reid eval VIPeR/ --features dense --pca 80 --learner eiml,kissme --protocol shuffled
  reid eval labels.csv --embeddings vectors.npy --learner xqda --json";

/// Measure a pipeline on people it was not trained on
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Eval {
    #[command(flatten)]
    data: DataArgs,

    /// Ignore the names of the training people, and learn from their tracks
    #[arg(long)]
    no_labels: bool,

    /// Rank by looks and travel times together. Published figures go by looks alone
    #[arg(long)]
    use_time: bool,

    #[arg(long, value_name = "NAME", help = protocol_help())]
    protocol: Option<Protocol>,

    /// Who trains and who tests: a CSV file with the columns trial, person and role
    #[arg(long, value_name = "CSV")]
    splits: Option<PathBuf>,

    /// The number of random splits [default: the protocol's own, mostly 10]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,

    /// The seed of the splits and of training
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Re-rank with the help of the other queries: k-reciprocal or hubness
    #[arg(long, value_name = "NAME")]
    rerank: Option<Reranker>,

    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,

    /// Also write a page with the curves and the best and worst queries
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    #[command(flatten)]
    pipeline: PipelineArgs,
}

impl Eval {
    pub(super) fn run(self, console: &Console) -> Result {
        let mut pipelines = self.pipeline.pipelines(console)?;
        if self.no_labels {
            pipelines = pipelines.into_iter().map(Pipeline::without_labels).collect();
        }
        if let Some(report) = &self.report {
            let inputs = self.splits.iter().chain(self.pipeline.files());
            check_output(report, FileKind::Report, inputs.chain([&self.data.data]))?;
        }
        let splits = self.splits.map(reid::data::read_splits).transpose()?;
        let data = self.data.open(&self.pipeline, console)?;
        let mut comparison = match &data {
            Data::Images(dataset) => Comparison::new(dataset),
            Data::Embeddings(own) => Comparison::of_embeddings(own.rows(), own.labels())?,
        };
        if let Some(protocol) = self.protocol {
            comparison = comparison.with_protocol(protocol);
        }
        if let Some(splits) = splits {
            comparison = comparison.with_splits(splits);
        }
        if let Some(trials) = self.trials {
            comparison = comparison.with_trials(trials);
        }
        if let Some(reranker) = self.rerank {
            comparison = comparison.with_reranker(reranker);
        }
        if self.use_time {
            comparison = comparison.with_time();
        }
        let scores =
            comparison.with_context(console.context().with_seed(self.seed)).run(&pipelines)?;
        if let Some(path) = &self.report {
            let report = match &data {
                Data::Images(dataset) => Report::of_evaluation(&scores, dataset)?,
                Data::Embeddings(own) => Report::of_embeddings(&scores, own.labels())?,
            };
            report.save(path)?;
            console.note(format_args!("Wrote {}", path.display()));
        }
        let read = data.reading();
        let reading = Some((read.layout(), read.tracks(), read.left_out()));
        match self.json {
            true => console.print(scores.to_json(reading, &console.warnings())),
            false => console.print(&scores),
        }
    }
}

fn protocol_help() -> String {
    let names = listed(Protocol::ALL.iter().map(|protocol| protocol.name()));
    format!("How to split: {names} [default: the benchmark's own, or what suits the labels]")
}
