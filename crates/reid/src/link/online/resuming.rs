//! Takes a linker's people up from a gallery.

use std::collections::{BTreeSet, HashMap};

use reid_core::{Correction, Result, Stretch};
use reid_gallery::{Filter, Record, Visit};
use reid_track::live::Ledger;

use super::linker::Linker;
use crate::gallery::Gallery;
use crate::link::keeping::{last_number, number_named};
use crate::pipeline::Pipeline;

impl Linker {
    /// A linker that keeps its people in `gallery`, with the gallery's model, and goes on with those
    /// who are there. After a kill, only the tracks that had no final answer are lost.
    ///
    /// Each final answer writes a [`Visit`] and a few views, under the person's name or number, and
    /// each merge is made there too. Give the gallery a [cap](Gallery::with_cap) on views, which leaves
    /// the visits alone. Whoever is named, merged or erased there is so here, when they are next seen.
    /// Its [corrections](Gallery::corrections) hold, also for footage that is played again. One linker writes
    /// to a gallery at a time.
    ///
    /// To start with nothing, make the gallery with the [`model`](Self::model) of a linker that has yet
    /// to [learn](Self::learning). It then keeps descriptors, from which each run learns anew.
    pub fn with_gallery(gallery: Gallery) -> Result<Self> {
        let model = gallery.model();
        let mut linker = match model.name() == Pipeline::UNTRAINED {
            true => Self::new(model.clone()).with_teaching(Pipeline::for_descriptors_of(model)),
            false => Self::new(model.clone()),
        };
        let mut visits = gallery.visits(&Filter::new())?;
        visits.retain(|visit| !visit.camera().is_empty());
        visits.sort_by_key(Visit::end);
        for camera in BTreeSet::from_iter(visits.iter().map(Visit::camera)) {
            let offsets = linker.keeper.stored_clock(&gallery, camera)?;
            linker.live.set_clock_offsets(camera, offsets)?;
        }
        let (numbers, last) = numbers(&gallery, &visits)?;
        linker.live = linker.live.with_last_number(last);
        linker.correct(&timed_corrections(&gallery)?)?;
        linker.keeper.corrected.clear();

        let records = gallery.records(&Filter::new())?;
        for (visit, codes) in visits.iter().zip(codes_of(&visits, &records)) {
            let track = (visit.camera(), linker.keeper.tracks.number(visit.track()));
            linker.live.remember(numbers[visit.person()], track, visit.span(), &codes)?;
            linker.keeper.stored_until.insert(visit.camera().to_owned(), visit.end());
        }
        for (&name, &person) in numbers.iter().filter(|own| number_named(own.0).is_none()) {
            linker.keeper.labels.insert(person, name.to_owned());
            linker.live.name_person(person, name, &mut ())?;
        }
        let is_numbered = last == last_number(&gallery)?;
        linker.keeper.gallery = Some(gallery);
        if !is_numbered {
            linker.keeper.take_number(last)?;
        }
        Ok(linker)
    }
}

/// Trackers use their numbers again, so only a stretch with times is sure to be the same one.
fn timed_corrections(gallery: &Gallery) -> Result<Vec<Correction>> {
    let has_times = |own: &Stretch| own.start().is_some() && own.end().is_some();
    let mut corrections = gallery.corrections()?;
    corrections.retain(|own| own.stretches().iter().all(has_times));
    Ok(corrections)
}

/// The number of each person of `visits`, and the last that is taken. Somebody with a name has the
/// lowest number that they had before, or else a new one.
fn numbers<'a>(gallery: &Gallery, visits: &'a [Visit]) -> Result<(HashMap<&'a str, usize>, usize)> {
    let (former, mut numbers) = (gallery.former_names()?, HashMap::new());
    let stored = visits.iter().map(Visit::person).chain(former.iter().map(|own| &*own.0));
    let mut last = stored.filter_map(number_named).fold(last_number(gallery)?, usize::max);
    for name in visits.iter().map(Visit::person) {
        numbers.entry(name).or_insert_with(|| {
            let former = former.iter().filter(|own| own.1 == name);
            let known = number_named(name).or(former.filter_map(|own| number_named(&own.0)).min());
            known.unwrap_or_else(|| {
                last += 1;
                last
            })
        });
    }
    Ok((numbers, last))
}

/// The codes of each visit. A view goes to its person's last visit on its track, or else to their last.
fn codes_of<'a>(visits: &[Visit], records: &'a [Record]) -> Vec<Vec<&'a [f32]>> {
    let mut places = HashMap::new();
    for (at, visit) in visits.iter().enumerate() {
        places.insert((visit.person(), Some((visit.camera(), visit.track()))), at);
        places.insert((visit.person(), None), at);
    }
    let mut codes = vec![Vec::new(); visits.len()];
    for (item, code) in records.iter().map(|own| (own.item(), own.code())) {
        let Some(person) = item.person() else { continue };
        let tracks = [item.camera().zip(item.track()), None];
        if let Some(&at) = tracks.into_iter().find_map(|track| places.get(&(person, track))) {
            codes[at].push(code);
        }
    }
    codes
}
