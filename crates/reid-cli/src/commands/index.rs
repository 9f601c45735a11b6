use std::path::PathBuf;

use clap::Args;
use reid::{ErrorKind, Gallery, Item, Location, Model, Pipeline, Preset};

use crate::cameras;
use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::help::{GALLERY_HELP, IMAGES_HELP};
use crate::reader_args::ReaderArgs;

const EXAMPLES: &str = "\
Examples:
  reid index lobby.reid crops/
  reid index lobby.reid door/ --model site.model --camera door
  reid index postgres://reid@localhost/lobby crops.csv --model site.model

An image's key is its path as given, and indexing a key again replaces it. Images that cannot be \
read are named and left out, and the exit status is then 1.";

/// Add crops to a gallery, which is created if it is missing
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Index {
    #[arg(help = GALLERY_HELP)]
    gallery: PathBuf,

    #[arg(required = true, help = IMAGES_HELP)]
    images: Vec<PathBuf>,

    /// A file from `reid train`. The gallery keeps a copy [default: the gallery's own, or for a new
    /// one the untrained `descriptive` preset]
    #[arg(long)]
    model: Option<PathBuf>,

    /// The camera that took these images, unless a manifest names another
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// Keep only the codes. `search --refine` and the pictures of reports need the crops
    #[arg(long)]
    no_crops: bool,

    #[command(flatten)]
    reader: ReaderArgs,
}

impl Index {
    pub(super) fn run(self, console: &Console) -> Result {
        if let Some(camera) = &self.camera {
            let checked = Item::new("any key").with_camera(camera).check();
            checked.map_err(|error| Failure::Usage(error.to_string()))?;
        }
        let (files, reading) = self.reader.reader().list_images(&self.images)?;
        console.describe(&reading);
        let location = Location::from(&self.gallery);
        let gallery = self.open(&location, console)?.with_crops(!self.no_crops);
        self.camera.iter().try_for_each(|name| cameras::check_source(name, &gallery, console))?;
        let (changes, failures) =
            gallery.add_files(&files, self.camera.as_deref(), &console.context())?;
        failures.iter().for_each(|error| console.warn(error));

        let (added, replaced, failed) = (changes.added(), changes.replaced(), failures.len());
        let total = counted(gallery.len()?, "item");
        let printed = console.print(format_args!(
            "Added {added}, replaced {replaced}, failed {failed}. {location} holds {total}."
        ));
        match failed {
            0 => printed,
            _ => Err(Failure::Work(format!(
                "{failed} of {} left out",
                counted(files.len(), "image")
            ))),
        }
    }

    fn open(&self, location: &Location, console: &Console) -> Result<Gallery> {
        if let Some(path) = &self.model {
            let model = Model::load(path)?;
            if model.extractor().is_none() {
                let problem = "the model was trained on embeddings, and cannot describe images";
                return Err(reid::Error::input(problem).at(path.display()).into());
            }
            return Ok(Gallery::open_or_create(location, model)?);
        }
        match Gallery::open(location) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let model = Pipeline::preset(Preset::Descriptive).untrained()?;
                let gallery = Gallery::open_or_create(location, model)?;
                console.note(
                    "Created the gallery with the untrained `descriptive` preset. A model from \
                     `reid train`, given as --model, finds people far more often.",
                );
                Ok(gallery)
            }
            opened => Ok(opened?),
        }
    }
}
