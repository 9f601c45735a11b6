//! A site without labels: training, travel times, new cameras, networks and `identify`.

use reid::Context;
use reid::data::read_npy;

use crate::{Site, assert_has, column};

const TINY: &[u8] = include_bytes!("../../../../tests/compatibility/v2/tiny.onnx");

/// With `tracks.csv` of three cameras, and its rows of two of them and of the third.
fn visited() -> Site {
    let site = Site::new();
    reid::data::Site::new()
        .with_people(120)
        .with_frames(2)
        .write(site.path(""), &Context::new())
        .unwrap();
    let tracks = site.read("tracks.csv");
    for (name, is_new) in [("old.csv", false), ("new.csv", true)] {
        let rows = tracks
            .lines()
            .enumerate()
            .filter(|(at, row)| *at == 0 || row.contains("cam02") == is_new);
        site.write(name, String::from_iter(rows.map(|(_, row)| format!("{row}\n"))));
    }
    site
}

fn first_crop(site: &Site, manifest: &str) -> String {
    site.read(manifest).lines().nth(1).unwrap().split(',').next().unwrap().to_owned()
}

#[test]
fn tracks_give_a_model_that_takes_a_new_camera_and_uses_time() {
    let site = visited();
    let trained = site.run("train old.csv --preset fast -o m").out;
    assert_has(&trained, &["Joined:      cam00 and cam01", "sureness", "Travel time: cam0"]);
    let before = site.json("info m");
    assert_eq!(before["camera_means"], 2);
    assert!(before["joins"][0]["count"].as_u64().unwrap() > 30);

    let (crop, unseen) = (first_crop(&site, "new.csv"), ["not seen the camera `cam02`"]);
    assert_has(&site.run("index g tracks.csv --model m").err, &unseen);
    assert_has(&site.run(&format!("embed m {crop} --camera cam02 -o e.npy")).err, &unseen);
    assert_has(&site.run(&format!("search g {crop} --camera cam02")).err, &unseen);
    site.run("index bare new.csv --model m --no-crops");
    site.fails(1, "calibrate bare new.csv", &["no crop"]);
    let encoded = format!("Encoded {} items", site.read("new.csv").lines().count() - 1);
    assert_has(&site.run("calibrate g new.csv").out, &["Added the camera cam02", &encoded]);
    site.run("calibrate m new.csv");
    for after in [site.json("info m"), site.json("info g")] {
        assert_eq!(
            (&after["fingerprint"], &after["camera_means"]),
            (&before["fingerprint"], &3.into())
        );
    }
    let hits = site.json(&format!("search g {crop} --camera cam02"));
    assert!(hits["hits"][0]["distance"].as_f64().unwrap() < 1e-3);

    let search =
        format!("search g {} --camera cam00 --only-camera cam01", first_crop(&site, "old.csv"));
    let [early, late] = ["0", "150"].map(|at| site.json(&format!("{search} --at {at}")));
    assert_ne!(column(&early["hits"], "key"), column(&late["hits"], "key"));
}

#[test]
fn identify_answers_for_a_track_or_for_each_image() {
    let site = Site::with_people(70);
    let ask = "identify g a/03.png stranger.png --false-match-rate 0.01";
    site.draw("stranger.png", 500, 0);
    site.run("index g a");
    site.fails(1, ask, &["reid calibrate"]);

    site.run("train people.csv --preset fast -o m");
    site.run("index h people.csv --model m");
    let ask = ask.replace(" g ", " h ");
    assert_eq!(site.json(&ask)["answers"].as_array().unwrap().len(), 1);
    let answers = &site.json(&format!("{ask} --each"))["answers"];
    assert_eq!([&answers[0]["match"], &answers[0]["person"]], ["a/03.png", "p3"]);
    assert!(answers[1]["match"].is_null() && answers[1]["person"].is_null());
    assert_has(&site.run(&format!("{ask} --each")).out, &["a/03.png: p3", "stranger.png: unknown"]);
}

