//! The two-stage search: a first ranking, refined for one person.
