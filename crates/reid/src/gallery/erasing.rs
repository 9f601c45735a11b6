//! What erasing a person must reach besides the rows under their name.

use std::collections::{BTreeSet, HashMap};

use reid_core::{ErrorKind, Result, Span};
use reid_gallery::{Edit, Filter, Item, Record, Visit};

use super::Gallery;
use super::numbers::Numbers;

impl Gallery {
    /// Takes the people with these `names` out of the stored model, and returns the edits that
    /// remove the copies of their tracks.
    pub(super) fn prepare_erasure(&self, names: &[&str]) -> Result<Vec<Edit>> {
        let former_names = self.former_names()?;
        let renamed = former_names.iter().filter(|(name, _)| names.contains(&name.as_str()));
        let people =
            BTreeSet::from_iter(renamed.map(|own| own.1.as_str()).chain(names.iter().copied()));
        let (mut items, mut visits) = (Vec::new(), Vec::new());
        for &person in &people {
            let theirs = Filter::new().with_person(person);
            items.extend(self.items(&theirs)?);
            visits.extend(self.visits(&theirs)?);
        }
        let numbers = Numbers::of(&former_names);
        let is_suspect = |other: &str| !people.contains(other) && numbers.get(other).is_some();
        let (mut copies, copied_visits) = self.timed_copies(&items, &visits, is_suspect)?;
        copies.extend(self.untimed_copies(&items, is_suspect)?);
        self.forget_people(&self.readable(items.iter().chain(&copies))?)?;
        let removals = copies.iter().map(|item| Edit::Remove(item.key().to_owned()));
        let removals = removals.chain(copied_visits.into_iter().map(Edit::RemoveVisit));
        Ok(removals.chain(self.notes_to_erase(&items, &visits)?).collect())
    }

    /// Release 0.2 stored a track under a new number each time that it was linked. These are the
    /// items and visits that other numbers have of the same tracks at the same times.
    fn timed_copies(
        &self,
        items: &[Item],
        visits: &[Visit],
        is_suspect: impl Fn(&str) -> bool,
    ) -> Result<(Vec<Item>, Vec<Visit>)> {
        let mut spans = HashMap::<_, Vec<Span>>::new();
        let of_items = items.iter().filter_map(|item| Some((track_of(item)?, item.time()?.into())));
        let of_visits = visits.iter().map(|own| ((own.camera(), own.track()), own.span()));
        of_items
            .chain(of_visits)
            .for_each(|(track, span)| spans.entry(track).or_default().push(span));
        let Some(whole) = spans.values().flatten().copied().reduce(Span::with) else {
            return Ok(Default::default());
        };
        let during = |span: Span| Filter::new().since(span.start()).before(span.end().shifted(1.0));
        let meets = |own: Option<&Vec<Span>>, span| {
            own.is_some_and(|own| own.iter().any(|own| own.overlaps(span)))
        };

        let mut copied_visits = self.visits(&during(whole))?;
        copied_visits.retain(|own| {
            is_suspect(own.person()) && meets(spans.get(&(own.camera(), own.track())), own.span())
        });
        for own in &copied_visits {
            spans.entry((own.camera(), own.track())).or_default().push(own.span());
        }
        let whole = copied_visits.iter().map(Visit::span).fold(whole, Span::with);
        let mut copies = self.items(&during(whole))?;
        copies.retain(|item| {
            let place = track_of(item).zip(item.time());
            item.person().is_some_and(&is_suspect)
                && place.is_some_and(|(track, time)| meets(spans.get(&track), time.into()))
        });
        Ok((copies, copied_visits))
    }

    /// Without a time, only an equal code shows that two items of a track are one picture.
    fn untimed_copies(
        &self,
        items: &[Item],
        is_suspect: impl Fn(&str) -> bool,
    ) -> Result<Vec<Item>> {
        let untimed = || items.iter().filter(|item| item.time().is_none());
        let tracks = BTreeSet::from_iter(untimed().filter_map(track_of));
        if tracks.is_empty() {
            return Ok(Vec::new());
        }
        let mut others = self.items(&Filter::new())?;
        others.retain(|item| {
            item.person().is_some_and(&is_suspect)
                && track_of(item).is_some_and(|track| tracks.contains(&track))
        });
        let own = self.readable(untimed())?;
        let is_copy = |other: &Record| {
            own.iter().any(|own| {
                track_of(own.item()) == track_of(other.item()) && own.code() == other.code()
            })
        };
        Ok(self
            .readable(others.iter())?
            .into_iter()
            .filter(is_copy)
            .map(|own| own.item().clone())
            .collect())
    }

    /// The records of `items`, without crops. A damaged one must not stop an erasure.
    pub(super) fn readable<'a>(
        &self,
        items: impl Iterator<Item = &'a Item>,
    ) -> Result<Vec<Record>> {
        let records = items.filter_map(|item| match self.get(item.key()) {
            Err(error) if error.kind() == ErrorKind::Damaged => None,
            found => found.map(|own| own.map(|own| own.with_crop(None))).transpose(),
        });
        records.collect()
    }
}

/// The camera, which is empty if there is none, and the track.
pub(crate) fn track_of(item: &Item) -> Option<(&str, &str)> {
    Some((item.camera().unwrap_or_default(), item.track()?))
}
