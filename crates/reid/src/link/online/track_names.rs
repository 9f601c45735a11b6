//! Numbers for tracks that files know by name.

use std::collections::HashMap;

/// Names that are no number are numbered from here.
const FIRST_NAMED: u64 = 1 << 63;

#[derive(Debug, Default)]
pub(in crate::link) struct TrackNames {
    names: Vec<String>,
    numbers: HashMap<String, u64>,
}

impl TrackNames {
    pub(in crate::link) fn number(&mut self, name: &str) -> u64 {
        let plain =
            name.parse().ok().filter(|own: &u64| *own < FIRST_NAMED && own.to_string() == name);
        plain.unwrap_or_else(|| {
            *self.numbers.entry(name.to_owned()).or_insert_with(|| {
                self.names.push(name.to_owned());
                FIRST_NAMED + self.names.len() as u64 - 1
            })
        })
    }

    pub(in crate::link) fn name(&self, number: u64) -> String {
        let name = number.checked_sub(FIRST_NAMED).and_then(|at| self.names.get(at as usize));
        name.map_or_else(|| number.to_string(), String::clone)
    }
}
