//! The items of people who have no visits, such as those who were only enrolled. Nothing tells that
//! another program has added some, short of reading all items.

use std::collections::HashSet;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use reid::{Filter, Gallery, Item, Location, Result, Visit};

/// More items than this are read only now and then, and nobody waits for it.
const FEW_ITEMS: usize = 5000;
const PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(super) struct Loose {
    /// For a connection of the reader's own, since one handle reads one thing at a time.
    location: Location,
    items: Vec<Item>,
    /// When all items were last read, and how many there were.
    read: Option<(Instant, usize)>,
    reader: Option<JoinHandle<Result<Vec<Item>>>>,
}

impl Loose {
    pub(super) fn new(location: Location) -> Self {
        Self { location, items: Vec::new(), read: None, reader: None }
    }

    /// Reads the items of people whom a change has just concerned.
    pub(super) fn renew(&mut self, people: &[String], gallery: &Gallery) -> Result<()> {
        // What is being read may be from before that.
        self.reader = None;
        self.items.retain(|item| people.iter().all(|own| Some(own.as_str()) != item.person()));
        for person in people {
            self.items.extend(gallery.items(&Filter::new().with_person(person))?);
        }
        Ok(())
    }

    /// Those whose people have none of `visits`.
    pub(super) fn besides(&mut self, visits: &[Visit], gallery: &Gallery) -> Result<&[Item]> {
        if self.read.is_none_or(|(_, count)| count <= FEW_ITEMS) {
            self.take(gallery.items(&Filter::new())?);
        } else if let Some(reader) = self.reader.take_if(|own| own.is_finished()) {
            self.take(reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        } else if self.reader.is_none() && self.read.is_some_and(|(when, _)| when.elapsed() > PAUSE)
        {
            let location = self.location.clone();
            self.reader =
                Some(thread::spawn(move || Gallery::open(location)?.items(&Filter::new())));
        }
        let visitors = HashSet::<_>::from_iter(visits.iter().map(Visit::person));
        self.items.retain(|item| item.person().is_some_and(|person| !visitors.contains(person)));
        Ok(&self.items)
    }

    fn take(&mut self, all: Vec<Item>) {
        (self.read, self.items) = (Some((Instant::now(), all.len())), all);
    }
}
