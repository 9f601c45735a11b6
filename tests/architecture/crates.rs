//! The algorithm crates meet only through the traits of `reid-core`.

use serde_json::Value;

use crate::members;

const INDEPENDENT: &[&str] = &[
    "reid-boost",
    "reid-calibrate",
    "reid-counts",
    "reid-data",
    "reid-descriptive",
    "reid-eval",
    "reid-features",
    "reid-format",
    "reid-gallery",
    "reid-metric",
    "reid-onnx",
    "reid-track",
];

/// Each workspace package with the names of its dependencies, of every kind.
fn packages() -> Vec<(String, Vec<String>)> {
    let name = |item: &Value| item["name"].as_str().unwrap().to_owned();
    members()
        .iter()
        .map(|package| {
            (name(package), package["dependencies"].as_array().unwrap().iter().map(name).collect())
        })
        .collect()
}

#[test]
fn algorithm_crates_depend_only_on_core_and_linalg() {
    let packages = packages();
    for &independent in INDEPENDENT {
        let (_, dependencies) = packages.iter().find(|(name, _)| name == independent).unwrap();
        for dependency in dependencies.iter().filter(|name| name.starts_with("reid")) {
            let shared = ["reid-core", "reid-linalg"].contains(&dependency.as_str());
            assert!(shared, "{independent} depends on {dependency}");
        }
    }
}

#[test]
fn only_the_command_depends_on_the_server() {
    let packages = packages();
    let users = |of: &str| {
        let users = packages.iter().filter(|(_, needs)| needs.iter().any(|name| name == of));
        Vec::from_iter(users.map(|(name, _)| name.as_str()))
    };
    assert_eq!(users("reid-serve"), ["reid-cli"]);
    assert_eq!([users("axum"), users("plotters")], [["reid-serve"]; 2]);
}

#[test]
fn only_linalg_calls_faer() {
    let users = packages().into_iter().filter(|(_, needs)| needs.iter().any(|name| name == "faer"));
    assert_eq!(users.map(|(name, _)| name).collect::<Vec<_>>(), ["reid-linalg"]);
}
