//! Opening folders and manifests.

use std::fmt::Display;
use std::path::Path;

use reid_core::{Error, Label, Labels, Result};

use crate::columns::{self, Columns};
use crate::dataset::{Dataset, Source};
use crate::embeddings::Embeddings;
use crate::image_file::ImageFile;
use crate::junk::is_junk;
use crate::manifest::{self, Manifest, Purpose};
use crate::npy::read_npy;
use crate::reading::Reading;
use crate::table::has_columns;
use crate::{folder, layouts, people};

/// What a path holds, as [`Reader::form_of`] tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// A tree of images, or a benchmark.
    Folder,
    /// A manifest of image files.
    Manifest,
    /// A manifest without paths, whose rows belong to those of an array.
    Labels,
    /// A [`SiteFile`](crate::SiteFile): a list of recordings, each with a camera and a tracker's output.
    SiteFile,
}

/// Reads data whose layout or columns have to be spelled out.
///
/// [`Dataset::open`] uses a reader with no settings, which guesses only on firm evidence.
///
/// ```no_run
/// use reid_data::Reader;
///
/// let tree = Reader::new().with_layout("{camera}/{person}/*").open("crops/")?;
/// let listed = Reader::new().with_column("person", "badge").open("crops.csv")?;
/// println!("{}", listed.reading().layout());
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Reader {
    layout: Option<String>,
    columns: Columns,
}

impl Reader {
    /// A reader with no settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says where the paths below a folder hold the labels, as in `{camera}/{person}/*` or
    /// `{person}_c{camera}*`.
    ///
    /// The labels are `{person}`, `{camera}`, `{track}`, `{time}` and `{split}`. `*` stands for any
    /// part of a name, and `**/` for any folders. A pattern with no `/` is for the file's name, at
    /// any depth. Images that do not fit are left out, with a warning.
    #[must_use]
    pub fn with_layout(mut self, pattern: &str) -> Self {
        self.layout = Some(pattern.to_owned());
        self
    }

    /// Says under which `header` a manifest has `column`: `path`, `person`, `camera`, `track`,
    /// `time`, `mask` or `split`. An empty header turns the column off.
    #[must_use]
    pub fn with_column(mut self, column: &str, header: &str) -> Self {
        self.columns.set(column, header);
        self
    }

