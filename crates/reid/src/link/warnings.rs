//! Work that is kept must repeat its warnings when it is used again.

use std::sync::mpsc;

use reid_core::{Context, Event, Result};

/// What `work` gives, and its warnings. The observer of `cx` hears them as usual.
pub(super) fn with_warnings<T>(
    cx: &Context,
    work: impl FnOnce(&Context) -> Result<T>,
) -> Result<(T, Vec<String>)> {
    let ((sender, warnings), outer) = (mpsc::channel(), cx.clone());
    let outcome = work(&cx.clone().with_observer(move |event| {
        if let Event::Warning(text) = event {
            let _ = sender.send((*text).to_owned());
        }
        outer.emit(event);
    }))?;
    Ok((outcome, warnings.try_iter().collect()))
}
