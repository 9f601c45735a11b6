//! Keeps up with a gallery that others are writing.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reid::track::review::Leg;
use reid::{Filter, Gallery, Item, Location, Result, Span, Visit};

use super::loose::Loose;
use super::moves::Step;
use crate::site::{Identity, Site, hash};
use crate::source::stretch_of;

/// The gallery's counter of the changes that desks have made to it.
pub(super) const CHANGES: &str = "changes";

/// Nothing tells that a linker has written, so each call reads the visits again. Beyond this many,
/// a reading is good for a while.
const FEW_VISITS: usize = 5000;
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Reading {
    site: Arc<Site>,
    /// When that was read, and at which count of changes.
    read: Option<(Instant, Option<i64>)>,
    loose: Loose,
}

impl Reading {
    pub(super) fn new(location: Location) -> Self {
        Self { site: Arc::default(), read: None, loose: Loose::new(location) }
    }

    pub(super) fn last(&self) -> Arc<Site> {
        self.site.clone()
    }

    /// Makes the next call read again, with the items of these people.
    pub(super) fn outdate(&mut self, people: &[String], gallery: &Gallery) -> Result<()> {
        self.read = None;
        self.loose.renew(people, gallery)
    }

    pub(super) fn current(&mut self, gallery: &Gallery) -> Result<Arc<Site>> {
        let changes = gallery.counter(CHANGES)?;
        let is_recent =
            self.read.is_some_and(|(when, then)| then == changes && when.elapsed() < PAUSE);
        if is_recent && self.site.legs.len() > FEW_VISITS {
            return Ok(self.last());
        }
        let (visits, groups) = (gallery.visits(&Filter::new())?, gallery.groups()?);
        let loose = self.loose.besides(&visits, gallery)?;
        let undo = gallery
            .history()?
            .last()
            .and_then(|note| Step::of(note).ok())
            .map(|step| step.description);

        let seen =
            visits.iter().map(|own| hash((own.person(), own.camera(), own.track(), own.span())));
        let seen = seen.chain(loose.iter().map(|own| hash((own.key(), own.person()))));
        let version =
            format!("{:016x}", hash((seen.fold(0, u64::wrapping_add), &groups, &undo, changes)));
        if version != self.site.version {
            let mut site = site_of(&visits, loose, &groups);
            (site.version, site.undo) = (version, undo);
            self.site = Arc::new(site);
        }
        self.read = Some((Instant::now(), changes));
        Ok(self.last())
    }
}

/// Each track of the `loose` items counts as a visit.
fn site_of(visits: &[Visit], loose: &[Item], groups: &BTreeMap<String, String>) -> Site {
    let mut tracks = BTreeMap::<_, Option<Span>>::new();
    for item in loose {
        let place = stretch_of(item);
        let span = tracks
            .entry((
                item.person().unwrap_or_default(),
                place.camera().to_owned(),
                place.track().to_owned(),
            ))
            .or_default();
        *span = span.iter().copied().chain(item.time().map(Span::from)).reduce(Span::with);
    }
    let all = visits.iter().map(|own| (own.person(), own.camera(), own.track(), Some(own.span())));
    let all = all.chain(
        tracks.iter().map(|((person, camera, track), span)| (*person, &**camera, &**track, *span)),
    );
    let (mut labels, mut numbers) = (Vec::new(), HashMap::new());
    let legs = Vec::from_iter(all.map(|(person, camera, track, span)| {
        let number = numbers.entry(person).or_insert_with(|| {
            labels.push(person);
            labels.len() - 1
        });
        Leg::of_visit(*number, camera, track, span)
    }));
    Site::new(legs, |number| {
        let id = labels[number].to_owned();
        Identity {
            name: id.parse::<usize>().is_err().then(|| id.clone()),
            group: groups.get(&id).cloned(),
            id,
        }
    })
}
