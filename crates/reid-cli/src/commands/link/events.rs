//! What happens in live streams, as JSON lines and in the end as visits.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use reid::data::{StreamEvent, results};
use reid::link::Watched;
use reid::{Linker, Span, Time};
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::Result;

/// A camera's dropped frames are told at most this often.
const DROPPED_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Events<'a> {
    console: &'a Console,
    /// The tracks that have been announced, and have not ended.
    in_view: HashSet<(String, u64)>,
    /// The person, camera, track and span of each.
    visits: Vec<(usize, String, u64, Span)>,
    /// The person who took over each retired number.
    merges: HashMap<usize, usize>,
    names: HashMap<usize, String>,
    /// By camera: the frames that are not yet told, and when the last were.
    dropped: HashMap<String, (usize, Option<Instant>)>,
}

impl<'a> Events<'a> {
    pub(super) fn new(console: &'a Console) -> Self {
        let (in_view, visits, merges, names, dropped) = Default::default();
        Self { console, in_view, visits, merges, names, dropped }
    }

    /// Announces the tracks of a frame that are new, with their `people`.
    pub(super) fn arrivals(
        &mut self,
        seen: &Watched,
        time: Time,
        people: &[usize],
        linker: &Linker,
    ) -> Result {
        for (own, &person) in seen.detections().iter().zip(people) {
            if self.in_view.insert((seen.camera().to_owned(), own.track())) {
                self.console.print(json!({
                    "event": "appeared", "camera": seen.camera(), "track": own.track(),
                    "person": person, "name": linker.name_of(person), "start": time.seconds(),
                }))?;
            }
        }
        Ok(())
    }

    /// Tells what the linker's last call has decided.
    pub(super) fn news(&mut self, linker: &Linker) -> Result {
        let mut lines = Vec::<Value>::new();
        for own in linker.answers() {
            let (camera, person) = (own.camera().to_owned(), own.person());
            lines.push(json!({
                "event": if own.is_final() { "final" } else { "changed" },
                "camera": camera, "track": own.track(), "name": own.name(),
                "person": (!own.is_nobody()).then_some(person), "previous": own.previous(),
                "confidence": own.confidence(), "start": own.start(), "end": own.end(),
            }));
            if own.is_final() {
                self.in_view.remove(&(camera.clone(), own.track()));
                self.names.extend(own.name().map(|name| (person, name.to_owned())));
                self.visits
                    .extend((!own.is_nobody()).then(|| (person, camera, own.track(), own.span())));
            }
        }
        for own in linker.merges() {
            lines
                .push(json!({"event": "merged", "retired": own.retired(), "person": own.person()}));
            self.merges.insert(own.retired(), own.person());
        }
        lines.iter().try_for_each(|line| self.console.print(line))
    }

    /// Tells what has happened to a stream.
    pub(super) fn status(&mut self, seen: &Watched) -> Result {
        let camera = seen.camera();
        self.console.print(match seen.event() {
            StreamEvent::Frame(..) => return Ok(()),
            StreamEvent::Connected => json!({"event": "connected", "camera": camera}),
            StreamEvent::Ended => json!({"event": "ended", "camera": camera}),
            StreamEvent::Disconnected(cause) => {
                json!({"event": "disconnected", "camera": camera, "cause": cause})
            }
            StreamEvent::Dropped(count) => {
                self.console
                    .warn("frames come faster than they can be linked, so some are dropped");
                let (untold, last) = self.dropped.entry(camera.to_owned()).or_default();
                *untold += count;
                if last.is_some_and(|last| last.elapsed() < DROPPED_PAUSE) {
                    return Ok(());
                }
                *last = Some(Instant::now());
                json!({"event": "dropped", "camera": camera, "frames": std::mem::take(untold)})
            }
        })
    }

    pub(super) fn stopped(&self) -> Result {
        let people = HashSet::<_>::from_iter(self.visits.iter().map(|own| self.person(own.0)));
        let tracks = HashSet::<_>::from_iter(self.visits.iter().map(|own| (&own.1, own.2)));
        self.console
            .print(json!({"event": "stopped", "tracks": tracks.len(), "people": people.len()}))
    }

    pub(super) fn write_visits(&self, path: &Path, linker: &Linker) -> reid::Result<()> {
        let rows = self.visits.iter().map(|(person, camera, track, span)| {
            let person = self.person(*person);
            let name = linker.name_of(person).or(self.names.get(&person).map(String::as_str));
            let name = name.map_or(person.to_string(), str::to_owned);
            ([name, camera.clone(), track.to_string()], Some(*span))
        });
        results::write_visits(path, rows)
    }

    /// Whom a person has become.
    fn person(&self, person: usize) -> usize {
        self.merges.get(&person).map_or(person, |&own| self.person(own))
    }
}
