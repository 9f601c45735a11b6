//! Models.

use std::path::PathBuf;

use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use reid::data::{FileKind, check_output};
use reid::{CameraId, Route, Samples, Side, TrainingSet, TravelTimes};

use crate::arrays::{Looks, Picture, rows, to_array};
use crate::data::Data;
use crate::recipe::Recipe;
use crate::work::{Progress, run};

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Model(pub(crate) reid::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn train(
        py: Python<'_>,
        data: &Data,
        recipe: Recipe,
        progress: Progress<'_>,
    ) -> PyResult<Self> {
        run(py, progress, |cx| {
            let pipeline = recipe.pipeline(data.has_embeddings(), &cx)?;
            data.warn_of_embeddings(recipe.unit_length, &cx);
            data.visit(
                &cx,
                |crops| pipeline.train(crops),
                |rows, labels| pipeline.train_embeddings(rows, labels),
            )
        })
        .map(Self)
    }

    /// The learner alone, with no calibration.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        samples: PyReadonlyArray2<'_, f32>,
        people: Vec<usize>,
        recipe: Recipe,
    ) -> PyResult<Self> {
        let samples = rows(&samples)?;
        run(py, None, |cx| {
            recipe
                .pipeline(true, &cx)?
                .train_samples(&TrainingSet::new(Samples::new(samples), &people)?)
        })
        .map(Self)
    }

    #[staticmethod]
    fn untrained(py: Python<'_>, recipe: Recipe) -> PyResult<Self> {
        run(py, None, |cx| recipe.pipeline(false, &cx)?.untrained()).map(Self)
    }

    #[staticmethod]
    fn for_embeddings(py: Python<'_>, network: &str, dim: u32) -> PyResult<Self> {
        run(py, None, |_| reid::Model::for_embeddings(network, dim as usize)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, None, |_| reid::Model::load(path)).map(Self)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, contents: &[u8]) -> PyResult<Self> {
        run(py, None, |_| reid::Model::from_bytes(contents, &reid::registry())).map(Self)
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        run(py, None, |_| self.0.to_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, None, |_| {
            check_output(&path, FileKind::Model, None::<&str>).and_then(|()| self.0.save(&path))
        })
    }

    /// The name, the fingerprint, the length of a code, and whether it takes images.
    fn facts(&self) -> (String, String, usize, bool) {
        let model = &self.0;
        (
            model.name().to_owned(),
            model.fingerprint().to_string(),
            model.code_dim(),
            model.extractor().is_some(),
        )
    }

    fn engine(&self) -> Option<String> {
        self.0.engine().map(ToString::to_string)
    }

    fn routes(&self) -> Vec<([&str; 2], f64)> {
        let routes: &[Route] = self.0.travel_times().map_or(&[], TravelTimes::routes);
        routes.iter().map(|route| (route.cameras(), route.likeliest_gap())).collect()
    }

    fn embed<'py>(
        &self,
        py: Python<'py>,
        looks: Looks<'_>,
        cameras: Vec<Option<String>>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let names = cameras.iter().map(Option::as_deref);
        let ids = Vec::from_iter(names.clone().map(|name| name.map(CameraId::named)));
        let (crops, embeddings): (Vec<_>, _) = match &looks {
            Looks::Crops(crops) => {
                (crops.iter().map(Picture::view).collect::<PyResult<_>>()?, None)
            }
            Looks::Embeddings(array) => (Vec::new(), Some(rows(array)?)),
        };
        let codes = run(py, None, |cx| {
            self.0.warn_of_unseen(names, &cx);
            match embeddings {
                Some(rows) => {
                    self.0.encode(&Samples::new(rows).with_cameras(&ids)?, Side::Gallery, &cx)
                }
                None => self.0.embed_with(&crops, &ids, Side::Gallery, &cx),
            }
        });
        to_array(py, codes?)
    }

    fn adapted(&self, py: Python<'_>, data: &Data, progress: Progress<'_>) -> PyResult<Self> {
        run(py, progress, |cx| {
            data.visit(
                &cx,
                |crops| self.0.clone().adapted(crops, &cx),
                |rows, labels| self.0.clone().adapted_to_embeddings(rows, labels, &cx),
            )
        })
        .map(Self)
    }
}
