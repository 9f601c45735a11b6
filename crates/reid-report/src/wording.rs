//! Numbers as people say them.

/// A length of time in its two largest units, such as `1 min 15 s`.
pub fn duration(seconds: f64) -> String {
    let (whole, minutes) = (seconds.round() as u64, (seconds / 60.0).round() as u64);
    let both = |large: u64, unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{large} {unit}"),
        _ => format!("{large} {unit} {small} {small_unit}"),
    };
    match whole {
        ..60 => format!("{whole} s"),
        60..3600 => both(whole / 60, "min", whole % 60, "s"),
        3600..86400 => both(minutes / 60, "h", minutes % 60, "min"),
        _ => both(whole / 86400, "d", whole / 3600 % 24, "h"),
    }
}

/// `12,345`.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
