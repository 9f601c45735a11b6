//! Online linking.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use reid::link::Answer;
use reid::{BoundingBox, Detection, Error, Result};

use crate::arrays::{Looks, Picture};
use crate::fork::OfProcess;
use crate::gallery::{Gallery, duration};
use crate::model::Model;
use crate::work::run;

/// The camera, track, person, previous person, confidence, start, end, and whether it is final.
type News = (String, u64, usize, usize, Option<f32>, f64, f64, bool);

/// Empty only after a panic.
#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Linker(OfProcess<Mutex<Option<reid::Linker>>>);

#[pymethods]
impl Linker {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Model,
        gallery: Option<&Gallery>,
        caution: f64,
        use_time: bool,
        forget_after: f64,
    ) -> PyResult<Self> {
        run(py, None, |_| {
            let linker = match gallery {
                Some(gallery) => reid::Linker::with_gallery(gallery.0.clone())?,
                None => reid::Linker::new(model.0.clone()),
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
        boxes: Vec<(u64, [f32; 4])>,
    ) -> PyResult<(Vec<usize>, Vec<News>)> {
        let detection = |(track, [left, top, right, bottom]): (u64, [f32; 4])| {
            Detection::new(track, BoundingBox::from_corners(left, top, right, bottom))
        };
        let (frame, detections) = (frame.view()?, Vec::from_iter(boxes.into_iter().map(detection)));
        self.with(py, |linker| {
            Ok((linker.update(camera, seconds, frame, &detections)?, news(linker.answers())))
        })
    }

    fn update_with(
        &self,
        py: Python<'_>,
        camera: &str,
        seconds: f64,
        looks: Looks<'_>,
        tracks: Vec<u64>,
    ) -> PyResult<(Vec<usize>, Vec<News>)> {
        let tracks = tracks.into_iter().zip(looks.appearances()?);
        self.with(py, |linker| {
            Ok((linker.update_with(camera, seconds, tracks)?, news(linker.answers())))
        })
    }

    fn finish(&self, py: Python<'_>) -> PyResult<Vec<News>> {
        self.with(py, |linker| linker.finish().map(news))
    }

    fn remove_person(&self, py: Python<'_>, person: usize) -> PyResult<()> {
        self.with(py, |linker| linker.remove_person(person))
    }

    fn person_count(&self, py: Python<'_>) -> PyResult<usize> {
        self.with(py, |linker| Ok(linker.person_count()))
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

fn news(answers: &[Answer]) -> Vec<News> {
    let news = answers.iter().map(|own| {
        (
            own.camera().to_owned(),
            own.track(),
            own.person(),
            own.previous(),
            own.confidence(),
            own.start(),
            own.end(),
            own.is_final(),
        )
    });
    news.collect()
}
