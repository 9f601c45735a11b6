//! Keeps a spreadsheet from running a cell's text.

/// The cell, with a `'` in front if it would be a formula.
pub(crate) fn escape(cell: String) -> String {
    if needs_mark(&cell) { format!("'{cell}") } else { cell }
}

/// The text that [`escape`] was given.
pub(crate) fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_mark(text)).unwrap_or(cell)
}

/// Text that looks as if it had been marked is marked too, so that it reads back unchanged.
fn needs_mark(cell: &str) -> bool {
    let text = cell.trim_start_matches(|letter: char| letter == '\'' || letter.is_whitespace());
    let is_number = || text.replace(',', ".").parse().is_ok_and(f64::is_finite);
    text.starts_with(['=', '+', '-', '@']) && text != "-" && !is_number()
}
