use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::FileKind;
use reid::{Location, Model};

use crate::console::{Console, counted, printable};
use crate::data_args::{Data, DataArgs};
use crate::failure::Result;
use crate::galleries;

const EXAMPLES: &str = "\
Examples:
  reid calibrate site.model new-camera.csv
  reid calibrate lobby.reid tuesday.csv

It needs no labels. A camera that the model has not seen gets a mean of its own, and the thresholds \
of `identify` are measured on tracks that one camera sees at the same time. Give tracks that the \
model was not trained on. The fingerprint stays, and a gallery's items of a new camera are encoded \
again from their crops.";

/// Add new cameras to a model, and measure how close strangers come
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("data", |data| data.value_name("TRACKS").help(TRACKS_HELP)))]
pub(crate) struct Calibrate {
    /// A model file, a gallery file or a postgres:// URL, which is changed in place
    #[arg(value_name = "MODEL|GALLERY")]
    target: PathBuf,

    #[command(flatten)]
    tracks: DataArgs,

    /// Your own embeddings, in place of images: row i belongs to row i of the manifest
    #[arg(long, value_name = "NPY")]
    embeddings: Option<PathBuf>,
}

const TRACKS_HELP: &str =
    "A site file, or a CSV manifest with the columns path, camera, track and time";

impl Calibrate {
    pub(super) fn run(self, console: &Console) -> Result {
        let location = Location::from(&self.target);
        match location.path().filter(|path| FileKind::of(path) != Some(FileKind::Gallery)) {
            Some(path) => self.of_model(path, console),
            None => self.of_gallery(&location, console),
        }
    }

    fn of_model(&self, path: &Path, console: &Console) -> Result {
        let (old, cx) = (Model::load(path)?, console.context());
        console.name_engine(&old);
        let data = self.read(console)?;
        let new = match &data {
            Data::Images(tracks) => old.clone().adapted(tracks, &cx)?,
            Data::Embeddings(own) => {
                old.clone().adapted_to_embeddings(own.rows(), own.labels(), &cx)?
            }
        };
        new.save(path)?;
        sum_up([&old, &new], &data, console)
    }

    fn of_gallery(&self, location: &Location, console: &Console) -> Result {
        let (mut gallery, cx) = (galleries::open(location, console)?, console.context());
        let (old, data) = (gallery.model().clone(), self.read(console)?);
        let encoded = match &data {
            Data::Images(tracks) => gallery.adapt(tracks, &cx)?,
            Data::Embeddings(own) => gallery.adapt_to_embeddings(own.rows(), own.labels(), &cx)?,
        };
        sum_up([&old, gallery.model()], &data, console)?;
        console.print(format_args!("Encoded {} again.", counted(encoded, "item")))
    }

    fn read(&self, console: &Console) -> Result<Data> {
        self.tracks.open_with(self.embeddings.as_deref(), true, console)
    }
}

fn sum_up([old, new]: [&Model; 2], data: &Data, console: &Console) -> Result {
    for camera in data.labels().camera_names().into_iter().filter(|name| old.lacks_camera(name)) {
        console.print(format_args!("Added the camera {}.", printable(camera)))?;
    }
    match old.calibration() == new.calibration() {
        true => console.print("The thresholds of `identify` stay as they were."),
        false => console.print("Calibrated the thresholds of `identify`."),
    }
}
