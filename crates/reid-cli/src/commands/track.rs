use std::path::PathBuf;

use clap::Args;
use reid::Linking;
use reid::data::{KeptRecording, Reader};
use reid::link::Footage;
use serde_json::json;

use crate::console::{Console, counted};
use crate::detector_args::DetectorArgs;
use crate::failure::{Failure, Result};
use crate::pipeline_args::PipelineArgs;
use crate::tracks::Tracks;

const EXAMPLES: &str = "\
Examples:
  reid track door.mp4 --detector yolox_nano.onnx -o door
  reid track hall.csv -o hall
  reid link door hall -o people

DIR gets a file for each recording, with its boxes, times and clearest crops. One that is already there
is skipped, unless its video, its tracks or the detector have changed.
With a pipeline, the looks are learned too, and `reid link DIR...` goes on with that pipeline.";

/// Read each video once, and keep what `link` needs of it
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Track {
    /// A site file, or videos that start together, each a camera named after its file
    #[arg(required = true, value_name = "TRACKS|VIDEO")]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    detector: DetectorArgs,

    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pipeline: PipelineArgs,
}

impl Track {
    pub(super) fn run(self, console: &Console) -> Result {
        let source = (&self.sources[..], self.pipeline.embeddings.as_deref());
        let Tracks::Site(site) = Tracks::open(source, &Reader::new(), false, console)? else {
            return Err(Failure::Usage("only videos and site files can be tracked".into()));
        };
        let pipeline = self.pipeline.is_chosen().then(|| self.pipeline.single_pipeline(console));
        let (pipeline, tracking) = (pipeline.transpose()?, self.detector.tracking(&site, console)?);
        let recordings = tracking.with_folder(&self.output).run(&site)?;
        drop(site);
        if let Some(pipeline) = pipeline {
            let linking = Linking::learning(pipeline).with_context(console.context());
            linking.link_footage(&Footage::open(&self.output)?)?;
        }
        let boxes = recordings.iter().map(KeptRecording::row_count).sum::<usize>();
        if self.json {
            let result = json!({ "recordings": recordings.len(), "rows": boxes, "warnings": console.warnings() });
            return console.print(format_args!("{result:#}"));
        }
        let [recordings, rows] = [counted(recordings.len(), "recording"), counted(boxes, "row")];
        console.print(format_args!("Kept {recordings} with {rows} in {}", self.output.display()))
    }
}
