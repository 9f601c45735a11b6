use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use reid::counts::TimeZone;
use reid::data::{FileKind, check_output};
use reid::report::{Report, Strip, Tile};
use reid::two_stage::TwoStage;
use reid::{Filter, Found, Gallery, Item, Query, Record, Time, Visit};
use serde_json::{Value, json};

use crate::console::{Console, counted, printable};
use crate::failure::{Failure, Result};
use crate::help::GALLERY_HELP;
use crate::query_args::{QueryArgs, Sought};
use crate::{cameras, galleries, time};

const EXAMPLES: &str = "\
Examples:
  reid search lobby.reid query.jpg --report hits.html
  reid search lobby.reid screenshot.png --box 310,95,48,130 --clips clips
  reid search lobby.reid track/ --camera door --exclude-camera door --top 20
  reid search lobby.reid query.jpg --camera door --at '2026-03-01 08:14:05'
  reid search lobby.reid --key crops/0042.jpg --group --since '2026-03-01 08:00'
  reid search lobby.reid query.jpg --refine --like crops/0042.jpg --unlike crops/0107.jpg

Lower distances are closer. A refined distance compares only the hits of one search.";

/// Rank a gallery's items by their likeness to a person
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Search {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    zone: time::ZoneArgs,

    /// The number of hits
    #[arg(long, value_name = "K", default_value = "10")]
    top: NonZeroUsize,

    /// The camera that took the query, for a model that knows its cameras
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// When the query was taken. The model's travel times then join the ranking
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["refine", "like", "unlike"])]
    at: Option<Time>,

    /// Search only the items of this camera; may be repeated
    #[arg(long, value_name = "NAME")]
    only_camera: Vec<String>,

    /// Leave out the items of this camera; may be repeated
    #[arg(long, value_name = "NAME")]
    exclude_camera: Vec<String>,

    /// Search only the items of this time or later: seconds, or a date and time, by default in UTC
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_negative_numbers = true)]
    since: Option<Time>,

    /// Search only the items earlier than this
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_negative_numbers = true)]
    before: Option<Time>,

    /// Give one hit for each person, or for each track where there is no person
    #[arg(long)]
    group: bool,

    /// Learn what sets this person apart, and rank the best few hundred anew
    #[arg(long)]
    refine: bool,

    /// A hit that is, or looks like, the person; may be repeated. Implies --refine
    #[arg(long, value_name = "KEY")]
    like: Vec<String>,

    /// A hit that is somebody else; may be repeated. Implies --refine
    #[arg(long, value_name = "KEY")]
    unlike: Vec<String>,

    /// Cut the visits of the nearest person out of the videos, into this folder
    #[arg(long, value_name = "DIR")]
    clips: Option<PathBuf>,

    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,

    /// Also write a page with the pictures of the query and its hits
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,
}

/// The fewest hits that --refine ranks anew.
const REFINED_HITS: usize = 500;

/// An item with its distance from the query.
type Ranked = (Item, f32);

