use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use reid::data::{Form, ImageFile, read_npy};
use reid::{
    Batch, Changes, Error, ErrorKind, Filter, Gallery, Item, Location, Matrix, Model, Pipeline,
    Preset,
};

use crate::console::{Console, counted};
use crate::failure::{Failure, Result};
use crate::help::{GALLERY_HELP, IMAGES_HELP};
use crate::reader_args::ReaderArgs;
use crate::{cameras, galleries};

/// The longest side of a crop that is kept.
const CROP_LIMIT: u32 = 512;

/// What a new gallery calls the network if no `--source` does.
const UNNAMED_SOURCE: &str = "embeddings";

const EXAMPLES: &str = "\
Examples:
  reid index lobby.reid crops/
  reid index lobby.reid door/ --model site.model --camera door
  reid index lobby.reid anna/ --person anna --group staff
  reid index lobby.reid crops.csv --embeddings crops.npy --source osnet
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

    /// Your own embeddings, to index in place of the images: row i belongs to image i
    #[arg(long, value_name = "NPY")]
    embeddings: Option<PathBuf>,

    /// The network that made the embeddings. A gallery of another network's refuses them
    #[arg(long, value_name = "NAME", requires = "embeddings")]
    source: Option<String>,

    /// The camera that took these images, unless a manifest names another
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,

    /// The person whom these images show. `reid link --gallery` then names them when they appear
    #[arg(long, value_name = "NAME")]
    person: Option<String>,

    /// Put the people of these images in a group. `staff` are no visitors
    #[arg(long, value_name = "NAME")]
    group: Option<String>,

    /// Keep only the codes. `search --refine`, `migrate` and the pictures of reports need the crops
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
        match &self.embeddings {
            Some(array) => self.add_embeddings(array, console),
            None => self.add_images(console),
        }
    }

    fn add_images(&self, console: &Console) -> Result {
        let (files, reading) = self.reader.reader().list_images(&self.images)?;
        console.describe(&reading);
        let files = Vec::from_iter(
            files
                .into_iter()
                .map(|file| self.person.iter().fold(file, |file, name| file.with_person(name))),
        );
        let people = self.grouped(files.iter().map(ImageFile::person))?;
        for file in files.iter().filter(|_| self.person.is_some()) {
            // One that cannot be read is named later.
            file.load().iter().try_for_each(|image| galleries::check_is_crop(file, image))?;
        }
        let gallery =
            self.open(None, console)?.with_crops(!self.no_crops).with_crop_limit(CROP_LIMIT);
        let (changes, failures) =
            gallery.add_files(&files, self.camera.as_deref(), &console.context())?;
        self.set_groups(&people, &gallery)?;
        failures.iter().for_each(|error| console.warn(error));
        let printed = self.sum_up(&gallery, changes, failures.len(), console);
        match failures.len() {
            0 => printed,
            failed => Err(Failure::Work(format!(
                "{failed} of {} left out",
                counted(files.len(), "image")
            ))),
        }
    }

    fn add_embeddings(&self, array: &Path, console: &Console) -> Result {
        let (items, rows) = self.read_embeddings(array, console)?;
        let people = self.grouped(items.iter().map(Item::person))?;
        let gallery = self.open(Some(rows.ncols()), console)?;
        gallery.model().warn_of_unseen(items.iter().map(Item::camera), &console.context());
        let changes = gallery.add_all(items.into_iter().zip(rows.iter()))?;
        self.set_groups(&people, &gallery)?;
        self.sum_up(&gallery, changes, 0, console)
    }

    /// The people whom `--group` is for.
    fn grouped<'a>(
        &self,
        people: impl Iterator<Item = Option<&'a str>>,
    ) -> Result<BTreeSet<String>> {
        let people = people.filter(|_| self.group.is_some()).map(|own| own.map(str::to_owned));
        let unnamed = "--group needs a person for each image: give --person, or a column `person`";
        people.collect::<Option<_>>().ok_or_else(|| Failure::Usage(unnamed.into()))
    }

    fn set_groups(&self, people: &BTreeSet<String>, gallery: &Gallery) -> Result {
        let mut batch = Batch::new();
        for person in people {
            // All of a person's images may have failed.
            if gallery.count(&Filter::new().with_person(person))? > 0 {
                batch = batch.set_group(person, self.group.as_deref());
            }
        }
        if !people.is_empty() {
            gallery.write(batch)?;
        }
        Ok(())
    }

    /// The keys are the images' paths or, if a manifest has none, `NPY:ROW`.
    fn read_embeddings(&self, array: &Path, console: &Console) -> Result<(Vec<Item>, Matrix)> {
        let reader = self.reader.reader();
        if let [manifest] = &self.images[..]
            && reader.form_of(manifest).is_ok_and(|form| form == Form::Labels)
        {
            let embeddings = reader.open_embeddings(manifest, array)?;
            console.describe(embeddings.reading());
            let items = embeddings.labels().as_slice().iter().enumerate().map(|(row, label)| {
                let key = format!("{}:{}", array.display(), embeddings.array_row(row));
                self.item(&key, [label.known_person(), label.camera(), label.track()], label.time())
            });
            return Ok((items.collect::<Result<_>>()?, embeddings.rows().clone()));
        }
        let ((files, reading), rows) = (reader.list_images(&self.images)?, read_npy(array)?);
        console.describe(&reading);
        if rows.nrows() != files.len() {
            let (rows, files) = (counted(rows.nrows(), "embedding"), counted(files.len(), "image"));
            return Err(Error::input(format!("it holds {rows} for {files}"))
                .at(array.display())
                .into());
        }
        let items = files.iter().map(|file| {
            self.item(file.key(), [file.person(), file.camera(), file.track()], file.time())
        });
        Ok((items.collect::<Result<_>>()?, rows))
    }

    fn item(
        &self,
        key: &str,
        [person, camera, track]: [Option<&str>; 3],
        seconds: Option<f64>,
    ) -> Result<Item> {
        let item =
            self.person.as_deref().or(person).into_iter().fold(Item::new(key), Item::with_person);
        let item = camera.or(self.camera.as_deref()).into_iter().fold(item, Item::with_camera);
        let item = track.into_iter().fold(item, Item::with_track);
        Ok(seconds.map(reid::time_at).transpose()?.into_iter().fold(item, Item::with_time))
    }

    /// `dim` is the length of the embeddings, if those are given.
    fn open(&self, dim: Option<usize>, console: &Console) -> Result<Gallery> {
        let location = Location::from(&self.gallery);
        let gallery = match &self.model {
            Some(path) => Gallery::open_or_create(&location, self.load(path, dim)?)?,
            None => match Gallery::open(&location) {
                Err(error) if error.kind() == ErrorKind::NotFound => self.create(dim, console)?,
                opened => opened?,
            },
        };
        check_input(gallery.model(), dim).map_err(|error| error.at(&location))?;
        self.source.iter().try_for_each(|source| galleries::check_source(&gallery, source))?;
        self.camera.iter().try_for_each(|name| cameras::check_source(name, &gallery, console))?;
        galleries::watched(gallery, console)
    }

    fn load(&self, path: &Path, dim: Option<usize>) -> reid::Result<Model> {
        let model = Model::load(path)?;
        let named = check_input(&model, dim)
            .and_then(|()| self.source.as_deref().into_iter().try_fold(model, Model::for_source));
        named.map_err(|error| error.at(path.display()))
    }

    fn create(&self, dim: Option<usize>, console: &Console) -> Result<Gallery> {
        let (model, with) = match dim {
            Some(dim) => {
                let model =
                    Model::for_embeddings(self.source.as_deref().unwrap_or(UNNAMED_SOURCE), dim)?;
                (model, "the plain Euclidean distance between embeddings")
            }
            None => (
                Pipeline::preset(Preset::Descriptive).untrained()?,
                "the untrained `descriptive` preset",
            ),
        };
        let gallery = Gallery::open_or_create(&self.gallery, model)?;
        console.note(format_args!(
            "Created the gallery with {with}. A model from `reid train`, given as --model, finds \
             people more often."
        ));
        Ok(gallery)
    }

    fn sum_up(
        &self,
        gallery: &Gallery,
        changes: Changes,
        failed: usize,
        console: &Console,
    ) -> Result {
        let (added, replaced) = (changes.added(), changes.replaced());
        let (location, total) = (Location::from(&self.gallery), counted(gallery.len()?, "item"));
        console.print(format_args!(
            "Added {added}, replaced {replaced}, failed {failed}. {location} holds {total}."
        ))
    }
}

fn check_input(model: &Model, dim: Option<usize>) -> reid::Result<()> {
    let wanted = model.metric().input_dim();
    Err(Error::input(match (model.extractor(), dim) {
        (Some(_), Some(_)) => "the model was trained on images, and cannot take embeddings".into(),
        (None, None) => "the model was trained on embeddings, and cannot describe images".into(),
        (None, Some(dim)) if dim != wanted => {
            format!("the model takes embeddings of {wanted} numbers, not {dim}")
        }
        _ => return Ok(()),
    }))
}
