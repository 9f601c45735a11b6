//! Numbers with either decimal mark, and with or without thousands marks.

/// The number that `text` spells if `mark` is its decimal mark.
pub(super) fn read(text: &str, mark: char) -> Option<f64> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let sign = if whole.starts_with(['-', '−']) { "-" } else { "" };
    let whole = whole.strip_prefix(['-', '−', '+']).unwrap_or(whole);
    let groups: Vec<_> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let whole = groups.concat();
    let is_plain = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    if !is_plain || groups.len() > 1 && !is_grouped {
        return None;
    }
    format!("{sign}{whole}.{fraction}e{exponent}").parse().ok()
}

/// Whether a spreadsheet has cut a long number short, as in `1.77E+09`.
pub(super) fn is_rounded(text: &str, value: f64) -> bool {
    let shown = |(digits, _): (&str, _)| digits.bytes().filter(u8::is_ascii_digit).count() as f64;
    value.abs() >= 1e8 && text.split_once('E').is_some_and(|parts| shown(parts) < value.log10())
}
