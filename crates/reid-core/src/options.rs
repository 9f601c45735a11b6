//! Parameters given as text, as on a command line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use crate::{Error, Result};

/// `name=value` settings for a component that is chosen by name.
///
/// A [`Factory`](crate::Factory) takes those it knows. The [`Registry`](crate::Registry) refuses
/// any that are left, and lists the names that the factory asked for.
///
/// ```
/// let mut options = reid_core::Options::new().with("neighbors", 3);
/// assert_eq!(options.take::<usize>("neighbors")?, Some(3));
/// assert_eq!(options.take::<f64>("push-weight")?, None);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Options {
    given: BTreeMap<String, String>,
    asked: Vec<String>,
}

impl Options {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a setting.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.given.insert(name.to_owned(), value.to_string());
        self
    }

    /// Removes and parses the setting `name`, if it was given.
    pub fn take<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        self.asked.push(name.to_owned());
        let Some(text) = self.given.remove(name) else { return Ok(None) };
        let refuse = |cause| Error::parameter(name, format!("cannot be `{text}`: {cause}"));
        text.parse().map(Some).map_err(refuse)
    }

    /// Passes the setting `name` to a builder method of `target`, if it was given.
    pub fn apply<C, T>(&mut self, name: &str, target: C, set: impl FnOnce(C, T) -> C) -> Result<C>
    where
        T: FromStr<Err: Display>,
    {
        Ok(match self.take(name)? {
            Some(value) => set(target, value),
            None => target,
        })
    }

    pub(crate) fn refuse_unused(&self, owner: &str) -> Result<()> {
        let Some(name) = self.given.keys().next() else { return Ok(()) };
        let known = self.asked.iter().map(String::as_str);
        Err(Error::unknown_name(&format!("{owner} parameter"), name, known))
    }

    pub(crate) fn into_asked(self) -> Vec<String> {
        self.asked
    }
}
