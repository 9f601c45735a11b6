//! The field's mark for a box that shows nobody, or that no tracker followed.

/// Whether `name` is -1, however a spreadsheet has written it.
pub(crate) fn is_junk(name: &str) -> bool {
    without_zero_fraction(name) == "-1"
}

/// pandas writes the whole numbers of a column with gaps as `1.0`.
pub(crate) fn without_zero_fraction(name: &str) -> &str {
    match name.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<i64>().is_ok() => whole,
        _ => name,
    }
}
