//! Exact search over codes in memory.

mod compact;
mod kernel;
mod selection;
mod snapshot;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use selection::Selection;
#[cfg(feature = "postgres")]
pub(crate) use snapshot::Center;
pub(crate) use snapshot::Snapshot;
pub(crate) use table::Table;
