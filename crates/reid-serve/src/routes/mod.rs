//! The API, with a module for each screen. `docs/api.md` describes it.

mod cameras;
mod changes;
mod clips;
mod overview;
mod people;
mod playback;
mod search;

use std::sync::Arc;

use axum::handler::Handler;
use axum::routing::{self, MethodRouter};
use axum::{Json, Router};

use crate::app::App;
use crate::assets;

struct Route {
    method: &'static str,
    path: &'static str,
    handler: MethodRouter<Arc<App>>,
}

fn routes() -> Vec<Route> {
    vec![
        get("api/routes", list),
        get("api/site", overview::site),
        get("api/version", overview::version),
        get("api/counts", overview::counts),
        get("api/table", overview::table),
        get("api/report", overview::report),
        get("api/chart", overview::chart),
        get("api/people", people::list),
        get("api/journey", people::journey),
        get("api/picture", people::picture),
        get("api/playback", playback::of_visit),
        get("api/segment", playback::segment),
        get("api/clip", clips::one),
        get("api/clips", clips::several),
        get("api/review", changes::review),
        post("api/change", changes::change),
        post("api/undo", changes::undo),
        post("api/erase", changes::erase),
        post("api/search", search::search),
        get("api/cameras", cameras::list),
        get("api/frame", cameras::frame),
        post("api/zones", cameras::set_zones),
    ]
}

pub(crate) fn router() -> Router<Arc<App>> {
    let add = |router: Router<_>, own: Route| router.route(&format!("/{}", own.path), own.handler);
    routes().into_iter().fold(Router::new(), add).fallback(assets::serve)
}

async fn list() -> Json<Vec<String>> {
    Json(routes().iter().map(|route| format!("{} {}", route.method, route.path)).collect())
}

fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>) -> Route {
    Route { method: "GET", path, handler: routing::get(handler) }
}

fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>) -> Route {
    Route { method: "POST", path, handler: routing::post(handler) }
}
