//! Linking all tracks at once.

use std::path::PathBuf;

use pyo3::prelude::*;
use reid::counts::{SiteLog, TimeZone};
use reid::data::{FileKind, check_output};
use reid::link::{Evidence, Footage, Link, Output, corrections_for};
use reid::report::Report;
use reid::{Event, Labels, Linking};

use crate::data::{Content, Data};
use crate::gallery::Gallery;
use crate::model::Model;
use crate::recipe::Recipe;
use crate::work::{Progress, run};

/// Pairs of tracks, each a camera and a name.
type Pins = Vec<[(String, String); 2]>;

/// Two cameras, and the least and the most seconds between them.
type Travel = Vec<(String, String, f64, f64)>;

/// The result folder and the file, either of which may hold corrections.
type Corrections = (Option<PathBuf>, Option<PathBuf>);

/// A camera, a track, the start and the end.
type Stretch = (String, String, Option<f64>, Option<f64>);

/// Two legs, the probability, the prior and each cue's share.
type Explained = ([usize; 2], f32, f32, Vec<(String, f32)>);

/// A person, a camera, a track, the start and the end.
type Leg = (usize, String, String, Option<f64>, Option<f64>);

#[derive(Debug)]
#[pyclass(frozen, module = "reid._native")]
pub(crate) struct Links {
    links: reid::Links,
    data: Py<Data>,
}

#[pymethods]
impl Links {
    /// `settings` are the caution, whether times count, the pairs that are the same and different, the
    /// stated travel times, whether a folder's last looks are used, and the corrections.
    #[new]
    fn new(
        py: Python<'_>,
        data: Py<Data>,
        model: Option<&Model>,
        recipe: Recipe,
        settings: (f64, bool, Pins, Pins, Travel, bool, Corrections),
        gallery: Option<&Gallery>,
        progress: Progress<'_>,
    ) -> PyResult<Self> {
        let ((caution, uses_time, same, different, travel, resumes, (folder, file)), tracks) =
            (settings, data.get());
        let links = run(py, progress, |cx| {
            let linking = match (model, &tracks.content) {
                (Some(model), _) => Linking::new(model.0.clone()),
                (None, Content::Footage(footage)) if resumes => Linking::resuming(footage)?,
                (None, _) => Linking::learning(recipe.pipeline(tracks.has_embeddings(), &cx)?),
            };
            let linking =
                linking.with_caution(caution).with_context(cx.clone().with_seed(recipe.seed));
            let linking =
                linking.with_corrections(corrections_for(folder.as_deref(), file.as_deref())?);
            let mut linking = if uses_time { linking } else { linking.without_time() };
            for [a, b] in &same {
                linking = linking.with_same((&a.0, &a.1), (&b.0, &b.1));
            }
            for [a, b] in &different {
                linking = linking.with_different((&a.0, &a.1), (&b.0, &b.1));
            }
            for (camera, other, least, most) in &travel {
                linking = linking.with_travel(camera, other, *least..=*most);
            }
            tracks.warn_of_embeddings(true, &cx);
            let settled = |labels: &Labels| {
                if recipe.no_labels {
                    return labels.without_people().0;
                }
                if labels.as_slice().iter().any(|label| label.known_person().is_some()) {
                    cx.emit(&Event::Warning("the people that the data names are kept as certain; no_labels=True ignores them"));
                }
                labels.clone()
            };
            let corrected = |labels: &Labels| {
                let kept = gallery.map_or(Ok(Vec::new()), |own| own.0.corrections_for(labels));
                kept.map(|kept| linking.clone().with_corrections(kept))
            };
            let link_footage = |own: &Footage| corrected(own.crops().labels())?.link_footage(own);
            let mut links = match &tracks.content {
                Content::Site(site) => link_footage(&Footage::read(site, &cx)?),
                Content::Footage(footage) => link_footage(footage),
                Content::Crops(crops) => corrected(crops.labels())?
                    .link(&crops.clone().with_labels(settled(crops.labels()))?),
                Content::Embeddings(own) => {
                    corrected(own.labels())?.link_embeddings(own.rows(), &settled(own.labels()))
                }
            }?;
            gallery.iter().try_for_each(|gallery| links.index(&gallery.0, &cx))?;
            Ok(links)
        })?;
        Ok(Self { links, data })
    }

