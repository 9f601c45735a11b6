//! A correction on one line, for other files than its table.

use reid_core::{Correction, Statement, Stretch, Time};

/// Equal corrections have equal lines, wherever they came from.
pub fn correction_to_line(correction: &Correction) -> String {
    let (kind, name) = match correction.statement() {
        Statement::Name(_, name) => ("name", Some(name)),
        Statement::Nobody(_) => ("nobody", None),
        Statement::Same(_) => ("same", None),
        Statement::Different(_) => ("different", None),
    };
    let stretches = Vec::from_iter(correction.stretches().iter().map(|own| {
        (own.camera(), own.track(), own.start().map(Time::micros), own.end().map(Time::micros))
    }));
    serde_json::json!([kind, stretches, name, correction.group()]).to_string()
}

/// Reads [that](correction_to_line), unless it is something else.
pub fn correction_from_line(line: &str) -> Option<Correction> {
    type Stored = (String, String, Option<i64>, Option<i64>);
    let (kind, stretches, name, group): (String, Vec<Stored>, Option<String>, Option<String>) =
        serde_json::from_str(line).ok()?;
    let mut stretches = stretches.into_iter().map(|(camera, track, start, end)| {
        let [start, end] = [start, end].map(|own| own.map(Time::from_micros).into_iter());
        end.fold(start.fold(Stretch::new(&camera, &track), Stretch::since), Stretch::until)
    });
    let correction = match (&*kind, stretches.next()?) {
        ("name", own) => Correction::name(own, &name?),
        ("nobody", own) => Correction::nobody(own),
        ("same", own) => Correction::same(own, stretches.next()?),
        ("different", own) => Correction::different(own, stretches.next()?),
        _ => return None,
    };
    Some(group.as_deref().into_iter().fold(correction, Correction::with_group))
}
