//! `reid serve`, through HTTP on the loopback interface.

mod changes;
mod guards;
mod http;
mod running;
mod screens;
mod video;

use reid::Context;
use reid::data::Film;
use serde_json::Value;

use crate::Site;
pub(crate) use http::Served;

const LINK: &str = "link site.csv --preset fast -o out";

fn film() -> Film {
    Film::new().with_people(5).with_seconds(24.0).with_fps(2.0)
}

/// Two cameras' frames and tracks, and their result in `out`.
fn linked() -> Site {
    let site = Site::new();
    film().write(site.path(""), &Context::new()).unwrap();
    site.run(LINK);
    site
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
