//! What is trained on, evaluated or linked.

use std::path::PathBuf;

use pyo3::prelude::*;
use reid::data::{Embeddings, Form, KeptRecording, Reader, Reading, Site, SiteFile, Video};
use reid::link::{Footage, Origin};
use reid::{Context, Dataset, Error, Event, Label, Labels, Matrix, Result};

use crate::arrays::{Looks, rows};
use crate::error::raised;
use crate::tracking::{Detector, tracking};
use crate::work::{Progress, run};

/// A person, a camera, a track and a time, each if it is known.
pub(crate) type Row = (Option<String>, Option<String>, Option<String>, Option<f64>);

#[derive(Debug)]
pub(crate) enum Content {
    Crops(Dataset),
    Embeddings(Embeddings),
    Site(SiteFile),
    Footage(Footage),
}

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Data {
    pub(crate) content: Content,
    pub(crate) reading: Option<Reading>,
    pub(crate) file: Option<(PathBuf, Reader)>,
    /// The files that its footage was made from.
    inputs: Vec<PathBuf>,
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn open(
        py: Python<'_>,
        path: PathBuf,
        embeddings: Option<PathBuf>,
        layout: Option<String>,
        columns: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let reader = layout.iter().fold(Reader::new(), |reader, own| reader.with_layout(own));
        let reader =
            columns.iter().fold(reader, |reader, (name, own)| reader.with_column(name, own));
        run(py, None, |cx| {
            let (content, reading, mut warnings) = match (embeddings, reader.form_of(&path)?) {
                (Some(array), _) => {
                    let own = reader.open_embeddings(&path, array)?;
                    let reading = own.reading().clone();
                    (Content::Embeddings(own), Some(reading), Vec::new())
                }
                (None, Form::SiteFile) => {
                    let site = SiteFile::list(&path)?;
                    let warnings = site.warnings().to_vec();
                    (Content::Site(site), None, warnings)
                }
                (None, _) => {
                    let dataset = reader.open(&path)?;
                    let reading = dataset.reading().clone();
                    (Content::Crops(dataset), Some(reading), Vec::new())
                }
            };
            warnings.extend(reading.iter().flat_map(Reading::warnings).cloned());
            warnings.iter().for_each(|text| cx.emit(&Event::Warning(text)));
            Ok(Self { content, reading, file: Some((path, reader)), inputs: Vec::new() })
        })
    }

    /// `None` unless all `paths` are videos, or all are tracked folders.
    #[staticmethod]
    fn of_recordings(py: Python<'_>, paths: Vec<PathBuf>) -> PyResult<Option<Self>> {
        run(py, None, |_| {
            let is_tracked =
                |path: &PathBuf| !KeptRecording::in_folder(path).is_ok_and(|own| own.is_empty());
            let content = match () {
                _ if paths.iter().any(is_tracked) => Content::Footage(Footage::open_all(&paths)?),
                _ if paths.iter().all(|path| Video::is_video(path) && !path.is_dir()) => {
                    Content::Site(SiteFile::list_videos(&paths)?)
                }
                _ => return Ok(None),
            };
            Ok(Some(Self { content, reading: None, file: None, inputs: Vec::new() }))
        })
    }

    fn is_tracked(&self) -> bool {
        matches!(self.content, Content::Footage(_))
    }

    /// The footage of a site, or else `None`. With a `folder`, its recordings are kept there.
    fn tracked(
        &self,
        py: Python<'_>,
        detector: Option<&Detector>,
        folder: Option<PathBuf>,
        progress: Progress<'_>,
    ) -> PyResult<Option<Self>> {
        run(py, progress, |cx| {
            let footage = match (&self.content, folder.as_deref()) {
                (Content::Site(site), folder) => {
                    Footage::new(tracking(detector, folder, &cx).run(site)?)?
                }
                (Content::Footage(footage), Some(folder)) => {
                    let mut footage = footage.clone();
                    footage.keep_in(folder).map(|()| footage)?
                }
                _ => return Ok(None),
            };
            Ok(Some(Self {
                content: Content::Footage(footage),
                reading: None,
                file: None,
                inputs: self.inputs(),
            }))
        })
    }

    /// Copies `looks`, since results refer to them after the call.
    #[staticmethod]
    fn of(py: Python<'_>, looks: Looks<'_>, labels: Vec<Row>) -> PyResult<Self> {
        let labels = labels_of(labels);
        let content = match &looks {
            Looks::Embeddings(array) => {
                Content::Embeddings(Embeddings::new(rows(array)?.to_matrix(), labels))
            }
            Looks::Crops(crops) => {
                let images = crops.iter().map(|crop| Ok(crop.view()?.to_image()));
                let dataset = Dataset::from_images(images.collect::<PyResult<_>>()?, labels);
                Content::Crops(dataset.map_err(|error| raised(py, &error))?)
            }
        };
        Ok(Self { content, reading: None, file: None, inputs: Vec::new() })
    }
}

