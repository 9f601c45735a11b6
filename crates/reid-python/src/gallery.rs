//! Galleries.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use reid::{Appearance, Batch, BoundingBox, Detector, OnnxDetector, Visit, person_in};
use reid::{Context, Error, Event, Filter, Hit, Item, Query, Result, Search, Time, time_at};

use crate::arrays::Looks;
use crate::data::Row;
use crate::fork::OfProcess;
use crate::model::Model;
use crate::work::{Progress, run};

/// A key and its labels.
type Entry = (String, Row);

/// An entry and its distance.
type Found = (Entry, f32);

/// A person, a camera, a track, the start and the end.
type Stay = (String, String, String, f64, f64);

/// The left, top, width and height of the person in a whole frame, and a detector's file.
type Pointer = (Option<[f32; 4]>, Option<PathBuf>);

#[derive(Debug, FromPyObject)]
pub(crate) struct Wanted {
    only_cameras: Vec<String>,
    exclude_cameras: Vec<String>,
    person: Option<String>,
    since: Option<f64>,
    before: Option<f64>,
}

impl Wanted {
    fn filter(self) -> Result<Filter> {
        let filter = self.only_cameras.into_iter().fold(Filter::new(), Filter::with_camera);
        let filter = self.exclude_cameras.into_iter().fold(filter, Filter::without_camera);
        let filter = self.person.into_iter().fold(filter, Filter::with_person);
        let filter = self.since.map(time_at).transpose()?.into_iter().fold(filter, Filter::since);
        Ok(self.before.map(time_at).transpose()?.into_iter().fold(filter, Filter::before))
    }
}

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Gallery(pub(crate) OfProcess<reid::Gallery>);

#[pymethods]
impl Gallery {
    #[new]
    fn new(
        py: Python<'_>,
        location: Option<PathBuf>,
        model: Option<&Model>,
        keep_crops: bool,
        cap: Option<usize>,
        max_age: Option<f64>,
    ) -> PyResult<Self> {
        run(py, None, |cx| {
            let gallery = match (location, model.map(|model| model.0.clone())) {
                (Some(location), Some(model)) => reid::Gallery::open_or_create(location, model),
                (Some(location), None) => reid::Gallery::open(location),
                (None, Some(model)) => reid::Gallery::in_memory(model),
                (None, None) => Err(Error::input("a gallery in memory needs a model")),
            }?;
            gallery.warnings().iter().for_each(|text| cx.emit(&Event::Warning(text)));
            let gallery =
                cap.into_iter().fold(gallery.with_crops(keep_crops), reid::Gallery::with_cap);
            let age = max_age.map(|seconds| duration("max_age", seconds)).transpose()?;
            Ok(Self(OfProcess::new(age.into_iter().fold(gallery, reid::Gallery::with_max_age))))
        })
    }

    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn count(&self, py: Python<'_>) -> PyResult<usize> {
        self.with(py, None, |gallery| gallery.len())
    }

    fn contains(&self, py: Python<'_>, key: &str) -> PyResult<bool> {
        self.with(py, None, |gallery| Ok(gallery.get(key)?.is_some()))
    }

    fn add(
        &self,
        py: Python<'_>,
        entries: Vec<Entry>,
        looks: Looks<'_>,
        progress: Progress<'_>,
    ) -> PyResult<()> {
        let looks = looks.appearances()?;
        self.with(py, progress, |gallery| {
            let items = entries.into_iter().map(item_of).collect::<Result<Vec<_>>>()?;
            gallery.add_all(items.into_iter().zip(looks)).map(drop)
        })
    }

    /// `moment` is the query's camera and time, and `top` the hits and whether they are people.
    fn search(
        &self,
        py: Python<'_>,
        track: Looks<'_>,
        moment: (Option<String>, Option<f64>),
        top: (usize, bool),
        pointer: Pointer,
        wanted: Wanted,
    ) -> PyResult<Vec<Found>> {
        let track = track.appearances()?;
        self.with(py, None, |gallery| {
            let query = moment.0.into_iter().fold(query_of(track, pointer)?, Query::with_camera);
            let query =
                moment.1.map(time_at).transpose()?.into_iter().fold(query, Query::with_time);
            let search = if top.1 { Search::people(top.0) } else { Search::items(top.0) };
            Ok(gallery
                .search(query, search.with_filter(wanted.filter()?))?
                .iter()
                .map(found)
                .collect())
        })
    }

    /// The nearest item, if it is near enough.
    fn identify(
        &self,
        py: Python<'_>,
        track: Looks<'_>,
        camera: Option<String>,
        false_match_rate: f64,
        wanted: Wanted,
    ) -> PyResult<Option<Found>> {
        let query = camera.into_iter().fold(Query::track(track.appearances()?), Query::with_camera);
        self.with(py, None, |gallery| {
            let answers = gallery.identify_all([query], false_match_rate, &wanted.filter()?)?;
            Ok(answers.first().and_then(|answer| answer.hit()).map(found))
        })
    }