    /// Tells a folder, a manifest and a site file apart. Fails on any other file.
    pub fn form_of(&self, path: impl AsRef<Path>) -> Result<Form> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(Form::Folder);
        }
        let wanted = [&columns::all()[..], &["tracks", "frames"]].concat();
        let found = has_columns(path, &wanted, &self.columns)?;
        let has = |column| found.contains(&column);
        // A column of labels may be called `frames` too, but then it comes with a person or a track.
        let lists_videos = has("frames") && !has("person") && !has("track");
        Ok(match (has("path"), has("camera") && (has("tracks") || lists_videos)) {
            (true, _) => Form::Manifest,
            (false, true) => Form::SiteFile,
            (false, false) => Form::Labels,
        })
    }

    /// Opens a folder or a manifest, like [`Dataset::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        let path = path.as_ref();
        self.check_settings(&[path])?;
        let (benchmark, rows, mut reading) = if path.is_dir() {
            layouts::read_folder(path, self.layout.as_deref())?
        } else {
            let Manifest { files, labels, reading, .. } =
                manifest::read(path, &self.columns, Purpose::Dataset)?;
            (None, files.into_iter().zip(labels).collect(), reading)
        };
        let (junk, rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|(_, label)| is_junk(label.person()));
        let junk: Vec<_> = junk.iter().map(|(file, _)| file.key()).collect();
        leave_out_junk(&junk, rows.len(), &mut reading).map_err(|e| e.at(path.display()))?;
        let rows = rows.into_iter().map(|(file, label)| (Source::File(file), label));
        Ok(Dataset::from_rows(rows).read_as(benchmark, reading))
    }

    /// Reads an array and the manifest that has a row for each of its rows. Junk, the person `-1`,
    /// is left out of both.
    pub fn open_embeddings(
        &self,
        manifest: impl AsRef<Path>,
        array: impl AsRef<Path>,
    ) -> Result<Embeddings> {
        let (path, array) = (manifest.as_ref(), array.as_ref());
        let Manifest { labels, lines, mut reading, .. } = self.labels_in(path)?;
        let mut rows = read_npy(array)?;
        if rows.nrows() != labels.len() {
            let (rows, labels, path) = (rows.nrows(), labels.len(), path.display());
            let problem = format!("there are {rows} embeddings for the {labels} rows of {path}");
            return Err(Error::input(problem).at(array.display()));
        }
        let (junk, kept): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|&row| is_junk(labels[row].person()));
        if !junk.is_empty() {
            rows = rows.view().select(&kept);
        }
        let junk: Vec<_> = junk.iter().map(|&row| format!("row {}", lines[row])).collect();
        leave_out_junk(&junk, kept.len(), &mut reading).map_err(|e| e.at(path.display()))?;
        let labels = kept.iter().map(|&row| labels[row].clone()).collect();
        Ok(Embeddings { rows, reading: reading.counting(&labels), labels, array_rows: kept })
    }

    /// Reads the labels of a manifest whose rows belong to the rows of an array of embeddings.
    ///
    /// Its columns are any of `person`, `camera`, `track`, `time` and `split`. Blank rows do not
    /// count, and every other row gives a label, even junk.
    pub fn read_labels(&self, path: impl AsRef<Path>) -> Result<(Labels, Reading)> {
        let Manifest { labels, reading, .. } = self.labels_in(path.as_ref())?;
        let labels = labels.into_iter().collect();
        let reading = reading.counting(&labels);
        Ok((labels, reading))
    }

    /// Lists the images that `inputs` name, in the order given. Each is a file, a folder or a
    /// manifest, which ends in `.csv`, `.tsv` or `.txt`.
    ///
    /// A folder is read with its subfolders, in sorted order, leaving out hidden files and files
    /// that are not images. With a layout, its images get labels too. Any other file is listed
    /// unread, so that a missing or damaged one fails alone, in [`ImageFile::load`].
    pub fn list_images(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(Vec<ImageFile>, Reading)> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        let inputs: Vec<&Path> = inputs.iter().map(AsRef::as_ref).collect();
        self.check_settings(&inputs)?;
        let (mut files, mut whole, mut layouts) = (Vec::new(), Reading::default(), Vec::new());
        let mut labels = Vec::new();
        for input in inputs {
            let (rows, reading) = self.list(input)?;
            labels.extend(rows.iter().map(|(_, label)| label.clone()));
            files.extend(rows.into_iter().map(|(file, label)| file.with_label(label)));
            whole.left_out += reading.left_out;
            whole.warnings.extend(reading.warnings);
            if !layouts.contains(&reading.layout) {
                layouts.push(reading.layout);
            }
        }
        whole.layout = layouts.join("; ");
        Ok((files, whole.counting(&labels.into_iter().collect())))
    }

    /// Writes a manifest's rows and columns to `output`, with `people` in the column `person`: one
    /// for each row that [`open`](Self::open) keeps. Junk stays junk.
    ///
    /// Paths are rewritten to suit the folder of `output`, which must exist. The new manifest has
    /// commas, and needs no settings to be read.
    pub fn write_people(
        &self,
        manifest: impl AsRef<Path>,
        people: &[impl Display],
        output: impl AsRef<Path>,
    ) -> Result<()> {
        self.check_settings(&[manifest.as_ref()])?;
        people::write(manifest.as_ref(), &self.columns, people, output.as_ref())
    }

    fn list(&self, input: &Path) -> Result<(Vec<(ImageFile, Label)>, Reading)> {
        let paths = if !input.is_dir() {
            if folder::has_extension(input, &["csv", "tsv", "txt"]) {
                let Manifest { files, labels, reading, .. } =
                    manifest::read(input, &self.columns, Purpose::Files)?;
                return Ok((files.into_iter().zip(labels).collect(), reading));
            }
            vec![input.to_owned()]
        } else if let Some(pattern) = &self.layout {
            let (_, rows, reading) = layouts::read_folder(input, Some(pattern))?;
            return Ok((rows, reading));
        } else {
            folder::images_below(input)?
        };
        if paths.is_empty() {
            return Err(Error::input("the folder holds no images").at(input.display()));
        }
        let rows = paths.into_iter().map(|path| (ImageFile::new(path), Label::unnamed()));
        Ok((rows.collect(), Reading::of("images without labels")))
    }

    fn labels_in(&self, path: &Path) -> Result<Manifest> {
        self.check_settings(&[path])?;
        manifest::read(path, &self.columns, Purpose::Labels)
    }

    /// A setting that nothing would use is a mistake that the user should hear of.
    fn check_settings(&self, inputs: &[&Path]) -> Result<()> {
        if let Some(name) = self.columns.named().find(|name| !columns::all().contains(name)) {
            return Err(Error::unknown_name("column", name, columns::all()));
        }
        if self.layout.is_some() && inputs.iter().all(|input| input.is_file()) {
            return Err(Error::parameter("layout", "is for a folder; a manifest has columns"));
        }
        if self.columns.named().next().is_some() && inputs.iter().all(|input| input.is_dir()) {
            return Err(Error::parameter("column", "is for a manifest; a folder has a layout"));
        }
        Ok(())
    }
}

fn leave_out_junk(junk: &[impl AsRef<str>], kept: usize, reading: &mut Reading) -> Result<()> {
    if kept == 0 {
        return Err(Error::input(
            "every image is of person -1, the mark for junk; if the people are unknown, leave \
             `person` empty or add the column setting 'person='",
        ));
    }
    reading.leave_out(junk, "of person -1, the mark for junk");
    Ok(())
}

impl Dataset {
    /// Opens a folder or a manifest. No image is read yet.
    ///
    /// - A [`Benchmark`](crate::Benchmark)'s folder as distributed is recognized by its contents.
    /// - Any other folder is a tree of `PERSON/*.jpg` or `PERSON/CAMERA/*.jpg`, in which a third
    ///   level names tracks, or holds files named like `0001_c1s1_000001_00.jpg`. Either may be
    ///   divided into `train/`, `query/` and `gallery/`.
    /// - A file is a CSV manifest with the column `path`, and optionally `person`, `camera`, `track`,
    ///   `time`, `mask` and `split`. Its paths are relative to it.
    ///
    /// A folder's images are in sorted order, and a manifest's in the order of its rows.
    /// [`reading`](Self::reading) tells what was understood and what was left out. Data that could
    /// be meant in two ways is refused; a [`Reader`] settles that.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().open(path)
    }
}
