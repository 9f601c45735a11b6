//! Turns on the tests whose data, program or server is available. Without it they show as ignored.

fn main() {
    for (variable, flag) in [
        ("REID_DATA", "real_data"),
        ("REID_CHROMIUM", "chromium"),
        ("REID_MEDIAMTX", "mediamtx"),
        ("REID_POSTGRES_URL", "postgres_server"),
        ("REID_ONNX_RUNTIME", "onnx_runtime"),
    ] {
        println!("cargo::rustc-check-cfg=cfg({flag})");
        println!("cargo::rerun-if-env-changed={variable}");
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            println!("cargo::rustc-cfg={flag}");
        }
    }

    println!("cargo::rustc-check-cfg=cfg(ffmpeg)");
    if std::process::Command::new("ffmpeg").arg("-version").output().is_ok() {
        println!("cargo::rustc-cfg=ffmpeg");
    }
}
