//! Random operations, made on a gallery and on a plain list.

use std::collections::{BTreeSet, HashSet};

use reid::{Batch, Context, Filter, Gallery, Item, Model, Query, Search};

use crate::support::{Dice, Place, second};

const CAP: usize = 4;
pub(crate) const DIM: usize = 5;

/// Items in the order in which they were written.
#[derive(Clone)]
struct List {
    rows: Vec<(Item, Vec<f32>)>,
    /// A name before a merge, and the name now.
    former_names: BTreeSet<(String, String)>,
    /// What one difference adds to a distance.
    term: fn(f32) -> f32,
}

impl List {
    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (self.term)(a - b)).sum()
    }

    fn remove(&mut self, is_removed: impl Fn(&Item) -> bool) {
        self.rows.retain(|(item, _)| !is_removed(item));
    }

    fn erase(&mut self, name: &str) {
        let once_named = self.former_names.iter().filter(|(former, _)| former == name);
        let people =
            Vec::from_iter(once_named.map(|(_, now)| now.clone()).chain([name.to_owned()]));
        self.remove(|item| people.iter().any(|person| item.person() == Some(person)));
        self.former_names.retain(|(_, now)| !people.contains(now));
    }

    fn merge(&mut self, from: &str, into: &str) {
        if from == into || !self.rows.iter().any(|(item, _)| item.person() == Some(from)) {
            return;
        }
        for (item, _) in self.rows.iter_mut().filter(|(item, _)| item.person() == Some(from)) {
            *item = item.clone().with_person(into);
        }
        self.former_names.insert((from.to_owned(), from.to_owned()));
        let pairs = std::mem::take(&mut self.former_names).into_iter();
        let renamed =
            pairs.map(|(former, now)| (former, if now == from { into.to_owned() } else { now }));
        self.former_names = renamed.filter(|(former, now)| former != now).collect();
    }

    fn thin(&mut self, person: &str) {
        let mut views = self.rows.clone();
        views.retain(|(item, _)| item.person() == Some(person));
        views.sort_by_key(|(item, _)| item.time());
        views.pop();
        let mut kept = Vec::new();
        for view in views {
            kept.push(view);
            if kept.len() == CAP {
                let pairs = (0..CAP).flat_map(|later| (0..later).map(move |early| (later, early)));
                let closest =
                    pairs.min_by_key(|&(a, b)| self.distance(&kept[a].1, &kept[b].1) as u32);
                let (surplus, _) = kept.remove(closest.unwrap().0);
                self.remove(|item| *item == surplus);
            }
        }
    }
}

pub(crate) fn compare(place: &Place, model: Model, term: fn(f32) -> f32, rounds: usize) {
    let writer = place.create(model).with_cap(CAP);
    let reader = place.reopen(&writer);
    let mut list = List { rows: Vec::new(), former_names: BTreeSet::new(), term };
    let mut dice = Dice::new(6);
    for _ in 0..rounds {
        write(&writer, &mut list, &mut dice);
        search(if dice.below(2) == 0 { &reader } else { &writer }, &list, &mut dice);
    }
    assert!(list.rows.len() > 10);
    for (item, code) in &list.rows {
        let record = reader.get(item.key()).unwrap().unwrap();
        assert_eq!((record.item(), record.code()), (item, code.as_slice()));
    }
    assert!(reader.check(&Context::new()).unwrap().is_empty());
}

