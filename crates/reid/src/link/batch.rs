//! Links all tracks at once.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use reid_core::{Context, Correction, Cue, Error, Geometry, Labels, Result, Rows};
use reid_data::Dataset;
use reid_track::cues::StatedRoute;
use reid_track::{Corrections, Problem, Solution, TravelTimes, remove_backdrops};

use super::cues::Cues;
use super::links::Links;
use super::looks::{Looks, Origin};
use super::material::Material;
use super::proposing::Corrected;
use super::provenance::{Provenance, TrackName};
use super::teaching::Lesson;
use crate::model::{Model, Site};
use crate::pipeline::{Input, Pipeline, Preset};

const MOST_CAUTION: f64 = 10.0;

/// Links tracks into people, all at once.
///
/// Whether two tracks are one person is a learned prior plus the evidence of each
/// [cue](reid_track::cues), all fitted to the site's own tracks. So there is no threshold to find, and
/// each link has a probability and its reasons. A track that jumps to somebody else is split. Scraps
/// and things that never move are nobody. People that the data names are kept as certain. The order
/// of the rows changes nothing.
///
/// ```
/// use reid::{Linking, Pipeline, Preset, data::Site};
///
/// let tracks = Site::new().with_people(80).with_cameras(2).with_frames(2).unlabeled()?;
/// let links = Linking::learning(Pipeline::preset(Preset::Fast)).link(&tracks)?;
/// assert!(links.person_count() < links.track_count());
/// for leg in links.legs().iter().filter(|leg| leg.person() == 1) {
///     println!("{} at {:?}", leg.camera(), leg.start());
/// }
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Linking {
    origin: Origin,
    cues: Cues,
    routes: Vec<StatedRoute>,
    caution: f64,
    uses_time: bool,
    same: Vec<[TrackName; 2]>,
    different: Vec<[TrackName; 2]>,
    corrections: Vec<Correction>,
    cx: Context,
}

impl Default for Linking {
    /// Learns the default [`Preset`] from the tracks.
    fn default() -> Self {
        Self::learning(Pipeline::preset(Preset::default()))
    }
}

impl Linking {
    /// Links with a model that you have.
    pub fn new(model: Model) -> Self {
        Self::of(Origin::Given(model))
    }

    /// First trains `pipeline` on the tracks that are to be linked. [`Links::model`] is the result.
    pub fn learning(pipeline: Pipeline) -> Self {
        Self::of(Origin::Learned(pipeline))
    }

    pub(super) fn of(origin: Origin) -> Self {
        Self {
            origin,
            cues: Cues::default(),
            routes: vec![],
            caution: 0.0,
            uses_time: true,
            same: vec![],
            different: vec![],
            corrections: vec![],
            cx: Context::new(),
        }
    }

    /// Sets the log odds that a link needs. The default of 0 joins what is more likely than not. A
    /// step up to 1 or 2 merges fewer strangers and splits more people, and a step down does the opposite.
    #[must_use]
    pub fn with_caution(self, caution: f64) -> Self {
        Self { caution, ..self }
    }

