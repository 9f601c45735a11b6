//! Turns on the tests whose browser or server is available. Without it they show as ignored.

fn main() {
    for (variable, flag) in
        [("REID_CHROMIUM", "chromium"), ("REID_POSTGRES_URL", "postgres_server")]
    {
        println!("cargo::rustc-check-cfg=cfg({flag})");
        println!("cargo::rerun-if-env-changed={variable}");
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            println!("cargo::rustc-cfg={flag}");
        }
    }
}
