use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use reid::link::{Footage, Output};
use reid::report::Report;
use reid::{Context, ErrorKind, Gallery, Linker, Linking, Links, Location, Model};
use serde_json::json;

use crate::console::{Console, counted, printable};
use crate::failure::{Failure, Result};
use crate::galleries;
use crate::pipeline_args::PipelineArgs;
use crate::reader_args::ReaderArgs;
use crate::tracks::Tracks;
use crate::truth::Truth;

/// The views that a gallery keeps of each person who is linked online.
const VIEWS_PER_PERSON: usize = 24;

const TRACKS_HELP: &str = "\
A CSV file, as one of:
- a site file: a row for each recording, with the columns camera, tracks (a tracker's output in the \
MOTChallenge format) and frames (a video or a folder of images), and optionally fps and start
- a manifest: a row for each crop, with the columns path, camera and track, and if you have it, time";

const EXAMPLES: &str = "\
Examples:
  reid link site.csv -o people --report people.html
  reid link tuesday.csv --model people/site.model -o tuesday
  reid link site.csv --different door 12 hall 7 -o people
  reid link site.csv --travel door hall 20 45 -o people

DIR gets visits.csv, the input's rows with people in place of tracks, and the model if one was learned.
Rows of scraps, duplicates and things that never move are nobody's: they get -1, or an empty person.
A link is a lead to check, never proof of identity.";

/// Two cameras, and the seconds between them.
type Travel<'a> = (&'a str, &'a str, RangeInclusive<f64>);

/// Tell who is who in a tracker's output, and how many came
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
// Here embeddings need no learner: a model may be given, and otherwise there is a default.
#[command(mut_group("descriptor", |_| ArgGroup::new("descriptor")))]
pub(crate) struct Link {
    #[arg(help = TRACKS_HELP)]
    tracks: PathBuf,

    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// A file from `reid train` or an earlier `link` [default: the gallery's, or else one is learned
    /// from the tracks]
    #[arg(long)]
    model: Option<PathBuf>,

    /// Raise it to 1 or 2 to merge fewer strangers, or lower it to split fewer people
    #[arg(long, value_name = "N", default_value_t = 0.0, allow_negative_numbers = true)]
    caution: f64,

    /// Neither learn nor use the travel times between cameras
    #[arg(long)]
    no_time: bool,

    /// State the seconds from leaving one camera's view to entering the other's, in either direction,
    /// in place of learning them. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "CAMERA", "LEAST", "MOST"])]
    #[arg(allow_negative_numbers = true, conflicts_with_all = ["no_time", "online"])]
    travel: Vec<String>,

    /// Ignore the people that a manifest names, which are otherwise kept as certain
    #[arg(long)]
    no_labels: bool,

    /// Pin two tracks as one person. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "TRACK", "CAMERA", "TRACK"])]
    same: Vec<String>,

    /// Pin two tracks as different people. May be repeated
    #[arg(long, num_args = 4, value_names = ["CAMERA", "TRACK", "CAMERA", "TRACK"])]
    different: Vec<String>,

    /// Play the tracks in order of time, and decide on each as if it were live
    #[arg(long, requires = "model", conflicts_with_all = ["same", "different"])]
    online: bool,

    /// Online, forget people who have not been seen for this long [default: a day]
    #[arg(long, value_name = "SECONDS", requires = "online")]
    forget_after: Option<u64>,

    /// Add each person's clear crops and visits to this gallery. Online, go on with its people
    #[arg(long)]
    gallery: Option<PathBuf>,

    /// Score against the truth: a CSV of path,person, or a site file with the true tracks
    #[arg(long, value_name = "CSV")]
    truth: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Write a page with the count, each person's journey, the doubts with their reasons, and the flows
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    reader: ReaderArgs,

    #[command(flatten)]
    pipeline: PipelineArgs,
}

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
        let output =
            Output::new(&self.output, tracks.origin(&self.tracks, &reader), model.is_none());
        let others = [&self.model, &self.truth, &self.gallery].into_iter().flatten();
        let others = others.chain(self.pipeline.files()).chain([&self.tracks]);
        let inputs = Vec::from_iter(others.map(PathBuf::as_path).chain(tracks.images()));
        output.check(self.report.as_deref(), &inputs)?;

        let links = match model {
            Some(model) if self.online => self.replay(model, &tracks, &cx, console)?,
            model => self.link(model, travel, &tracks, &cx, console)?,
        };
        let report =
            self.report.as_ref().map(|path| Report::of_links(&links).map(|page| (page, path)));
        let report = report.transpose()?;
        output.write(&links)?;
        report.iter().try_for_each(|(page, path)| page.save(path))?;
        self.sum_up(&links, truth, console)
    }

    fn stated_travel(&self) -> Result<Vec<Travel<'_>>> {
        let mut routes = Vec::<Travel<'_>>::new();
        for [camera, other, least, most] in self.travel.as_chunks().0 {
            let wrong = |problem: &str| {
                Failure::Usage(format!("--travel {camera} {other} {least} {most}: {problem}"))
            };
            let seconds = |text: &str| {
                let seconds = text.parse().ok().filter(|own| (0.0..f64::INFINITY).contains(own));
                seconds
                    .ok_or_else(|| wrong(&format!("`{text}` is not a number of seconds from 0 up")))
            };
            let (cameras, seconds) =
                ([camera.as_str(), other.as_str()], seconds(least)?..=seconds(most)?);
            if seconds.is_empty() {
                return Err(wrong("give the least seconds first, and then the most"));
            }
            if routes.iter().any(|&(a, b, _)| [a, b] == cameras || [b, a] == cameras) {
                return Err(wrong(
                    "these cameras are given twice; one range holds for both directions",
                ));
            }
            routes.push((camera, other, seconds));
        }
        Ok(routes)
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

    fn link(
        &self,
        model: Option<Model>,
        travel: Vec<Travel<'_>>,
        tracks: &Tracks,
        cx: &Context,
        console: &Console,
    ) -> Result<Links> {
        let linking = match model {
            Some(model) => Linking::new(model),
            None => Linking::learning(self.pipeline.single_pipeline(console)?),
        };
        let mut linking = linking.with_caution(self.caution).with_context(cx.clone());
        if self.no_time {
            linking = linking.without_time();
        }
        for (camera, other, seconds) in travel {
            linking = linking.with_travel(camera, other, seconds);
        }
        for [camera, track, other_camera, other] in self.same.as_chunks().0 {
            linking = linking.with_same((camera, track), (other_camera, other));
        }
        for [camera, track, other_camera, other] in self.different.as_chunks().0 {
            linking = linking.with_different((camera, track), (other_camera, other));
        }
        let mut links = match tracks {
            Tracks::Site(site) => linking.link_footage(&Footage::read(site, cx)?)?,
            Tracks::Crops(dataset) => linking.link(dataset)?,
            Tracks::Embeddings(own, labels) => linking.link_embeddings(own.rows(), labels)?,
        };
        links =
            self.pipeline.source.iter().try_fold(links, |links, name| links.for_source(name))?;
        if let Some(gallery) = self.open_gallery(links.model(), console)? {
            links.index(&gallery, cx)?;
        }
        Ok(links)
    }

    fn replay(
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
            Tracks::Crops(dataset) => linker.replay(dataset, cx)?,
            Tracks::Embeddings(own, labels) => linker.replay_embeddings(own.rows(), labels, cx)?,
        })
    }

    fn open_gallery(&self, model: &Model, console: &Console) -> Result<Option<Gallery>> {
        let Some(location) = self.gallery.as_ref().map(Location::from) else { return Ok(None) };
        galleries::watched(
            Gallery::open_or_create(location, model.clone())?.with_crops(true),
            console,
        )
        .map(Some)
    }

    fn sum_up(&self, links: &Links, truth: Option<Truth>, console: &Console) -> Result {
        let (tracks, people) = (links.track_count(), links.person_count());
        let score = truth.map(|truth| truth.rates(links));
        if self.json {
            let range = links.count_range();
            let mut result = json!({
                "tracks": tracks,
                "people": people,
                "fewest_people": range.as_ref().map(RangeInclusive::start),
                "most_people": range.as_ref().map(RangeInclusive::end),
                "unassigned_tracks": links.unassigned_track_count(),
                "findings": links.findings(),
                "warnings": console.warnings(),
            });
            for (name, rate) in ["idf1", "idp", "idr"].into_iter().zip(score.into_iter().flatten())
            {
                result[name] = rate.into();
            }
            return console.print(format_args!("{result:#}"));
        }
        let verb = if tracks == 1 { "is" } else { "are" };
        let (tracks, noun) =
            (counted(tracks, "track"), if people == 1 { "person" } else { "people" });
        console.print(format_args!(
            "{tracks} {verb} {people} {noun}. Wrote {}",
            self.output.display()
        ))?;
        remarks(links).iter().try_for_each(|line| console.print(line))?;
        let Some([idf1, idp, idr]) = score.map(|rates| rates.map(|rate| 100.0 * rate)) else {
            return Ok(());
        };
        console
            .print(format_args!("Against the truth: IDF1 {idf1:.1}%, IDP {idp:.1}%, IDR {idr:.1}%"))
    }
}

/// What there is to say beside the count, a line each.
fn remarks(links: &Links) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(range) = links.count_range().filter(|range| range.start() < range.end()) {
        lines.push(format!("There may have been {} to {} people.", range.start(), range.end()));
    }
    if links.unassigned_track_count() > 0 {
        let tracks = counted(links.unassigned_track_count(), "track");
        lines.push(format!(
            "Left to nobody: {tracks} (scraps, duplicates or things that never move)."
        ));
    }
    lines.extend(links.findings().iter().map(|finding| format!("Found: {}.", printable(finding))));
    lines
}
