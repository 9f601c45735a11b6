//! Links the people of live streams, and prints what happens as JSON lines.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use reid::data::{ResultFolder, Stream, StreamEvent};
use reid::link::{Watch, Watched, corrections_for};
use reid::{Correction, Linker};

use super::args::Link;
use super::events::Events;
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::signals::stop_on_signal;

const VISITS: &str = "visits.csv";
const CORRECTIONS: &str = "corrections.csv";
const MODEL: &str = "site.model";

impl Link {
    /// The inputs as streams, if any is one. No message repeats them, as they may hold passwords.
    pub(super) fn streams(&self) -> Result<Option<Vec<Stream>>> {
        let inputs = Vec::from_iter(self.tracks.iter().map(|own| own.to_string_lossy()));
        let problem = match inputs.iter().filter(|own| Stream::is_url(own)).count() {
            0 => return Ok(None),
            count if count < inputs.len() => "give either streams or files, not both",
            _ if !self.online => "a stream never ends, so it needs --online",
            _ if self.truth.is_some()
                || self.report.is_some()
                || self.video
                || self.pipeline.embeddings.is_some() =>
            {
                "--truth, --report, --video and --embeddings are for files, not streams"
            }
            _ => {
                let streams: reid::Result<_> =
                    inputs.iter().map(|own| Stream::parse(own)).collect();
                return streams.map(Some).map_err(|error| Failure::Usage(error.to_string()));
            }
        };
        Err(Failure::Usage(problem.into()))
    }

    /// Runs until a signal comes.
    pub(super) fn watch(&self, streams: &[Stream], console: &Console) -> Result {
        let (cx, model) = (console.context().with_seed(self.seed), self.given_model(console)?);
        let detector =
            self.detector.open(format_args!("the stream `{}`", streams[0].camera()), console)?;
        let inputs = [&self.model, &self.gallery, &self.corrections, &self.detector.detector];
        let saves_model = self.model.is_none();
        let names = [VISITS].into_iter().chain(saves_model.then_some(MODEL));
        let folder = names.fold(ResultFolder::new(&self.output), ResultFolder::with_file);
        let folder = folder.with_inputs(inputs.into_iter().flatten().chain(self.pipeline.files()));
        folder.check()?;
        let mut linker = self.linker(model, &cx, console)?;
        if self.gallery.is_some() && linker.gallery().is_none() {
            linker = self.linker(Some(linker.model().clone()), &cx, console)?;
        }

        let (stop, mut events) = (stop_on_signal()?, Events::new(console));
        let mut corrections = CorrectionFiles::new(&self.output, self.corrections.as_deref())?;
        let mut watch =
            Watch::open(streams, detector)?.take_while(|_| !stop.load(Ordering::Relaxed));
        let outcome = watch.try_for_each(|seen| {
            if let Some(new) = corrections.news(console) {
                linker.correct(&new)?;
                events.news(&linker)?;
            }
            play(&seen?, &mut linker, &mut events)
        });
        drop(watch);

        // Whatever has stopped it, the people so far are worth keeping.
        let finished =
            linker.finish().map(drop).map_err(Failure::from).and_then(|()| events.news(&linker));
        folder.write(|folder| {
            events.write_visits(&folder.join(VISITS), &linker)?;
            if saves_model { linker.model().save(folder.join(MODEL)) } else { Ok(()) }
        })?;
        outcome.and(finished)?;
        events.stopped()
    }
}

fn play(seen: &Watched, linker: &mut Linker, events: &mut Events<'_>) -> Result {
    let StreamEvent::Frame(time, frame) = seen.event() else { return events.status(seen) };
    let people = linker.update(seen.camera(), time.seconds(), frame.view(), seen.detections())?;
    events.news(linker)?;
    events.arrivals(seen, *time, &people, linker)
}

/// The corrections of a folder and of a file, to which somebody may add rows while the streams run.
struct CorrectionFiles<'a> {
    folder: &'a Path,
    file: Option<&'a Path>,
    changed: [Option<SystemTime>; 2],
    /// The group of each statement that has been passed on.
    known: HashMap<reid::Statement, Option<String>>,
}

impl<'a> CorrectionFiles<'a> {
    fn new(folder: &'a Path, file: Option<&'a Path>) -> Result<Self> {
        let rows = corrections_for(Some(folder), file)?;
        let known =
            rows.iter().map(|own| (own.statement().clone(), own.group().map(str::to_owned)));
        Ok(Self { folder, file, changed: [None; 2], known: known.collect() })
    }

    /// The rows that are new, if a file has changed.
    fn news(&mut self, console: &Console) -> Option<Vec<Correction>> {
        let changed = [Some(&*self.folder.join(CORRECTIONS)), self.file]
            .map(|path| path?.metadata().and_then(|own| own.modified()).ok());
        if std::mem::replace(&mut self.changed, changed) == changed {
            return None;
        }
        let rows = corrections_for(Some(self.folder), self.file);
        let mut rows = rows.map_err(|error| console.warn(error)).ok()?;
        rows.retain(|own| {
            let group = own.group().map(str::to_owned);
            self.known.insert(own.statement().clone(), group.clone()) != Some(group)
        });
        Some(rows)
    }
}
