//! Keeps up with a gallery that others are writing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reid::track::review::Leg;
use reid::{Filter, Gallery, Item, Result, Span, Visit};

use super::moves::Step;
use crate::site::{Identity, Site, hash};
use crate::source::stretch_of;

/// The gallery's counter of the changes that desks have made to it.
pub(super) const CHANGES: &str = "changes";

/// Nothing tells that a linker has written, so each call reads the visits again. Beyond this many,
/// a reading is good for a while. So is one of the items, which takes far longer.
const FEW_ROWS: usize = 5000;
const VISITS_LAST: Duration = Duration::from_secs(2);
const ITEMS_LAST: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(super) struct Reading {
    site: Arc<Site>,
    /// When that was read, and at which count of changes.
    read: Option<(Instant, Option<i64>)>,
    /// The items of people who have no visits, such as those who were only enrolled.
    loose: Vec<Item>,
    /// When all items were read, and how many there were.
    items_read: Option<(Instant, usize)>,
}

impl Reading {
    pub(super) fn last(&self) -> Arc<Site> {
        self.site.clone()
    }

    /// Makes the next call read again, with the items of these people.
    pub(super) fn outdate(&mut self, people: &[String], gallery: &Gallery) -> Result<()> {
        self.read = None;
        self.loose.retain(|item| people.iter().all(|own| Some(own.as_str()) != item.person()));
        for person in HashSet::<_>::from_iter(people) {
            self.loose.extend(gallery.items(&Filter::new().with_person(person))?);
        }
        Ok(())
    }

    pub(super) fn current(&mut self, gallery: &Gallery) -> Result<Arc<Site>> {
        let changes = gallery.counter(CHANGES)?;
        let is_recent =
            self.read.is_some_and(|(when, then)| then == changes && when.elapsed() < VISITS_LAST);
        if is_recent && self.site.legs.len() > FEW_ROWS {
            return Ok(self.last());
        }
        if self
            .items_read
            .is_none_or(|(when, count)| count <= FEW_ROWS || when.elapsed() > ITEMS_LAST)
        {
            self.loose = gallery.items(&Filter::new())?;
            self.items_read = Some((Instant::now(), self.loose.len()));
        }
        let (visits, groups) = (gallery.visits(&Filter::new())?, gallery.groups()?);
        let visitors = HashSet::<_>::from_iter(visits.iter().map(Visit::person));
        self.loose.retain(|item| item.person().is_some_and(|person| !visitors.contains(person)));
        let undo = gallery
            .history()?
            .last()
            .and_then(|note| Step::of(note).ok())
            .map(|step| step.description);

        let seen =
            visits.iter().map(|own| hash((own.person(), own.camera(), own.track(), own.span())));
        let seen = seen.chain(self.loose.iter().map(|own| hash((own.key(), own.person()))));
        let version =
            format!("{:016x}", hash((seen.fold(0, u64::wrapping_add), &groups, &undo, changes)));
        if version != self.site.version {
            let mut site = site_of(&visits, &self.loose, &groups);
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