    fn items(&self, py: Python<'_>, wanted: Wanted) -> PyResult<Vec<Entry>> {
        self.with(py, None, |gallery| {
            Ok(gallery.items(&wanted.filter()?)?.iter().map(entry_of).collect())
        })
    }

    fn visits(&self, py: Python<'_>, wanted: Wanted) -> PyResult<Vec<Stay>> {
        self.with(py, None, |gallery| {
            Ok(gallery.visits(&wanted.filter()?)?.iter().map(stay_of).collect())
        })
    }

    fn groups(&self, py: Python<'_>) -> PyResult<BTreeMap<String, String>> {
        self.with(py, None, |gallery| gallery.groups())
    }

    fn set_group(&self, py: Python<'_>, person: &str, group: Option<&str>) -> PyResult<()> {
        self.with(py, None, |gallery| {
            gallery.write(Batch::new().set_group(person, group)).map(drop)
        })
    }

    fn enroll(
        &self,
        py: Python<'_>,
        person: &str,
        group: Option<&str>,
        looks: Looks<'_>,
    ) -> PyResult<()> {
        let looks = looks.appearances()?;
        self.with(py, None, |gallery| gallery.enroll(person, group, looks).map(drop))
    }

    fn retention(&self, py: Python<'_>) -> PyResult<Option<f64>> {
        self.with(py, None, |gallery| Ok(gallery.retention()?.map(|age| age.as_secs_f64())))
    }

    fn set_retention(&self, py: Python<'_>, seconds: Option<f64>) -> PyResult<usize> {
        self.with(py, None, |gallery| {
            let retention = seconds.map(|seconds| duration("retention", seconds)).transpose()?;
            Ok(gallery.set_retention(retention)?.removed())
        })
    }

    fn write_clips(&self, py: Python<'_>, person: &str, folder: PathBuf) -> PyResult<Vec<PathBuf>> {
        run(py, None, |cx| self.0.write_clips(self.0.person(person)?.visits(), folder, &cx))
    }

    fn scrub(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, None, |gallery| gallery.scrub())
    }

    fn remove(&self, py: Python<'_>, key: &str) -> PyResult<bool> {
        self.with(py, None, |gallery| gallery.remove(key))
    }

    fn remove_person(&self, py: Python<'_>, person: &str) -> PyResult<usize> {
        self.with(py, None, |gallery| Ok(gallery.remove_person(person)?.removed()))
    }

    fn merge(&self, py: Python<'_>, person: &str, into: &str) -> PyResult<usize> {
        self.with(py, None, |gallery| Ok(gallery.merge(person, into)?.merged()))
    }

    fn expire(&self, py: Python<'_>, before: f64) -> PyResult<usize> {
        self.with(py, None, |gallery| Ok(gallery.expire(time_at(before)?)?.removed()))
    }
}

impl Gallery {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        progress: Progress<'_>,
        job: impl FnOnce(reid::Gallery) -> Result<T> + Send,
    ) -> PyResult<T> {
        run(py, progress, |cx: Context| job(self.0.clone().with_context(cx)))
    }
}

pub(crate) fn duration(name: &str, seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Error::parameter(name, format!("cannot be {seconds} seconds")))
}

fn query_of(track: Vec<Appearance<'_>>, (region, detector): Pointer) -> Result<Query<'_>> {
    let region =
        region.map(|[left, top, width, height]| BoundingBox::new(left, top, width, height));
    let detector = detector.map(OnnxDetector::open).transpose()?;
    let detector = detector.as_ref().map(|own| own as &dyn Detector);
    let crops = track.into_iter().map(|look| match look {
        Appearance::Crop(picture) => person_in(picture, region, detector).map(Appearance::Crop),
        other => Ok(other),
    });
    Ok(Query::track(crops.collect::<Result<Vec<_>>>()?))
}

fn stay_of(visit: &Visit) -> Stay {
    let [person, camera, track] = [visit.person(), visit.camera(), visit.track()].map(Into::into);
    (person, camera, track, visit.start().seconds(), visit.end().seconds())
}

fn item_of((key, (person, camera, track, time)): Entry) -> Result<Item> {
    let item = person.into_iter().fold(Item::new(key), Item::with_person);
    let item =
        track.into_iter().fold(camera.into_iter().fold(item, Item::with_camera), Item::with_track);
    Ok(time.map(time_at).transpose()?.into_iter().fold(item, Item::with_time))
}

fn entry_of(item: &Item) -> Entry {
    let [person, camera, track] =
        [item.person(), item.camera(), item.track()].map(|own| own.map(str::to_owned));
    (item.key().to_owned(), (person, camera, track, item.time().map(Time::seconds)))
}

fn found(hit: &Hit) -> Found {
    (entry_of(hit.item()), hit.distance())
}
