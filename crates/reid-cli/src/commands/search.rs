use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use reid::data::ImageFile;
use reid::report::{Report, Strip, Tile};
use reid::two_stage::TwoStage;
use reid::{Filter, Gallery, Image, Item, Query, Record};
use serde_json::{Value, json};

use crate::cameras;
use crate::console::{Console, counted, printable};
use crate::failure::{Failure, Result};
use crate::file_kind::FileKind;
use crate::help::GALLERY_HELP;
use crate::output::check_output;

const EXAMPLES: &str = "\
Examples:
  reid search lobby.reid query.jpg --report hits.html
  reid search lobby.reid track/ --camera door --exclude-camera door --top 20
  reid search lobby.reid query.jpg --refine --like crops/0042.jpg --unlike crops/0107.jpg

Lower distances are closer. A refined distance compares only the hits of one search.";

/// Rank a gallery's items by their likeness to a person
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Search {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// A crop of the person. Several, or a folder of them, are that one person's track
    #[arg(value_name = "IMAGE", required = true)]
    images: Vec<PathBuf>,

    /// The number of hits
    #[arg(long, value_name = "K", default_value = "10")]
    top: NonZeroUsize,

    /// The camera that took the query, for models with a metric for each pair of cameras
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// Search only the items of this camera; may be repeated
    #[arg(long, value_name = "NAME")]
    only_camera: Vec<String>,

    /// Leave out the items of this camera; may be repeated
    #[arg(long, value_name = "NAME")]
    exclude_camera: Vec<String>,

    /// Learn what sets this person apart, and rank the best few hundred anew
    #[arg(long)]
    refine: bool,

    /// A hit that is, or looks like, the person; may be repeated. Implies --refine
    #[arg(long, value_name = "KEY")]
    like: Vec<String>,

    /// A hit that is somebody else; may be repeated. Implies --refine
    #[arg(long, value_name = "KEY")]
    unlike: Vec<String>,

    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,

    /// Also write a page with the pictures of the query and its hits
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,
}

/// An item with its distance from the query.
type Found = (Item, f32);

impl Search {
    pub(super) fn run(self, console: &Console) -> Result {
        if let Some(key) = self.like.iter().find(|key| self.unlike.contains(key)) {
            return Err(Failure::Usage(format!("{key:?} is given to both --like and --unlike")));
        }
        if let Some(report) = &self.report {
            check_output(report, FileKind::Report, self.images.iter().chain([&self.gallery]))?;
        }
        let gallery = Gallery::open(&self.gallery)?;
        self.camera.iter().try_for_each(|name| cameras::check_source(name, &gallery, console))?;
        for name in self.only_camera.iter().chain(&self.exclude_camera) {
            cameras::check_filter(name, &gallery, console)?;
        }
        let files = reid::data::list_images(&self.images)?;
        let frames = files.iter().map(ImageFile::load).collect::<reid::Result<Vec<_>>>()?;
        let mut query = Query::track(&frames);
        if let Some(camera) = self.camera.as_deref().or_else(|| files.first()?.camera()) {
            query = query.with_camera(camera);
        }
        let hits = if self.refines() {
            self.refined(&gallery, query, console)?
        } else {
            let hits = gallery.search(query, self.search())?;
            hits.iter().map(|hit| (hit.item().clone(), hit.distance())).collect()
        };
        if hits.is_empty() {
            let is_empty = gallery.is_empty()?;
            console.warn(if is_empty {
                "the gallery is empty"
            } else {
                "no item is of those cameras"
            });
        }
        if let Some(path) = &self.report {
            self.page(&gallery, files.iter().zip(&frames), &hits)?.save(path)?;
            console.note(format_args!("Wrote {}", path.display()));
        }
        if self.json {
            let hits: Value = (1..).zip(&hits).map(hit_json).collect();
            return console.print(json!({ "refined": self.refines(), "hits": hits }));
        }
        console.print("rank   distance  key")?;
        (1..).zip(&hits).try_for_each(|hit| console.print(hit_line(hit)))
    }

    fn refines(&self) -> bool {
        self.refine || !self.like.is_empty() || !self.unlike.is_empty()
    }

    fn filter(&self) -> Filter {
        let filter = self.only_camera.iter().fold(Filter::new(), Filter::with_camera);
        self.exclude_camera.iter().fold(filter, Filter::without_camera)
    }

    fn search(&self) -> reid::Search {
        reid::Search::items(self.top.get()).with_filter(self.filter())
    }

    fn refined(
        &self,
        gallery: &Gallery,
        query: Query<'_>,
        console: &Console,
    ) -> Result<Vec<Found>> {
        let (cx, top) = (console.context(), self.top.get());
        let marked: Vec<_> = self.like.iter().chain(&self.unlike).map(String::as_str).collect();
        let mut search =
            TwoStage::new().search_gallery(gallery, query, top, &self.filter(), &marked, &cx)?;
        self.like.iter().try_for_each(|key| search.like(key))?;
        self.unlike.iter().try_for_each(|key| search.unlike(key))?;
        let mut hits = Vec::new();
        for result in search.refine(&cx)?.results().iter().take(top) {
            hits.extend(
                gallery.get(result.key())?.map(|kept| (kept.item().clone(), result.cost())),
            );
        }
        Ok(hits)
    }

    fn page<'a>(
        &self,
        gallery: &Gallery,
        frames: impl Iterator<Item = (&'a ImageFile, &'a Image)>,
        hits: &[Found],
    ) -> reid::Result<Report> {
        let query = frames.map(|(file, frame)| Tile::new(file.key()).with_crop(frame));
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
        let strip = Strip::new(
            query.collect::<reid::Result<Vec<_>>>()?,
            tiles.collect::<reid::Result<Vec<_>>>()?,
        );
        let searched = counted(gallery.count(&self.filter())?, "item");
        let refined = if self.refines() { ", then refined for this person" } else { "" };
        let note = format!("{searched} ranked by the model {}{refined}.", gallery.model().name());
        Report::of_search(&strip, &note)
    }
}

fn hit_json((rank, (item, distance)): (usize, &Found)) -> Value {
    json!({
        "rank": rank,
        "key": item.key(),
        "distance": distance,
        "person": item.person(),
        "camera": item.camera(),
    })
}

fn hit_line((rank, (item, distance)): (usize, &Found)) -> String {
    let mut line = format!("{rank:>4} {distance:>10.4}  {}", item.key());
    for (what, name) in [("person", item.person()), ("camera", item.camera())] {
        line.extend(name.map(|name| format!("  {what} {name}")));
    }
    printable(&line)
}