#[test]
fn eval_says_what_it_used() {
    let site = Site::with_people(12);
    let eval = "eval people.csv --preset fast --trials 1";
    for (flag, uses_labels) in [("", true), ("--no-labels", false)] {
        let result = &site.json(&format!("{eval} {flag}"))["results"][0];
        assert_eq!([&result["uses_labels"], &result["uses_time"]], [uses_labels, false]);
    }
    site.fails(1, &format!("{eval} --use-time"), &["needs times"]);
}

#[test]
fn a_network_joins_a_preset_or_stands_alone() {
    let site = Site::with_people(14);
    site.write("tiny.onnx", TINY);
    site.run("train people.csv --preset fast --network tiny.onnx -o joined");
    let said =
        site.command("embed joined people.csv -o e.npy").env("REID_ENGINE", "built-in").output();
    let said = String::from_utf8(said.unwrap().stderr).unwrap();
    assert!(said.contains("network runs on the built-in engine"), "{said}");
    let joined = site.json("info joined");
    assert_eq!((&joined["model"], &joined["camera_means"]), (&"fast + network".into(), &2.into()));

    let train = "train people.csv --network tiny.onnx --learner euclidean";
    let [plain, other] = ["", "--preprocessing fast-reid"].map(|flag| {
        site.run(&format!("{train} {flag} -o m"));
        site.run("embed m people.csv -o e.npy");
        read_npy(site.path("e.npy")).unwrap()
    });
    assert!(plain.ncols() == 24 && plain != other);
    site.fails(1, &format!("{train} -o tiny.onnx"), &["tiny.onnx"]);

    site.run(
        "train people.csv --embeddings e.npy --source tiny --camera-means --learner xqda -o m",
    );
    assert_eq!(site.json("info m")["camera_means"], 2);
    site.fails(1, "index g people.csv --embeddings e.npy --model m --source other", &["tiny"]);
}

#[test]
#[cfg(target_os = "linux")]
#[cfg_attr(not(onnx_runtime), ignore = "set REID_ONNX_RUNTIME to ONNX Runtime's library")]
fn an_installed_onnx_runtime_runs_unasked_but_none_from_the_current_folder() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let site = Site::with_people(4);
    site.write("tiny.onnx", TINY);
    let library = std::env::var("REID_ONNX_RUNTIME").unwrap();
    for folder in ["packages/onnxruntime/capi", "conda/lib", "onnxruntime/capi", "."] {
        // One that does not load is passed over.
        site.write(&format!("{folder}/libonnxruntime.so.0.1"), "damaged");
        symlink(&library, site.path(folder).join("libonnxruntime.so.1.99.0")).unwrap();
    }
    // Interpreters that only tell where they import from.
    for (environment, packages) in [("full", "packages"), ("bare", "")] {
        let python = format!("{environment}/bin/python3");
        site.write(
            &python,
            format!("#!/bin/sh\necho; echo .; echo '{}'\n", site.path(packages).display()),
        );
        std::fs::set_permissions(site.path(&python), PermissionsExt::from_mode(0o700)).unwrap();
    }
    let said = |variables: &[(&str, &std::path::Path)]| {
        let mut command =
            site.command("train people.csv --network tiny.onnx --learner euclidean -o m");
        String::from_utf8(command.env_clear().envs(variables.to_vec()).output().unwrap().stderr)
            .unwrap()
    };
    let [full, programs, bare, conda, here] =
        ["full", "full/bin", "bare", "conda", ""].map(|name| site.path(name));
    for variable in [("VIRTUAL_ENV", &*full), ("PATH", &programs), ("CONDA_PREFIX", &conda)] {
        assert!(said(&[variable]).contains("runs on ONNX Runtime"), "{variable:?}");
    }
    assert!(
        said(&[("PATH", &programs), ("REID_ENGINE", "built-in".as_ref())])
            .contains("runs on the built-in engine")
    );
    assert!(said(&[("REID_ENGINE", "fast".as_ref())]).contains("must be `built-in`"));
    // Whether the system has a library or not, the current folder adds none.
    assert_eq!(said(&[("VIRTUAL_ENV", &bare), ("LD_LIBRARY_PATH", &here)]), said(&[]));
}
