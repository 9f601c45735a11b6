use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use reid::data::FileKind;
use reid::{Filter, Gallery, Item, Location, Model};
use serde_json::{Value, json};

use crate::console::{Console, counted, printable};
use crate::failure::{Failure, Result};
use crate::model_info::{model_json, model_text};
use crate::reader_args::ReaderArgs;
use crate::{galleries, preview};

const EXAMPLES: &str = "\
Examples:
  reid info people/
  reid info crops/ --layout '{camera}/{person}/*'
  reid info site.model
  reid info lobby.reid --json
  reid info lobby.reid --check
  reid info lobby.reid --keys";

/// Describe data, a model or a gallery
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Info {
    /// A folder, a manifest, a model file, a gallery file or a postgres:// URL
    #[arg(value_name = "DATA|MODEL|GALLERY")]
    source: PathBuf,

    /// List a gallery's keys, one a line
    #[arg(long)]
    keys: bool,

    /// Read all of a gallery or a model, and name any damage. The exit status is then 1
    #[arg(long, conflicts_with = "keys")]
    check: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reader: ReaderArgs,
}

impl Info {
    pub(super) fn run(self, console: &Console) -> Result {
        let location = Location::from(&self.source);
        let file = location.path().filter(|_| !self.keys).map(|path| (path, FileKind::of(path)));
        match file {
            Some((path, kind)) if path.is_dir() || kind == Some(FileKind::Manifest) => {
                if self.check {
                    return Err(Failure::Usage("--check is for a gallery or a model".into()));
                }
                preview::show(path, &self.reader.reader(), self.json, console)
            }
            Some((path, kind)) if kind != Some(FileKind::Gallery) => match Model::load(path)? {
                // Loading has compared its checksum.
                model if self.check => self.report(model_json("model", &model), &[], console),
                model if self.json => console.print(model_json("model", &model)),
                model => console.print(model_text(&model)),
            },
            _ if self.check => self.check(&galleries::open(&location, console)?, console),
            _ => self.describe(&galleries::open(&location, console)?, console),
        }
    }

    fn check(&self, gallery: &Gallery, console: &Console) -> Result {
        let faults =
            Vec::from_iter(gallery.check(&console.context())?.iter().map(ToString::to_string));
        let mut object = model_json("gallery", gallery.model());
        object["items"] = gallery.len().ok().into();
        self.report(object, &faults, console)
    }

    fn report(&self, mut object: Value, faults: &[String], console: &Console) -> Result {
        object["faults"] = faults.into();
        let printed = match faults {
            _ if self.json => console.print(object),
            [] => console.print("No damage found."),
            _ => faults.iter().try_for_each(|fault| console.print(printable(fault))),
        };
        match faults.len() {
            0 => printed,
            count => {
                Err(Failure::Work(format!("the gallery is damaged: {}", counted(count, "fault"))))
            }
        }
    }

    fn describe(&self, gallery: &Gallery, console: &Console) -> Result {
        let items = gallery.items(&Filter::new())?;
        let people = BTreeSet::from_iter(items.iter().filter_map(Item::person)).len();
        let visits = gallery.visits(&Filter::new())?.len();
        let groups = gallery.groups()?;
        let retention_days = gallery.retention()?.map(|age| age.as_secs_f64() / 86_400.0);
        let mut cameras = BTreeMap::<_, usize>::new();
        for camera in items.iter().filter_map(Item::camera) {
            *cameras.entry(camera).or_default() += 1;
        }
        if self.json {
            let mut object = model_json("gallery", gallery.model());
            object["items"] = items.len().into();
            object["people"] = people.into();
            object["visits"] = visits.into();
            object["cameras"] = json!(cameras);
            object["groups"] = json!(groups);
            object["retention_days"] = retention_days.into();
            if self.keys {
                object["keys"] = items.iter().map(Item::key).collect();
            }
            return console.print(object);
        }
        if self.keys {
            return items.iter().try_for_each(|item| console.print(printable(item.key())));
        }
        console.print(format_args!("Items:       {}\nPeople:      {people} named", items.len()))?;
        if visits > 0 {
            console.print(format_args!("Visits:      {visits}"))?;
        }
        if let Some(days) = retention_days {
            console.print(format_args!("Retention:   {days} days"))?;
        }
        for (person, group) in groups {
            console.print(printable(&format!("Group:       {group} ({person})")))?;
        }
        for (camera, count) in cameras {
            console.print(format_args!("Camera:      {} ({count})", printable(camera)))?;
        }
        console.print(model_text(gallery.model()))
    }
}
