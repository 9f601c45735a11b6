use crate::{Site, assert_has};

#[test]
fn every_command_has_examples_in_its_help() {
    let site = Site::new();
    let overview = site.run("--help").out;
    for command in [
        "demo",
        "eval",
        "train",
        "link",
        "counts",
        "embed",
        "index",
        "search",
        "identify",
        "calibrate",
        "remove",
        "migrate",
        "backup",
        "info",
    ] {
        assert_has(&overview, &[&format!("\n  {command} ")]);
        let help = site.run(&format!("{command} --help")).out;
        assert_has(&help, &["Examples:", &format!("  reid {command}")]);
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_says_what_is_meant() {
    let cases = [
        ("", "Usage"),
        ("serach g q.png", "'search'"),
        ("eval people --preset thessis", "`thesis`"),
        ("eval people --protocol shufled", "`shuffled`"),
        ("eval people --features dens --learner eiml", "`dense`"),
        ("eval people --features dense --learner kisme", "`kissme`"),
        ("eval people --features dense --learner lmnn --set neighbours=2", "`neighbors`"),
        ("eval people --features dense --learner lmnn --set neighbors=many", "many"),
        ("eval people --features dense", "--learner"),
        ("eval people --preset thesis --learner eiml", "cannot be used with"),
        ("eval people --features dense --embeddings e.npy --learner eiml", "cannot be used with"),
        ("train people --features dense --learner eiml,kissme -o m", "one preset or learner"),
        ("train people", "--output"),
        ("index g", "IMAGES"),
        ("index g q.png --camera=", "camera"),
        ("search g q.png --top 0", "--top"),
        ("search g q.png --like k --unlike k", "both"),
        ("search g", "--key"),
        ("search g q.png --key k", "cannot be used with"),
        ("search g q.png --source osnet", "cannot be used with"),
        ("search g q.png --since yesterday", "yesterday"),
        ("search g q.png --since 9 --before 5", "earlier"),
        ("search g q.png --at 5 --refine", "cannot be used with"),
        ("identify g q.png", "--false-match-rate"),
        ("identify g q.png --false-match-rate 5", "between 0 and 1"),
        ("link t.csv", "--output"),
        ("link t.csv --features dense -o d", "--learner"),
        ("link t.csv --same door 1 -o d", "--same"),
        ("calibrate m", "TRACKS"),
        ("eval people --learner xqda", "--network"),
        ("eval people --preprocessing clip", "--network"),
        ("eval people --network n.onnx --preprocessing torchried", "torchreid"),
        ("eval people --network n.onnx --preset boosted", "boosted"),
        ("eval people --embeddings e.npy --learner xqda --network n.onnx", "cannot be used with"),
        ("train people --source osnet -o m", "--embeddings"),
        ("remove g", "KEY"),
        ("migrate g -o g", "another"),
        ("backup g", "--output"),
    ];
    let site = Site::new();
    for (line, word) in cases {
        site.fails(2, line, &[word]);
    }
}

#[test]
fn a_missing_file_exits_with_1_and_is_named() {
    let site = Site::new();
    for line in [
        "eval absent",
        "train absent -o m",
        "train people -o absent/m",
        "eval people --report absent/r.html",
        "embed absent q.png -o e.npy",
        "index g q.png --model absent",
        "search absent q.png",
        "identify absent q.png --false-match-rate 0.1",
        "calibrate absent tracks.csv",
        "train people --network absent -o m",
        "remove absent key",
        "info absent",
    ] {
        site.fails(1, line, &["error: ", "absent"]);
    }
    assert_eq!(site.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let site = Site::with_people(2);
    site.run("index g a");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = site.command("info g --keys").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn the_demo_writes_a_report_and_its_next_steps_work() {
    let site = Site::new();
    let printed = site.run("demo --out try");
    assert_eq!(printed.err, "", "progress is for terminals only");
    assert_has(&printed.out, &["tracks are", "IDF1", "generated"]);
    assert_has(&site.read("try/report.html"), &["Journeys", "Flows", "data:image/jpeg"]);

    let steps: Vec<_> =
        printed.out.lines().filter_map(|line| line.strip_prefix("  reid ")).collect();
    assert_eq!(steps.len(), 4);
    steps.into_iter().for_each(|step| drop(site.run(step)));
    assert_has(&site.read("try/hits.html"), &[" items"]);

    #[cfg(feature = "serve")]
    {
        let offered = printed.out.trim_end().rsplit_once("reid serve ").unwrap().1;
        let summary = crate::serving::Served::start(&site, offered).get("api/site").json();
        assert_eq!([&summary["has_pictures"], &summary["has_videos"]], [true, cfg!(ffmpeg)]);
        assert_eq!(printed.out.contains("install ffmpeg"), !cfg!(ffmpeg));
        let people = summary["person_count"].as_u64().unwrap();
        assert!(!cfg!(ffmpeg) || people.abs_diff(14) <= 3, "{people} people on the film");
    }
}