fn write(gallery: &Gallery, list: &mut List, dice: &mut Dice) {
    let codes = Vec::from_iter((0..dice.below(12)).map(|_| dice.code(DIM, 4)));
    let (mut batch, mut next, mut grown) = (Batch::new(), list.clone(), HashSet::new());
    for code in &codes {
        let key = format!("{}'{}", ["k", "K", "é"][dice.below(3)], dice.below(40));
        let [person, other] = [(); 2].map(|()| format!("person {}", dice.below(8)));
        batch = match dice.below(40) {
            0 => {
                next.erase(&person);
                batch.remove_person(&person)
            }
            1 => {
                let time = second(dice.below(40));
                next.remove(|item| item.time().is_some_and(|seen| seen < time));
                batch.expire(time)
            }
            2 | 3 => {
                next.merge(&person, &other);
                grown.insert(other.clone());
                batch.merge(&person, other)
            }
            4..10 => {
                next.remove(|item| item.key() == key);
                batch.remove(key)
            }
            _ => {
                let item = random_item(&key, &person, dice);
                grown.extend(item.person().map(str::to_owned));
                next.remove(|item| item.key() == key);
                next.rows.push((item.clone(), code.clone()));
                batch.add(item, code)
            }
        };
    }
    if dice.below(10) == 0 {
        gallery.write(batch.add("too large", &[1e30; DIM])).unwrap_err();
        return;
    }
    grown.iter().for_each(|person| next.thin(person));
    next.former_names
        .retain(|(_, now)| next.rows.iter().any(|(item, _)| item.person() == Some(now)));
    let changes = gallery.write(batch).unwrap();
    assert_eq!(list.rows.len() + changes.added() - changes.removed(), next.rows.len());
    *list = next;
    assert_eq!(gallery.len().unwrap(), list.rows.len());
    assert_eq!(gallery.former_names().unwrap(), Vec::from_iter(list.former_names.clone()));
}

fn random_item(key: &str, person: &str, dice: &mut Dice) -> Item {
    let mut item = Item::new(key);
    if dice.below(4) > 0 {
        item = item.with_person(person);
    }
    if dice.below(4) > 0 {
        item = item.with_camera(dice.below(3).to_string());
    }
    if dice.below(4) > 0 {
        item = item.with_track(dice.below(2).to_string());
    }
    if dice.below(4) > 0 { item.with_time(second(dice.below(100))) } else { item }
}

fn search(gallery: &Gallery, list: &List, dice: &mut Dice) {
    let (mut filter, mut rows) = (Filter::new(), list.rows.clone());
    for condition in [dice.below(8), 2 + dice.below(8)] {
        let (camera, time) = (dice.below(3).to_string(), second(dice.below(100)));
        let (narrower, admits): (_, &dyn Fn(&Item) -> bool) = match condition {
            0 => (filter.with_camera(&camera), &|item| item.camera() == Some(&camera)),
            1 => (filter.with_person("person 1"), &|item| item.person() == Some("person 1")),
            2 => (filter.without_camera(&camera), &|item| item.camera() != Some(&camera)),
            3 if filter == Filter::new() => (filter.since(time), &|item| item.time() >= Some(time)),
            4 if filter == Filter::new() => {
                (filter.before(time), &|item| item.time().is_some_and(|seen| seen < time))
            }
            _ => continue,
        };
        filter = narrower;
        rows.retain(|(item, _)| admits(item));
    }
    rows.sort_by(|a, b| a.0.key().cmp(b.0.key()));
    assert_eq!(gallery.count(&filter).unwrap(), rows.len());
    assert!(gallery.items(&filter).unwrap().iter().eq(rows.iter().map(|(item, _)| item)));
    let records = gallery.records(&filter).unwrap();
    assert!(records.iter().map(|r| (r.item(), r.code())).eq(rows.iter().map(|(i, c)| (i, &c[..]))));

    let track = Vec::from_iter((0..=dice.below(2)).map(|_| dice.code(DIM, 4)));
    let mean = |code| track.iter().map(|f| list.distance(f, code) / track.len() as f32).sum();
    let mut expected: Vec<(&Item, f32)> = rows.iter().map(|(i, code)| (i, mean(code))).collect();
    let (kind, count) = (dice.below(3), dice.below(30));
    let sign = if kind == 2 { -1.0 } else { 1.0 };
    expected.sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
    if kind == 1 {
        let mut seen = HashSet::new();
        expected.retain(|(item, _)| match (item.person(), item.track()) {
            (Some(person), _) => seen.insert(format!("person {person}")),
            (None, Some(track)) => seen.insert(format!("track {track} of {:?}", item.camera())),
            (None, None) => true,
        });
    }
    expected.truncate(count);
    let search = [Search::items, Search::people, Search::farthest][kind](count).with_filter(filter);
    let hits = gallery.search(Query::track(&track), search.clone()).unwrap();
    let found = Vec::from_iter(hits.iter().map(|hit| (hit.item(), hit.distance())));
    assert_eq!(found, expected, "{search:?}");
}