impl Search {
    pub(super) fn run(self, console: &Console) -> Result {
        if let Some(key) = self.like.iter().find(|key| self.unlike.contains(key)) {
            return Err(Failure::Usage(format!("{key:?} is given to both --like and --unlike")));
        }
        if self.since.zip(self.before).is_some_and(|(since, before)| since >= before) {
            return Err(Failure::Usage("--since must be earlier than --before".into()));
        }
        if let Some(report) = &self.report {
            check_output(report, FileKind::Report, self.query.files().chain([&self.gallery]))?;
        }
        let gallery = galleries::open(&self.gallery, console)?;
        self.camera.iter().try_for_each(|name| cameras::check_source(name, &gallery, console))?;
        for name in self.only_camera.iter().chain(&self.exclude_camera) {
            cameras::check_filter(name, &gallery, console)?;
        }
        let sought = self.query.read(&gallery)?;
        let hits = self.find(&gallery, &sought, console)?;
        if self.at.is_some() && !hits.is_empty() && !has_times(&gallery)? {
            console.warn("no item has a time, so looks alone decide");
        }
        if hits.is_empty() {
            console.warn(self.why_nothing(&gallery)?);
        }
        if let Some(path) = &self.report {
            self.page(&gallery, &sought, &hits)?.save(path)?;
            console.note(format_args!("Wrote {}", path.display()));
        }
        let nearest = hits.first().and_then(|(item, _)| item.person());
        let nearest = nearest.map(|person| gallery.person(person)).transpose()?;
        let mut clips = Vec::new();
        if let Some(folder) = &self.clips {
            let visits = nearest.as_ref().map_or(&[][..], Found::visits);
            clips = gallery.write_clips(visits, folder, &console.context())?;
            console.note(format_args!(
                "Wrote {} to {}",
                counted(clips.len(), "clip"),
                folder.display()
            ));
        }
        if self.json {
            let hits: Value = (1..).zip(&hits).map(hit_json).collect();
            return console.print(json!({
                "refined": self.refines(),
                "hits": hits,
                "person": nearest.as_ref().map(Found::person),
                "group": nearest.as_ref().and_then(Found::group),
                "visits": Value::from_iter(nearest.iter().flat_map(Found::visits).map(visit_json)),
                "clips": Value::from_iter(clips.iter().map(|path| path.to_string_lossy())),
            }));
        }
        console.print("rank   distance  key")?;
        let zone = self.zone.or_system();
        (1..).zip(&hits).try_for_each(|hit| console.print(hit_line(hit, &zone)))?;
        let mut visits = nearest.iter().flat_map(|found| visit_lines(found, &zone));
        visits.try_for_each(|line| console.print(printable(&line)))
    }

    fn refines(&self) -> bool {
        self.refine || !self.like.is_empty() || !self.unlike.is_empty()
    }

    fn filter(&self) -> Filter {
        let filter = self.only_camera.iter().fold(Filter::new(), Filter::with_camera);
        let filter = self.exclude_camera.iter().fold(filter, Filter::without_camera);
        let filter = self.query.key.iter().fold(filter, Filter::without_key);
        let filter = self.since.into_iter().fold(filter, Filter::since);
        self.before.into_iter().fold(filter, Filter::before)
    }

    fn find(&self, gallery: &Gallery, sought: &Sought, console: &Console) -> Result<Vec<Ranked>> {
        let kind = if self.group { reid::Search::people } else { reid::Search::items };
        let search = kind(self.top.get()).with_filter(self.filter());
        let hits = match (sought.query(self.camera.as_deref()), &self.query.key) {
            (Some(query), _) if self.refines() => return self.refined(gallery, query, console),
            (Some(query), _) => {
                gallery.search(self.at.into_iter().fold(query, Query::with_time), search)?
            }
            (None, _) if self.at.is_some() => {
                return Err(Failure::Work(
                    "--at needs a crop or an embedding, and the item has none".into(),
                ));
            }
            (None, Some(key)) if !self.refines() => gallery.search_key(key, search)?,
            (None, _) => {
                return Err(Failure::Work("refining needs a crop, and the query has none".into()));
            }
        };
        Ok(hits.iter().map(|hit| (hit.item().clone(), hit.distance())).collect())
    }

