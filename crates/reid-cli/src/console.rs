//! Results on stdout; progress and warnings on stderr.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, Once};

use indicatif::{ProgressBar, ProgressStyle};
use reid::data::Reading;
use reid::{Context, Event, Model};

use crate::failure::{Failure, Result};
use crate::reader_args::with_flags;

#[derive(Debug, Clone)]
pub(crate) struct Console {
    /// indicatif draws it only when stderr is a terminal.
    bar: ProgressBar,
    /// Ten trials would give each warning ten times.
    warned: Arc<Mutex<BTreeSet<String>>>,
    engine_note: Arc<Once>,
}

impl Console {
    pub(crate) fn new() -> Self {
        let template = "{msg:24} [{bar:30}] {pos}/{len}  {elapsed}, {eta} left";
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
        Self { bar, warned: Arc::default(), engine_note: Arc::new(Once::new()) }
    }

    /// A context that shows its progress and warnings here.
    pub(crate) fn context(&self) -> Context {
        let console = self.clone();
        Context::new().with_observer(move |event| console.show(event))
    }

    /// Prints a result.
    pub(crate) fn print(&self, text: impl Display) -> Result {
        self.bar.finish_and_clear();
        writeln!(io::stdout().lock(), "{text}").map_err(Failure::Output)
    }

    /// Tells the user something that is not a result.
    pub(crate) fn note(&self, text: impl Display) {
        self.bar.finish_and_clear();
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(io::stderr().lock(), "{text}");
    }

    pub(crate) fn warn(&self, text: impl Display) {
        let text = printable(&with_flags(&text.to_string()));
        let is_new = self.warned.lock().is_ok_and(|mut warned| warned.insert(text.clone()));
        if is_new {
            self.note(format_args!("warning: {text}"));
        }
    }

    /// Says what runs the network of `model`, if it has one.
    pub(crate) fn name_engine(&self, model: &Model) {
        if let Some(engine) = model.engine() {
            self.note_engine(format_args!("The model's network runs on {engine}"));
        }
    }

    /// Tells `text`, unless a network's engine has been named already.
    pub(crate) fn note_engine(&self, text: impl Display) {
        self.engine_note.call_once(|| self.note(text));
    }

    /// Every warning so far, in alphabetical order.
    pub(crate) fn warnings(&self) -> Vec<String> {
        self.warned.lock().map(|warned| warned.iter().cloned().collect()).unwrap_or_default()
    }

    /// Says how the data was understood.
    pub(crate) fn describe(&self, reading: &Reading) {
        self.note(printable(&reading.to_string()));
        reading.warnings().iter().for_each(|warning| self.warn(warning));
    }

    /// Reports a failure, and gives the exit status that follows.
    pub(crate) fn fail(&self, failure: Failure) -> ExitCode {
        let status = match &failure {
            // Whoever closed the pipe has read all they want.
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Failure::Output(_) | Failure::Work(_) => 1,
            Failure::Usage(_) => 2,
        };
        self.note(format_args!("error: {}", printable(&with_flags(&failure.to_string()))));
        ExitCode::from(status)
    }

    fn show(&self, event: &Event<'_>) {
        match *event {
            Event::Progress { stage, done, total } => {
                if self.bar.is_finished() || self.bar.message() != stage {
                    self.bar.reset();
                }
                self.bar.set_message(stage.to_owned());
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
            }
            Event::SkippedPairs(count) => {
                self.warn(format_args!(
                    "{count} pairs of identical rows were left out of training"
                ));
            }
            Event::Warning(text) => self.warn(text),
            _ => {}
        }
    }
}

/// Text from a user's files with its control characters spelt out, so that it stays on one line and
/// gives the terminal no orders.
pub(crate) fn printable(text: &str) -> String {
    let spelt = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spelt).collect()
}

/// `1 item`, `2 items`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
