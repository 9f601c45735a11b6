//! The arguments of `link`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::detector_args::DetectorArgs;
use crate::pipeline_args::PipelineArgs;
use crate::reader_args::ReaderArgs;
use crate::time::ZoneArgs;

const TRACKS_HELP: &str = "\
One of:
- videos that start together, each a camera named after its file. They need --detector
- with --online, URLs of streams such as rtsp://host/door or hall=rtsp://host/1. They need --detector
- folders from `reid track` or an earlier `link`
- a site file: a row for each recording, with the columns camera and frames (a video or a folder of \
images), and optionally tracks (a tracker's output), fps and start
- a manifest: a row for each crop, with the columns path, camera and track, and if you have it, time";

const EXAMPLES: &str = "\
Examples:
  reid link door.mp4 hall.mp4 --detector yolox_nano.onnx -o people
  reid link site.csv -o people --report people.html
  reid link tuesday.csv --model people/site.model -o tuesday
  reid link site.csv --different door 12 hall 7 -o people
  reid link site.csv --travel door hall 20 45 -o people

DIR gets visits.csv, the input's rows with people in place of tracks, and the model if one was learned.
It also keeps the boxes and clearest crops of each recording, so that a later run reads no video.
Rows of scraps, duplicates and things that never move are nobody's: they get -1, or an empty person.
A link is a lead to check, never proof of identity.";

/// Tell who is who in videos or a tracker's output, and how many came
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
// Here embeddings need no learner: a model may be given, and otherwise there is a default.
#[command(mut_group("descriptor", |_| ArgGroup::new("descriptor")))]
pub(crate) struct Link {
    #[arg(required = true, value_name = "TRACKS|VIDEO", help = TRACKS_HELP)]
    pub(super) tracks: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) detector: DetectorArgs,

    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    pub(super) output: PathBuf,

    /// A file from `reid train` or an earlier `link` [default: the gallery's, or else one is learned
    /// from the tracks]
    #[arg(long)]
    pub(super) model: Option<PathBuf>,

    /// Raise it to 1 or 2 to merge fewer strangers, or lower it to split fewer people
    #[arg(long, value_name = "N", default_value_t = 0.0, allow_negative_numbers = true)]
    pub(super) caution: f64,

    /// Neither learn nor use the travel times between cameras
    #[arg(long)]
    pub(super) no_time: bool,

    /// State the seconds from leaving one camera's view to entering the other's, in either direction,
    /// in place of learning them. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "CAMERA", "LEAST", "MOST"])]
    #[arg(allow_negative_numbers = true, conflicts_with_all = ["no_time", "online"])]
    pub(super) travel: Vec<String>,

    /// Ignore the people that a manifest names, which are otherwise kept as certain
    #[arg(long)]
    pub(super) no_labels: bool,

    /// Pin two tracks as one person. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "TRACK", "CAMERA", "TRACK"])]
    pub(super) same: Vec<String>,

    /// Pin two tracks as different people. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "TRACK", "CAMERA", "TRACK"])]
    pub(super) different: Vec<String>,

    /// A CSV file that says who some tracks are, with the columns camera, track, start, end, person, group.
    /// DIR/corrections.csv is always read
    #[arg(long, value_name = "CSV")]
    pub(super) corrections: Option<PathBuf>,

    /// Link streams live and print JSON lines, or play files as if they were live
    #[arg(long)]
    pub(super) online: bool,

    /// Online, forget people who have not been seen for this long [default: a day]
    #[arg(long, value_name = "SECONDS", requires = "online")]
    pub(super) forget_after: Option<u64>,

    /// Recognize the people of this gallery, and add each person's clear crops and visits to it
    #[arg(long)]
    pub(super) gallery: Option<PathBuf>,

    /// Keep no crops, in DIR or in the gallery. A later run then reads the videos again
    #[arg(long)]
    pub(super) no_crops: bool,

    /// Score against the truth: a CSV of path,person, or a site file with the true tracks
    #[arg(long, value_name = "CSV")]
    pub(super) truth: Option<PathBuf>,

    /// Write each recording again as DIR/CAMERA.mp4, with each person's box and number
    #[arg(long)]
    pub(super) video: bool,

    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,

    /// Write a page with the count, each person's journey, the doubts with their reasons, and the flows
    #[arg(long, value_name = "HTML")]
    pub(super) report: Option<PathBuf>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,

    #[command(flatten)]
    pub(super) zone: ZoneArgs,

    #[command(flatten)]
    pub(super) reader: ReaderArgs,

    #[command(flatten)]
    pub(super) pipeline: PipelineArgs,
}