    /// Neither learns nor uses travel times. Times still tell what happens within one camera's view.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { uses_time: false, ..self }
    }

    /// States how many `seconds` people take from leaving one camera's view to entering the other's,
    /// in either direction. That takes the place of what would be learned for the two.
    #[must_use]
    pub fn with_travel(mut self, camera: &str, other: &str, seconds: RangeInclusive<f64>) -> Self {
        self.routes.push(StatedRoute::new(camera, other, seconds));
        self
    }

    /// Adds a cue of your own. It is fitted to the tracks, and kept in the [model](Links::model), where
    /// it takes the place of one of the same name.
    #[must_use]
    pub fn with_cue(mut self, cue: impl Cue) -> Self {
        self.cues.added.push(Arc::new(cue));
        self
    }

    /// Leaves out the cue of this name, such as `floor` or `looks`, to see what it adds.
    #[must_use]
    pub fn without_cue(mut self, name: &str) -> Self {
        self.cues.left_out.push(name.to_owned());
        self
    }

    /// Pins two tracks, each a camera and a track's name, as one person. If the tracker jumped within
    /// one, the pin holds for the person whom it shows most.
    #[must_use]
    pub fn with_same(mut self, a: (&str, &str), b: (&str, &str)) -> Self {
        self.same.push([a, b].map(|(camera, track)| (camera.to_owned(), track.to_owned())));
        self
    }

    /// Pins two tracks as different people.
    #[must_use]
    pub fn with_different(mut self, a: (&str, &str), b: (&str, &str)) -> Self {
        self.different.push([a, b].map(|(camera, track)| (camera.to_owned(), track.to_owned())));
        self
    }

    /// Adds an operator's corrections, such as those of [`read_corrections`](reid_data::read_corrections).
    /// They always hold, and change only the people whom they concern. A model that is learned here
    /// learns from them too.
    #[must_use]
    pub fn with_corrections(mut self, corrections: impl IntoIterator<Item = Correction>) -> Self {
        self.corrections.extend(corrections);
        self
    }

    /// Sets the seed, observer and cancellation. A pipeline's own context is not used.
    #[must_use]
    pub fn with_context(self, cx: Context) -> Self {
        Self { cx, ..self }
    }

    /// Links the tracks of `dataset`. An image with no track is a track of its own.
    pub fn link(&self, dataset: &Dataset) -> Result<Links> {
        let input = Input::Images(dataset);
        self.link_material(input, &Material::of_labels(input, &self.cx)?)
    }

    /// Links tracks of embeddings, one row for each label.
    pub fn link_embeddings<'a>(
        &self,
        embeddings: impl Into<Rows<'a>>,
        labels: &'a Labels,
    ) -> Result<Links> {
        let input = Input::embeddings(embeddings.into(), labels)?;
        self.link_material(input, &Material::of_labels(input, &self.cx)?)
    }

    /// Links a site file's tracks. The rows of the result are those of all its recordings, in order.
    #[cfg(feature = "images")]
    pub fn link_footage(&self, footage: &super::footage::Footage) -> Result<Links> {
        let mut links = self.link_material(Input::Images(footage.crops()), &footage.material)?;
        let videos = footage.recordings().iter().map(|own| {
            crate::gallery::video_file(
                own.camera(),
                own.span(),
                own.frames_path(),
                own.stated_fps(),
            )
        });
        links.provenance.videos = videos.collect();
        Ok(links)
    }

    fn link_material(&self, input: Input<'_>, material: &Material) -> Result<Links> {
        if material.tracklets.is_empty() {
            return Err(Error::input("there are no tracks to link"));
        }
        check_tracks(&self.corrections, material)?;
        let (mut model, solution, findings) = self.solve(input, material, None)?;
        let corrected = Corrected::new((input, material), &solution, &self.corrections)?;
        // Only the model is taken from this, as other people would change with it.
        if matches!(self.origin, Origin::Learned(_)) && !self.corrections.is_empty() {
            model = self.solve(input, material, Some(&Lesson::of(&corrected, material)))?.0;
        }
        let provenance = Provenance::of(material, &self.corrections, &self.different);
        Ok(Links { provenance, ..corrected.into_links(model, findings) })
    }

    /// The model, who is who, and the findings.
    fn solve(
        &self,
        input: Input<'_>,
        material: &Material,
        lesson: Option<&Lesson>,
    ) -> Result<(Model, Solution, Vec<String>)> {
        let (cx, timeline, caution) =
            (&self.cx, &material.timeline, checked_caution(self.caution)?);
        let corrections =
            lesson.map_or_else(|| self.pins(material), |own| Ok(own.names(material)))?;
        let stated = TravelTimes::stated(&self.routes, &timeline.cameras, &timeline.tracks)?;
        let saved = self.origin.saved_cues();
        let of_boxes = self.cues.of_boxes(&material.tracklets, saved, cx)?;
        let learn = |cx: &Context| {
            self.origin.looks((input, material), &of_boxes, lesson, self.uses_time, cx)
        };
        let Looks { model, codes, is_by_model } = match material {
            #[cfg(feature = "images")]
            Material { kept: Some(kept), .. } if lesson.is_none() => {
                let settings = format!("{:?}", (cx.seed(), self.uses_time, &self.cues.left_out));
                kept.or_learn((&self.origin, &settings), material, cx, learn)?
            }
            _ => learn(cx)?,
        };
        let mut tracklets = match self.cues.uses("looks") {
            true => material.described(&codes),
            false => material.tracklets.clone(),
        };
        drop(codes);
        if !is_by_model || model.metric().geometry() == Geometry::SquaredEuclidean {
            remove_backdrops(&mut tracklets)?;
        }
        let own_cues = self.cues.of_others(&tracklets, saved, cx)?;
        let kept = Cues::worth_keeping(&of_boxes, &own_cues);
        let cues = [of_boxes, own_cues].concat();
        let findings = cues.iter().flat_map(|cue| cue.findings()).collect();

        let known_times = model.site().travel_times.clone().with_routes_of(&stated);
        let uses_time = self.uses_time && self.cues.uses("travel");
        let problem = Problem::new(&tracklets, cues)
            .with_travel_times(uses_time.then_some(known_times))
            .with_corrections(corrections)
            .with_caution(caution);
        let solution =
            if is_by_model { problem.with_metric(model.metric()) } else { problem }.solve(cx)?;

        let mut site = Site { cues: kept, ..model.site().clone() };
        if matches!(self.origin, Origin::Learned(_)) {
            site.travel_times = solution.travel_times().clone();
        }
        Ok((model.with_site(site), solution, findings))
    }

    fn pins(&self, material: &Material) -> Result<Corrections> {
        let tracks = &material.timeline.tracks;
        let named = tracks.iter().enumerate().filter_map(|(at, track)| Some((at, track.person?)));
        let said =
            named.fold(Corrections::new(), |said, (track, person)| said.with_name(track, person));
        let said = places(&self.same, material)?.into_iter().fold(said, Corrections::with_same);
        let said =
            places(&self.different, material)?.into_iter().fold(said, Corrections::with_different);
        let Some(pair) = said.contradiction(tracks) else { return Ok(said) };
        let [(camera, track), (other_camera, other_track)] = &self.same[pair];
        Err(Error::input(format!(
            "track `{track}` of `{camera}` and track `{other_track}` of `{other_camera}` cannot be \
             one person: that would join tracks that are seen at once, named apart or pinned apart"
        )))
    }
}

