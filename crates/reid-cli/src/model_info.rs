//! What a model is, in words and in JSON.

use reid::{Calibration, Geometry, Joins, Model, Route, TravelTimes};
use serde_json::{Value, json};

use crate::console::{counted, printable};

fn is_euclidean(model: &Model) -> bool {
    model.metric().geometry() == Geometry::SquaredEuclidean
}

fn input(model: &Model) -> &'static str {
    if model.extractor().is_some() { "images" } else { "embeddings" }
}

fn camera_means(model: &Model) -> usize {
    model.metric().centered_cameras().map_or(0, <[_]>::len)
}

fn routes(model: &Model) -> &[Route] {
    model.travel_times().map_or(&[], TravelTimes::routes)
}

/// Nobody was seen to walk a route that the user stated.
fn is_stated(route: &Route) -> bool {
    route.people() == 0
}

fn findings(model: &Model) -> Vec<String> {
    model.cues().flat_map(|cue| cue.findings()).collect()
}

pub(crate) fn model_json(kind: &str, model: &Model) -> Value {
    let joins = |joins: &Joins| json!({ "cameras": joins.cameras(), "count": joins.count(), "sureness": joins.sureness() });
    let route = |route: &Route| json!({ "cameras": route.cameras(), "people": route.people(), "likeliest_gap": route.likeliest_gap(), "stated": is_stated(route) });
    json!({
        "kind": kind,
        "model": model.name(),
        "fingerprint": model.fingerprint().to_string(),
        "input": input(model),
        "descriptor_dim": model.metric().input_dim(),
        "code_dim": model.code_dim(),
        "squared_euclidean": is_euclidean(model),
        "calibrated": model.calibration().is_some(),
        "relative_calibration": model.calibration().is_some_and(Calibration::is_relative),
        "camera_means": camera_means(model),
        "joins": model.joins().map(|all| Value::from_iter(all.iter().map(joins))),
        "travel_times": Value::from_iter(routes(model).iter().map(route)),
        "cues": Value::from_iter(model.cues().map(|cue| cue.name())),
        "findings": findings(model),
    })
}

pub(crate) fn model_text(model: &Model) -> String {
    let distance = if is_euclidean(model) { "squared Euclidean" } else { "the model's own" };
    let calibrated = match model.calibration().map(Calibration::is_relative) {
        Some(true) => "yes",
        Some(false) => {
            "yes, by the fixed distance of release 0.1, which fails in other light; `reid \
             calibrate` renews it"
        }
        None => "no",
    };
    let mut lines = vec![
        format!("Model:       {}", printable(model.name())),
        format!("Fingerprint: {}", model.fingerprint()),
        format!("Input:       {}, as {} numbers each", input(model), model.metric().input_dim()),
        format!("Codes:       {} numbers", model.code_dim()),
        format!("Distance:    {distance}"),
        format!("Calibrated:  {calibrated}"),
    ];
    lines.extend(site_lines(model));
    lines.join("\n")
}

/// What the model knows of its cameras.
pub(crate) fn site_lines(model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    if model.has_camera_means() {
        lines.push(format!("Means:       of {}", counted(camera_means(model), "camera")));
    }
    if model.joins().is_some_and(<[_]>::is_empty) {
        lines.push(
            "Joined:      no tracks, as too few people seemed to pass two cameras".to_owned(),
        );
    }
    for joins in model.joins().unwrap_or_default() {
        let ([first, second], sureness) = (joins.cameras().map(printable), joins.sureness());
        let pairs = counted(joins.count(), "pair");
        lines.push(format!(
            "Joined:      {first} and {second}: {pairs} of tracks, sureness {sureness:.2}"
        ));
    }
    for route in routes(model) {
        let ([mut from, mut to], gap) = (route.cameras().map(printable), route.likeliest_gap());
        if is_stated(route) {
            lines.push(format!("Travel time: between {from} and {to}: stated"));
            continue;
        }
        if gap < 0.0 {
            (from, to) = (to, from);
        }
        let (gap, people) = (gap.abs(), route.people());
        lines.push(format!(
            "Travel time: {from} to {to}: likeliest {gap:.0} s, from {people} people"
        ));
    }
    lines.extend(
        findings(model).iter().map(|finding| format!("Found:       {}", printable(finding))),
    );
    lines
}