    fn model(&self) -> Model {
        Model(self.links.model().clone())
    }

    fn people(&self) -> Vec<Option<usize>> {
        self.links.people().to_vec()
    }

    fn group_of(&self, person: usize) -> Option<&str> {
        self.links.group_of(person)
    }

    fn is_returning(&self, person: usize) -> bool {
        self.links.is_returning(person)
    }

    fn name_of(&self, person: usize) -> String {
        self.links.name_of(person)
    }

    /// The people, the tracks, and the tracks that were left to nobody.
    fn counts(&self) -> (usize, usize, usize) {
        (self.links.person_count(), self.links.track_count(), self.links.unassigned_track_count())
    }

    fn count_range(&self) -> (usize, usize) {
        let count = self.links.person_count();
        self.links.count_range().unwrap_or(count..=count).into_inner()
    }

    fn findings(&self) -> Vec<String> {
        self.links.findings().to_vec()
    }

    fn legs(&self) -> Vec<Leg> {
        let legs = self.links.legs().iter();
        legs.map(|leg| {
            (leg.person(), leg.camera().into(), leg.track().into(), leg.start(), leg.end())
        })
        .collect()
    }

    fn links(&self) -> Vec<Explained> {
        self.links.links().iter().map(|link| self.explained(link)).collect()
    }

    fn near_misses(&self) -> Vec<Explained> {
        self.links.near_misses().iter().map(|link| self.explained(link)).collect()
    }

    fn questions(&self) -> Vec<([Stretch; 2], f32)> {
        let stretch = |own: &reid::Stretch| {
            let [start, end] = [own.start(), own.end()].map(|time| time.map(reid::Time::seconds));
            (own.camera().into(), own.track().into(), start, end)
        };
        let questions = self.links.questions().iter();
        questions.map(|(pair, probability)| (pair.each_ref().map(stretch), *probability)).collect()
    }

    fn save(&self, py: Python<'_>, folder: PathBuf, video: bool) -> PyResult<()> {
        let data = self.data.get();
        run(py, None, |cx| {
            let output = Output::new(&folder, data.origin(), true)
                .with_inputs(data.inputs())
                .with_time_zone(self.time_zone()?);
            let output = if video { output.with_videos(&cx) } else { output };
            output.check()?;
            output.write(&self.links)
        })
    }

    fn report(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, None, |_| {
            check_output(&path, FileKind::Report, None::<&str>)?;
            Report::of_links_in(&self.links, self.time_zone()?)?.save(&path)
        })
    }
}

#[pyfunction]
pub(crate) fn erase_person(py: Python<'_>, folder: PathBuf, person: &str) -> PyResult<usize> {
    run(py, None, |cx| reid::link::erase_person(&folder, person, &cx))
}

impl Links {
    pub(crate) fn log(&self) -> reid::Result<SiteLog> {
        let log = SiteLog::of_links(&self.links);
        Ok(self.time_zone()?.into_iter().fold(log, SiteLog::with_time_zone))
    }

    /// That of the data's dates.
    fn time_zone(&self) -> reid::Result<Option<TimeZone>> {
        let data = self.data.get();
        let offset = match &data.content {
            Content::Site(site) => site.utc_offset(),
            Content::Footage(footage) => footage.utc_offset(),
            _ => data.reading.as_ref().and_then(|reading| reading.utc_offset()),
        };
        offset.map(TimeZone::of_offset).transpose()
    }

    fn explained(&self, link: &Link) -> Explained {
        let evidence = self.links.evidence(link);
        let shares = evidence.into_iter().flat_map(Evidence::shares);
        let shares = shares.map(|(cue, share)| (cue.to_owned(), share)).collect();
        (link.legs(), link.confidence(), evidence.map_or(0.0, Evidence::prior), shares)
    }
}