pub(super) fn checked_caution(caution: f64) -> Result<f32> {
    if caution.is_nan() || caution.abs() > MOST_CAUTION {
        let problem = format!("must be from -{MOST_CAUTION} to {MOST_CAUTION}, not {caution}");
        return Err(Error::parameter("caution", problem));
    }
    Ok(caution as f32)
}

/// A slip in a track's name should not show only after all the work.
fn check_tracks(corrections: &[Correction], material: &Material) -> Result<()> {
    let tracks = material.names.iter().enumerate().map(|(at, own)| (material.camera(at), &*own.0));
    let tracks = HashSet::<_>::from_iter(tracks);
    for correction in corrections {
        let mut named = correction.stretches().iter().map(|own| (own.camera(), own.track()));
        if let Some((camera, track)) = named.find(|own| !tracks.contains(own)) {
            let error = Error::input(format!("the camera `{camera}` has no track `{track}`"));
            return Err(error.at(correction.origin().unwrap_or("a correction")));
        }
    }
    Ok(())
}

/// The places of pinned tracks.
fn places(pins: &[[TrackName; 2]], material: &Material) -> Result<Vec<[usize; 2]>> {
    let place = |(camera, name): &TrackName| {
        let is_it =
            |&track: &usize| material.names[track].0 == *name && material.camera(track) == camera;
        match Vec::from_iter((0..material.names.len()).filter(is_it))[..] {
            [track] => Ok(track),
            [] => Err(Error::input(format!("the camera `{camera}` has no track `{name}` to pin"))),
            _ => Err(Error::input(format!("the camera `{camera}` has several tracks `{name}`"))),
        }
    };
    pins.iter().map(|[a, b]| Ok([place(a)?, place(b)?])).collect()
}