impl Data {
    /// The files of a site, which no result may replace.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        match &self.content {
            Content::Site(site) => site.files().into_iter().map(PathBuf::from).collect(),
            _ => self.inputs.clone(),
        }
    }

    pub(crate) fn has_embeddings(&self) -> bool {
        matches!(self.content, Content::Embeddings(..))
    }

    /// Emits what is odd about embeddings, and returns it.
    pub(crate) fn warn_of_embeddings(&self, are_scaled: bool, cx: &Context) -> Vec<String> {
        let Content::Embeddings(own) = &self.content else { return Vec::new() };
        let warnings = own.warnings(are_scaled);
        warnings.iter().for_each(|text| cx.emit(&Event::Warning(text)));
        warnings
    }

    /// Hands crops to the one, or embeddings to the other.
    pub(crate) fn visit<T>(
        &self,
        cx: &Context,
        crops: impl FnOnce(&Dataset) -> Result<T>,
        embeddings: impl FnOnce(&Matrix, &Labels) -> Result<T>,
    ) -> Result<T> {
        match &self.content {
            Content::Crops(dataset) => crops(dataset),
            Content::Embeddings(own) => embeddings(own.rows(), own.labels()),
            Content::Site(site) => crops(Footage::read(site, cx)?.crops()),
            Content::Footage(footage) => crops(footage.crops()),
        }
    }

    pub(crate) fn origin(&self) -> Origin<'_> {
        match (&self.content, &self.file) {
            (Content::Footage(footage), _) => Origin::Footage(footage),
            (_, Some((path, reader))) if path.is_file() => Origin::Manifest(path, reader),
            _ => Origin::Memory,
        }
    }
}

pub(crate) fn labels_of(rows: Vec<Row>) -> Labels {
    let label = |(person, camera, track, time): Row| {
        let label = person.map_or_else(Label::unnamed, Label::new);
        let label = camera.into_iter().fold(label, Label::with_camera);
        time.into_iter().fold(track.into_iter().fold(label, Label::with_track), Label::with_time)
    };
    rows.into_iter().map(label).collect()
}

#[pyfunction]
pub(crate) fn parse_time(py: Python<'_>, text: &str) -> PyResult<f64> {
    reid::data::parse_time(text)
        .map(|time| time.seconds())
        .map_err(|error: Error| raised(py, &error))
}

#[pyfunction]
pub(crate) fn write_site(
    py: Python<'_>,
    folder: PathBuf,
    people: usize,
    cameras: usize,
    seed: u64,
    progress: Progress<'_>,
) -> PyResult<()> {
    let site = Site::new().with_people(people).with_cameras(cameras).with_seed(seed);
    run(py, progress, |cx| site.write(folder, &cx))
}

/// A picture's bytes as RGB, and its width.
#[pyfunction]
pub(crate) fn read_image(py: Python<'_>, path: PathBuf) -> PyResult<(Vec<u8>, usize)> {
    run(py, None, |_| reid::data::read_image(path))
        .map(|image| (image.rgb().to_vec(), image.width()))
}
