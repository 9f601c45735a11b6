//! The cameras and zones of one count, and which of them a visit is in.

use std::collections::BTreeSet;

use reid_core::{Error, Result, Span};

use crate::counts::{PlaceKind, median};
use crate::stays::{Presence, bridged};
use crate::visits::{Visit, Visits};
use crate::zone::Zone;

pub(crate) struct Places<'a> {
    /// Sorted, so that no result depends on the order of the visits. A place is an index into it.
    pub(crate) names: Vec<(PlaceKind, &'a str)>,
    /// The median length of the visits to each place that is a camera.
    pub(crate) usual_seconds: Vec<f64>,
    /// In the order of the visits' cameras.
    pub(crate) cameras: Vec<Camera<'a>>,
}

pub(crate) struct Camera<'a> {
    pub(crate) place: usize,
    pub(crate) clock_offset: f64,
    zones: Vec<(&'a Zone, usize)>,
    ignored: Vec<&'a Zone>,
}

impl Camera<'_> {
    pub(crate) fn ignores(&self, feet: [f32; 2]) -> bool {
        self.ignored.iter().any(|zone| zone.contains(feet))
    }

    fn has_zones(&self) -> bool {
        !self.zones.is_empty() || !self.ignored.is_empty()
    }

    /// The runs of a visit's path that are `inside` a place, on the site's clock.
    fn runs(&self, visit: &Visit, inside: impl Fn([f32; 2]) -> bool) -> Vec<Span> {
        let (mut runs, mut run) = (Vec::new(), None::<Span>);
        for &(time, feet) in &visit.path {
            if inside(feet) && !self.ignores(feet) {
                let now = Span::from(time.shifted(-self.clock_offset));
                run = Some(run.map_or(now, |run| run.with(now)));
            } else {
                runs.extend(run.take());
            }
        }
        runs.extend(run);
        runs
    }
}

impl<'a> Places<'a> {
    /// Fails if a camera has zones, and visits without a path.
    pub(crate) fn new(visits: &'a Visits, zones: &'a [Zone]) -> Result<Self> {
        let counted = zones.iter().filter(|zone| !zone.is_ignored());
        let names = visits.cameras().map(|name| (PlaceKind::Camera, name));
        let names = names.chain(counted.map(|zone| (PlaceKind::Zone, zone.name())));
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let place = |kind, name| names.partition_point(|&own| own < (kind, name));
        let cameras = visits.cameras().zip(visits.clock_offsets()).map(|(name, clock_offset)| {
            let own = zones.iter().filter(|zone| zone.camera() == name);
            let (ignored, own): (Vec<_>, Vec<_>) = own.partition(|zone| zone.is_ignored());
            let zones = own.into_iter().map(|zone| (zone, place(PlaceKind::Zone, zone.name())));
            let place = place(PlaceKind::Camera, name);
            Camera { place, clock_offset, zones: zones.collect(), ignored }
        });
        let cameras = Vec::from_iter(cameras);

        let mut lengths = vec![Vec::new(); cameras.len()];
        for visit in visits.all() {
            let camera = &cameras[visit.camera];
            if camera.has_zones() && visit.path.is_empty() {
                let (_, name) = names[camera.place];
                let problem =
                    "has zones, and visits that do not say where in the picture they were";
                return Err(Error::input(format!("the camera {name:?} {problem}")));
            }
            lengths[camera.place].extend(visit.span.map(Span::seconds));
        }
        lengths.iter_mut().for_each(|own| own.sort_unstable_by(f64::total_cmp));
        let usual_seconds = lengths.iter().map(|own| median(own).unwrap_or(0.0)).collect();
        Ok(Self { names, usual_seconds, cameras })
    }

    /// One person's presences in cameras and in zones, each in order of time.
    pub(crate) fn presences(&self, visits: &[Visit]) -> [Vec<Presence>; 2] {
        let (mut in_view, mut in_zones) = (Vec::new(), Vec::new());
        let at = |place| move |span| Presence { span, place };
        for visit in visits {
            let camera = &self.cameras[visit.camera];
            if camera.ignored.is_empty() {
                let span = visit.span.map(|span| span.shifted(-camera.clock_offset));
                in_view.extend(span.map(at(camera.place)));
            } else {
                in_view.extend(camera.runs(visit, |_| true).into_iter().map(at(camera.place)));
            }
            for &(zone, place) in &camera.zones {
                let runs = camera.runs(visit, |feet| zone.contains(feet));
                in_zones.extend(runs.into_iter().map(at(place)));
            }
        }
        [in_view, in_zones].map(bridged)
    }
}
