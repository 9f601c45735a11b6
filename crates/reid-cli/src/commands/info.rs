use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use reid::{Filter, Gallery, Geometry, Item, Location, Model};
use serde_json::{Value, json};

use crate::console::{Console, printable};
use crate::failure::Result;
use crate::file_kind::FileKind;
use crate::preview;
use crate::reader_args::ReaderArgs;

const EXAMPLES: &str = "\
Examples:
  reid info people/
  reid info crops/ --layout '{camera}/{person}/*'
  reid info site.model
  reid info lobby.reid --json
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
                preview::show(path, &self.reader.reader(), self.json, console)
            }
            Some((path, kind)) if kind != Some(FileKind::Gallery) => match Model::load(path)? {
                model if self.json => console.print(model_json("model", &model)),
                model => console.print(model_text(&model)),
            },
            _ => self.describe(&Gallery::open(&location)?, console),
        }
    }

    fn describe(&self, gallery: &Gallery, console: &Console) -> Result {
        let items = gallery.items(&Filter::new())?;
        let people = BTreeSet::from_iter(items.iter().filter_map(Item::person)).len();
        let mut cameras = BTreeMap::<_, usize>::new();
        for camera in items.iter().filter_map(Item::camera) {
            *cameras.entry(camera).or_default() += 1;
        }
        if self.json {
            let mut object = model_json("gallery", gallery.model());
            object["items"] = items.len().into();
            object["people"] = people.into();
            object["cameras"] = json!(cameras);
            if self.keys {
                object["keys"] = items.iter().map(Item::key).collect();
            }
            return console.print(object);
        }
        if self.keys {
            return items.iter().try_for_each(|item| console.print(printable(item.key())));
        }
        console.print(format_args!("Items:       {}\nPeople:      {people} named", items.len()))?;
        for (camera, count) in cameras {
            console.print(format_args!("Camera:      {} ({count})", printable(camera)))?;
        }
        console.print(model_text(gallery.model()))
    }
}

fn is_euclidean(model: &Model) -> bool {
    model.metric().geometry() == Geometry::SquaredEuclidean
}

fn input(model: &Model) -> &'static str {
    if model.extractor().is_some() { "images" } else { "embeddings" }
}

fn model_json(kind: &str, model: &Model) -> Value {
    json!({
        "kind": kind,
        "model": model.name(),
        "fingerprint": model.fingerprint().to_string(),
        "input": input(model),
        "descriptor_dim": model.metric().input_dim(),
        "code_dim": model.code_dim(),
        "squared_euclidean": is_euclidean(model),
        "calibrated": model.calibration().is_some(),
    })
}

fn model_text(model: &Model) -> String {
    let distance = if is_euclidean(model) { "squared Euclidean" } else { "the model's own" };
    [
        format!("Model:       {}", printable(model.name())),
        format!("Fingerprint: {}", model.fingerprint()),
        format!("Input:       {}, as {} numbers each", input(model), model.metric().input_dim()),
        format!("Codes:       {} numbers", model.code_dim()),
        format!("Distance:    {distance}"),
        format!("Calibrated:  {}", if model.calibration().is_some() { "yes" } else { "no" }),
    ]
    .join("\n")
}
