use std::path::PathBuf;

use clap::{ArgGroup, Args};
use reid::data::{ImageFile, Reader, read_npy_query};
use reid::{Filter, Gallery, Hit, Identity, Image, Query};
use serde_json::{Value, json};

use crate::console::{Console, printable};
use crate::failure::{Failure, Result};
use crate::help::GALLERY_HELP;
use crate::{cameras, galleries};

/// With --each, this many images are in memory and judged together, or fewer if they fill these bytes.
const BATCH: usize = 1024;
const BATCH_BYTES: usize = 256 << 20;

const EXAMPLES: &str = "\
Examples:
  reid identify lobby.reid track/ --camera door --false-match-rate 0.01
  reid identify lobby.reid crops/ --each --false-match-rate 0.1 --json

It compares clothing and build: a match is a lead to check, never proof of identity.";

/// Say who in a gallery a person is, or that they are unknown
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("query").required(true)))]
pub(crate) struct Identify {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    /// A crop of the person. Several, a folder or a manifest are that one person's track
    #[arg(value_name = "IMAGE", group = "query")]
    images: Vec<PathBuf>,

    /// Your own embeddings, in place of images
    #[arg(long, value_name = "NPY", group = "query")]
    embeddings: Option<PathBuf>,

    /// The network that made the embeddings. A gallery of another network's refuses them
    #[arg(long, value_name = "NAME", conflicts_with = "images")]
    source: Option<String>,

    /// The share of strangers that may be taken for someone in the gallery, such as 0.01
    #[arg(long, value_name = "RATE", value_parser = rate)]
    false_match_rate: f64,

    /// The camera that took these images, unless a manifest names another
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// Take every image as a query of its own, and answer in order
    #[arg(long)]
    each: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// An answer, with the name of what was asked about.
type Answer = (String, Identity);

impl Identify {
    pub(super) fn run(self, console: &Console) -> Result {
        let gallery = galleries::open(&self.gallery, console)?;
        match gallery.model().calibration() {
            Some(calibration) if calibration.is_relative() => {}
            Some(_) => console.warn(
                "the calibration is a fixed distance, which matches too many strangers in other \
                 light; `reid calibrate` renews it",
            ),
            None => {
                let message =
                    "the gallery's model is not calibrated; run `reid calibrate GALLERY TRACKS`";
                return Err(Failure::Work(message.into()));
            }
        }
        self.camera.iter().try_for_each(|name| cameras::check_source(name, &gallery, console))?;
        self.source.iter().try_for_each(|source| galleries::check_source(&gallery, source))?;
        let answers = match &self.embeddings {
            Some(array) => self.of_embeddings(&gallery, array)?,
            None => self.of_images(&gallery, console)?,
        };
        if self.json {
            return console
                .print(json!({ "answers": Value::from_iter(answers.iter().map(answer_json)) }));
        }
        answers.iter().try_for_each(|answer| console.print(printable(&answer_line(answer))))
    }

    fn of_images(&self, gallery: &Gallery, console: &Console) -> Result<Vec<Answer>> {
        let (files, mut answers) = (Reader::new().list_images(&self.images)?.0, Vec::new());
        let per_query = if self.each { 1 } else { files.len().max(1) };
        while answers.len() * per_query < files.len() {
            let files = &files[answers.len()..];
            let images = self.next_images(files)?;
            let asked =
                files.chunks(per_query).zip(images.chunks(per_query)).map(|(files, images)| {
                    (
                        files[0].key().to_owned(),
                        self.seen_by(files[0].camera(), Query::track(images)),
                    )
                });
            answers.extend(self.ask(gallery, asked)?);
        }
        if !self.each && files.iter().any(|file| file.camera() != files[0].camera()) {
            console
                .warn("the images are taken as one track, though their cameras differ; see --each");
        }
        Ok(answers)
    }

    /// The first of `files` that are asked about together.
    fn next_images(&self, files: &[ImageFile]) -> Result<Vec<Image>> {
        let (mut images, mut bytes) = (Vec::new(), 0);
        for file in files {
            let image = file.load()?;
            galleries::check_is_crop(file, &image)?;
            bytes += image.rgb().len();
            images.push(image);
            if self.each && (images.len() == BATCH || bytes >= BATCH_BYTES) {
                break;
            }
        }
        Ok(images)
    }

    fn of_embeddings(&self, gallery: &Gallery, array: &std::path::Path) -> Result<Vec<Answer>> {
        let embeddings = read_npy_query(array)?;
        let rows = Vec::from_iter(embeddings.iter());
        let tracks = rows.chunks(if self.each { 1 } else { rows.len().max(1) }).enumerate();
        let asked = tracks.map(|(row, own)| {
            (
                format!("{}:{row}", array.display()),
                self.seen_by(None, Query::track(own.iter().copied())),
            )
        });
        self.ask(gallery, asked)
    }

    fn seen_by<'a>(&self, camera: Option<&str>, query: Query<'a>) -> Query<'a> {
        camera.or(self.camera.as_deref()).into_iter().fold(query, Query::with_camera)
    }

    fn ask<'a>(
        &self,
        gallery: &Gallery,
        asked: impl Iterator<Item = (String, Query<'a>)>,
    ) -> Result<Vec<Answer>> {
        let (names, queries): (Vec<_>, Vec<_>) = asked.unzip();
        let identities = gallery.identify_all(queries, self.false_match_rate, &Filter::new())?;
        Ok(names.into_iter().zip(identities).collect())
    }
}

fn rate(text: &str) -> std::result::Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|&rate| rate > 0.0 && rate < 1.0);
    rate.ok_or("give a fraction between 0 and 1, such as 0.01 for 1%")
}

fn answer_json((query, identity): &Answer) -> Value {
    json!({
        "query": query,
        "match": identity.hit().map(Hit::key),
        "person": identity.hit().and_then(Hit::person),
        "nearest": identity.nearest().map(Hit::key),
        "distance": identity.nearest().map(Hit::distance),
        "threshold": identity.threshold(),
    })
}

fn answer_line((query, identity): &Answer) -> String {
    let Some(nearest) = identity.nearest() else {
        return format!("{query}: unknown (the gallery is empty)");
    };
    let (key, distance, threshold) = (nearest.key(), nearest.distance(), identity.threshold());
    match (identity.hit(), nearest.person()) {
        (Some(_), Some(person)) => {
            format!("{query}: {person} ({key} at {distance:.4}, within {threshold:.4})")
        }
        (Some(_), None) => format!("{query}: {key} (at {distance:.4}, within {threshold:.4})"),
        (None, _) => {
            format!("{query}: unknown (nearest {key} at {distance:.4}, beyond {threshold:.4})")
        }
    }
}
