//! Scripts read the JSON, so every field of a stored example must stay, with its type.

use serde_json::Value;

use crate::Site;

/// The places where `found` lacks what `stored` has. New fields and other values are fine.
fn losses(found: &Value, stored: &Value, path: &str) -> Vec<String> {
    let inside = |step: &dyn ToString| format!("{path}/{}", step.to_string());
    match (found, stored) {
        (Value::Object(found), Value::Object(stored)) => {
            Vec::from_iter(stored.iter().flat_map(|(name, stored)| match found.get(name) {
                Some(found) => losses(found, stored, &inside(name)),
                None => vec![inside(name)],
            }))
        }
        (Value::Array(found), Value::Array(stored)) if found.len() == stored.len() => {
            let pairs = found.iter().zip(stored).enumerate();
            pairs.flat_map(|(at, (found, stored))| losses(found, stored, &inside(&at))).collect()
        }
        (Value::Number(found), Value::Number(stored)) if found.is_f64() == stored.is_f64() => {
            vec![]
        }
        (Value::String(_), Value::String(_)) => vec![],
        _ if found == stored => vec![],
        _ => vec![path.to_owned()],
    }
}

#[test]
fn every_stored_field_is_still_printed() {
    let site = Site::with_people(6);
    site.run("train people.csv --preset thesis -o site.model");
    site.run("index site.reid people.csv --model site.model");
    for (line, stored) in [
        ("eval people.csv --preset thesis --trials 2", include_str!("../json/eval.json")),
        ("search site.reid a/00.png --top 2", include_str!("../json/search.json")),
        (
            "link people.csv --no-labels --model site.model -o out",
            include_str!("../json/link.json"),
        ),
        ("info site.model", include_str!("../json/info-model.json")),
        ("info site.reid --keys", include_str!("../json/info-gallery.json")),
    ] {
        let losses = losses(&site.json(line), &serde_json::from_str(stored).unwrap(), "");
        assert!(losses.is_empty(), "`reid {line} --json` lost or changed {losses:?}");
    }
}

#[test]
fn a_missing_or_retyped_field_is_a_loss() {
    let stored = serde_json::json!({"hits": [{"key": "a", "rank": 1, "distance": 0.5}]});
    let found = serde_json::json!({"hits": [{"rank": "1", "distance": 0.7, "new": true}]});
    assert_eq!(losses(&found, &stored, ""), ["/hits/0/key", "/hits/0/rank"]);
}
