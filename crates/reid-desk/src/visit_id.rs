//! How visits are named to other programs.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reid::track::review::Leg;
use reid::{Error, Result, Stretch, Time};
use serde::{Deserialize, Serialize};

/// A visit's camera, track and times, as text that is safe in a URL.
///
/// If the track is cut elsewhere later on, it stands for the visit that has the most of that time.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct VisitId(pub(crate) Stretch);

impl VisitId {
    pub(crate) fn of(leg: &Leg) -> Self {
        Self(leg.stretch())
    }
}

impl fmt::Display for VisitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [start, end] = [self.0.start(), self.0.end()]
            .map(|time| time.map(|own| own.micros().to_string()).unwrap_or_default());
        f.write_str(
            &URL_SAFE_NO_PAD.encode([self.0.camera(), self.0.track(), &start, &end].join("\0")),
        )
    }
}

impl FromStr for VisitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read = || {
            let text = String::from_utf8(URL_SAFE_NO_PAD.decode(text).ok()?).ok()?;
            let time = |micros: &str| micros.parse().ok().map(Time::from_micros);
            match Vec::from_iter(text.split('\0'))[..] {
                [camera, track, "", ""] => Some(Stretch::new(camera, track)),
                [camera, track, start, end] => {
                    Some(Stretch::new(camera, track).since(time(start)?).until(time(end)?))
                }
                _ => None,
            }
        };
        read().map(Self).ok_or_else(|| Error::input("this is not the id of a visit"))
    }
}

impl From<VisitId> for String {
    fn from(id: VisitId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for VisitId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
