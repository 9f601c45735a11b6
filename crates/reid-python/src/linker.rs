//! Live linking.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use reid::{BoundingBox, Detection, Error, Result};

use crate::arrays::{Looks, Picture};
use crate::fork::OfProcess;
use crate::gallery::{Gallery, duration};
use crate::model::Model;
use crate::work::run;

/// The fields of Python's `Answer`, in order.
type Answer = (String, u64, usize, usize, Option<f32>, f64, f64, bool, bool, Option<String>);

/// The answers, and for each merge the retired number and the one that stays.
type News = (Vec<Answer>, Vec<(usize, usize)>);

/// Empty only after a panic.
#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Linker(OfProcess<Mutex<Option<reid::Linker>>>);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        py: Python<'_>,
        model: Option<&Model>,
        gallery: Option<&Gallery>,
        caution: f64,
        use_time: bool,
        forget_after: f64,
    ) -> PyResult<Self> {
        run(py, None, |_| {
            let linker = match (gallery, model) {
                (Some(gallery), _) => reid::Linker::with_gallery(gallery.0.clone())?,
                (None, Some(model)) => reid::Linker::new(model.0.clone()),
                (None, None) => reid::Linker::default(),
            };
            let linker =
                linker.with_caution(caution).with_memory(duration("forget_after", forget_after)?);
            let linker = if use_time { linker } else { linker.without_time() };
            Ok(Self(OfProcess::new(Mutex::new(Some(linker)))))
        })
    }

    fn update(
        &self,
        py: Python<'_>,
        camera: &str,
        seconds: f64,
        frame: Picture<'_>,
        boxes: Vec<(u64, [f32; 4], f32)>,
    ) -> PyResult<(Vec<usize>, News)> {
        let detections = boxes.into_iter().map(|(track, corners, confidence)| {
            detection((track, Some(corners))).with_confidence(confidence)
        });
        let (frame, detections) = (frame.view()?, Vec::from_iter(detections));
        self.with(py, |own| Ok((own.update(camera, seconds, frame, &detections)?, news(own))))
    }

    fn update_with(
        &self,
        py: Python<'_>,
        camera: &str,
        seconds: f64,
        looks: Looks<'_>,
        tracks: Vec<(u64, Option<[f32; 4]>)>,
    ) -> PyResult<(Vec<usize>, News)> {
        let detections = tracks.into_iter().map(detection).zip(looks.appearances()?);
        self.with(py, |own| Ok((own.update_detections(camera, seconds, detections)?, news(own))))
    }

    fn finish(&self, py: Python<'_>) -> PyResult<News> {
        self.with(py, |own| own.finish().map(drop).map(|()| news(own)))
    }

    fn name_person(&self, py: Python<'_>, person: usize, name: &str) -> PyResult<News> {
        self.with(py, |own| own.name_person(person, name).map(|()| news(own)))
    }

    fn name_of(&self, py: Python<'_>, person: usize) -> PyResult<Option<String>> {
        self.with(py, |own| Ok(own.name_of(person).map(str::to_owned)))
    }

    fn merge(&self, py: Python<'_>, person: usize, other: usize) -> PyResult<News> {
        self.with(py, |own| own.merge(person, other).map(|()| news(own)))
    }

    fn correct(&self, py: Python<'_>, path: PathBuf) -> PyResult<News> {
        self.with(py, |own| own.correct(&reid::data::read_corrections(path)?).map(|()| news(own)))
    }

    fn remove_person(&self, py: Python<'_>, person: usize) -> PyResult<()> {
        self.with(py, |own| own.remove_person(person))
    }

    fn person_count(&self, py: Python<'_>) -> PyResult<usize> {
        self.with(py, |own| Ok(own.person_count()))
    }

    fn model(&self, py: Python<'_>) -> PyResult<Model> {
        self.with(py, |own| Ok(Model(own.model().clone())))
    }
}

impl Linker {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut reid::Linker) -> Result<T> + Send,
    ) -> PyResult<T> {
        run(py, None, |cx| {
            let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let linker = slot.take().ok_or_else(|| Error::input("this linker has crashed"))?;
            let mut linker = linker.with_context(cx);
            let result = job(&mut linker);
            *slot = Some(linker);
            result
        })
    }
}

fn detection((track, corners): (u64, Option<[f32; 4]>)) -> Detection {
    corners.map_or(Detection::without_box(track), |[left, top, right, bottom]| {
        Detection::new(track, BoundingBox::from_corners(left, top, right, bottom))
    })
}

fn news(linker: &reid::Linker) -> News {
    let answers = linker.answers().iter().map(|own| {
        (
            own.camera().to_owned(),
            own.track(),
            own.person(),
            own.previous(),
            own.confidence(),
            own.start(),
            own.end(),
            own.is_final(),
            own.is_nobody(),
            own.name().map(str::to_owned),
        )
    });
    (answers.collect(), linker.merges().iter().map(|own| (own.retired(), own.person())).collect())
}