    fn why_nothing(&self, gallery: &Gallery) -> Result<&'static str> {
        Ok(match self.since.or(self.before) {
            _ if gallery.is_empty()? => "the gallery is empty",
            Some(_) if !has_times(gallery)? => {
                "no item has a time; index a manifest with the column time"
            }
            Some(_) => "no item is of those times and cameras",
            None if self.query.key.is_some() => "no other item is of those cameras",
            None => "no item is of those cameras",
        })
    }

    fn refined(
        &self,
        gallery: &Gallery,
        query: Query<'_>,
        console: &Console,
    ) -> Result<Vec<Ranked>> {
        let (cx, top) = (console.context(), self.top.get());
        let stage = TwoStage::new().including(self.like.iter().chain(&self.unlike));
        let best = reid::Search::items(top.max(REFINED_HITS)).with_filter(self.filter());
        let mut search = stage.search_with(gallery, query, best, &cx)?;
        self.like.iter().try_for_each(|key| search.like(key))?;
        self.unlike.iter().try_for_each(|key| search.unlike(key))?;
        let (mut hits, mut groups) = (Vec::new(), HashSet::new());
        for result in search.refine(&cx)?.results() {
            let item = gallery.get(result.key())?.map(|kept| kept.item().clone());
            let item = item.filter(|item| !self.group || groups.insert(group_of(item)));
            hits.extend(item.map(|item| (item, result.cost())));
            if hits.len() == top {
                break;
            }
        }
        Ok(hits)
    }

    fn page(&self, gallery: &Gallery, sought: &Sought, hits: &[Ranked]) -> reid::Result<Report> {
        let tiles = hits.iter().map(|(item, distance)| {
            let tile = Tile::new(item.key())
                .with_label(item.person(), item.camera())
                .with_distance(*distance)
                .with_match(self.like.iter().any(|key| key == item.key()));
            match gallery.get(item.key())?.and_then(Record::into_crop) {
                Some(crop) => tile.with_crop(&crop),
                None => Ok(tile),
            }
        });
        let strip = Strip::new(sought.tiles()?, tiles.collect::<reid::Result<Vec<_>>>()?);
        let searched = counted(gallery.count(&self.filter())?, "item");
        let refined = if self.refines() {
            ", then refined for this person"
        } else if self.at.is_some() {
            " and its travel times"
        } else {
            ""
        };
        let note = format!("{searched} ranked by the model {}{refined}.", gallery.model().name());
        Report::of_search(&strip, &note)
    }
}

fn has_times(gallery: &Gallery) -> Result<bool> {
    Ok(gallery.count(&Filter::new().since(Time::MIN))? > 0)
}

/// Equal for the items that `reid::Search::people` counts as one person.
fn group_of(item: &Item) -> [Option<String>; 4] {
    let group = match (item.person(), item.track()) {
        (Some(person), _) => [Some(person), None, None, None],
        (None, Some(track)) => [None, item.camera(), Some(track), None],
        (None, None) => [None, None, None, Some(item.key())],
    };
    group.map(|name| name.map(str::to_owned))
}

fn hit_json((rank, (item, distance)): (usize, &Ranked)) -> Value {
    json!({
        "rank": rank,
        "key": item.key(),
        "distance": distance,
        "person": item.person(),
        "camera": item.camera(),
        "track": item.track(),
        "time": item.time().map(Time::seconds),
    })
}

fn hit_line((rank, (item, distance)): (usize, &Ranked), zone: &TimeZone) -> String {
    let mut line = format!("{rank:>4} {distance:>10.4}  {}", item.key());
    let time = item.time().map(|time| zone.exact(time));
    let known = [item.person(), item.camera(), item.track(), time.as_deref()];
    for (what, name) in ["person", "camera", "track", "time"].into_iter().zip(known) {
        line.extend(name.map(|name| format!("  {what} {name}")));
    }
    printable(&line)
}

fn visit_json(visit: &Visit) -> Value {
    json!({
        "camera": visit.camera(),
        "track": visit.track(),
        "start": visit.start().seconds(),
        "end": visit.end().seconds(),
    })
}

fn visit_lines(found: &Found, zone: &TimeZone) -> Vec<String> {
    if found.visits().is_empty() {
        return Vec::new();
    }
    let group = found.group().map_or(String::new(), |group| format!(" ({group})"));
    let visits = counted(found.visits().len(), "visit");
    let heading = format!("The nearest is person {}{group}, with {visits}:", found.person());
    let lines = found.visits().iter().map(|visit| {
        let [start, end] = [visit.start(), visit.end()].map(|time| zone.exact(time));
        format!("  {start} to {end}  camera {}  track {}", visit.camera(), visit.track())
    });
    [String::new(), heading].into_iter().chain(lines).collect()
}
