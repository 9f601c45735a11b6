//! An operator's corrections, on the command line.

use std::collections::BTreeSet;
use std::fs;

use reid::Context;
use reid::data::Film;

use crate::Site;

const LINK: &str = "link site.csv --preset fast -o out";

/// The frame and the second column of each row.
fn rows(site: &Site, file: &str) -> Vec<(u32, i64)> {
    let row = |line: &str| {
        let mut cells = line.split(',');
        (cells.next().unwrap().parse().unwrap(), cells.next().unwrap().parse().unwrap())
    };
    site.read(file).lines().map(row).collect()
}

#[test]
fn corrections_hold_teach_and_leave_the_others_alone() {
    let site = Site::new();
    Film::new().write(site.path(""), &Context::new()).unwrap();
    site.run(LINK);
    let model = || fs::read(site.path("out/site.model")).unwrap();
    let (tracks, before, first_model) =
        (rows(&site, "cam00.txt"), rows(&site, "out/cam00.txt"), model());
    let of_track = |track| Vec::from_iter((0..tracks.len()).filter(|&at| tracks[at].1 == track));
    let mut long = Vec::from_iter(tracks.iter().map(|row| row.1));
    long.sort_unstable();
    long.dedup();
    long.retain(|&track| {
        let own = of_track(track);
        own.len() > 12 && own.iter().all(|&at| before[at].1 == before[own[0]].1 && before[at].1 > 0)
    });
    let (split, denied) = (of_track(long[0]), of_track(long[1]));
    let fps = reid::data::SiteFile::open(site.path("site.csv")).unwrap().recordings()[0].fps();
    let seconds = f64::from(tracks[split[7]].0 - 1) / fps;

    // As a spreadsheet may save it.
    let (a, b) = (long[0], long[1]);
    let text = format!(
        "Fixes\n\nTrack;Camera;Start;End;Person;Group\n{a};cam00;;{seconds:.3};anna;Staff\n;;;;;\n{a};cam00;{seconds:.3};;=ben;\n"
    );
    site.write("fixes.csv", text);
    site.write("out/corrections.csv", format!("camera,track,person\ncam00,{b},-\n"));
    site.run(&format!("{LINK} --corrections fixes.csv"));
    let after = rows(&site, "out/cam00.txt");
    let (anna, ben) = (after[split[0]].1, after[split[7]].1);
    assert!(anna != ben && anna > 0 && ben > 0);
    assert!(
        split
            .iter()
            .enumerate()
            .all(|(place, &at)| after[at].1 == if place < 7 { anna } else { ben })
    );
    assert!(denied.iter().all(|&at| after[at].1 == -1));
    let mut others =
        (0..after.len()).filter(|at| before[*at].1 != before[split[0]].1 && !denied.contains(at));
    assert!(others.all(|at| before[at] == after[at]));
    assert!(site.read("out/visitors.csv").contains(",anna,staff,"));
    assert!(model() != first_model);

    site.write("fixes.csv", format!("camera,track,person\ncam00,{b},carl\n"));
    let link = format!("{LINK} --corrections fixes.csv");
    site.fails(1, &link, &["corrections.csv, row 2", "contradicts", "fixes.csv, row 2"]);
    site.write("fixes.csv", "camera,track,person\ncam00,99999,carl\n");
    site.fails(1, &link, &["fixes.csv, row 2", "no track `99999`"]);
    assert_eq!(rows(&site, "out/cam00.txt"), after);
}

#[test]
fn a_folders_own_corrections_hold_online_too() {
    let site = Site::new();
    Film::new().with_people(3).with_seconds(14.0).write(site.path(""), &Context::new()).unwrap();
    let track = rows(&site, "cam00.txt")[0].1;
    site.write("out/corrections.csv", format!("camera,track,person\ncam00,{track},anna\n"));
    site.run(&format!("{LINK} --online"));
    assert!(site.read("out/visits.csv").contains(&format!("anna,cam00,{track},")));
}

#[test]
fn erasing_somebody_from_a_folder_reaches_their_crops_rows_and_corrections() {
    let site = crate::linking::filmed("door");
    site.write("out/corrections.csv", "camera,track,person\ndoor,4,anna\ndoor,5,ben\n");
    site.write("out/notes.html", "<!DOCTYPE html>");
    site.run(&format!("{LINK} --report out/people.html"));
    let tracks = || {
        let footage = reid::link::Footage::open(site.path("out")).unwrap();
        let labels = footage.crops().labels().as_slice().iter();
        BTreeSet::from_iter(labels.map(|label| label.track().unwrap().parse::<u32>().unwrap()))
    };
    let before = rows(&site, "out/door.txt");
    assert_eq!(tracks(), [4, 5, 9].into());

    site.run("remove out --person anna");
    assert_eq!(tracks(), [5].into());
    let expected = before.iter().map(|&(frame, own)| (frame, if own == 1 { -1 } else { own }));
    assert_eq!(rows(&site, "out/door.txt"), Vec::from_iter(expected));
    for file in ["visits", "visitors", "corrections"] {
        let text = site.read(&format!("out/{file}.csv"));
        assert!(text.contains("ben") && !text.contains("anna"), "{text}");
    }
    assert!(!site.path("out/people.html").exists() && site.path("out/notes.html").exists());
    site.fails(1, "remove out --person anna", &["no visit has the person"]);
    assert_eq!(site.json("link out --preset fast -o out")["people"], 1);
}

#[test]
fn an_answered_question_is_a_correction_and_is_not_asked_again() {
    let (site, day) = (Site::new(), reid::data::Site::new().with_people(40).with_frames(2));
    day.write(site.path(""), &Context::new()).unwrap();
    let link = "link tracks.csv --preset fast -o out";
    site.run(link);
    let questions = site.read("out/questions.csv");
    let [header, first] = [0, 1].map(|row| questions.lines().nth(row).unwrap());
    let cells = Vec::from_iter(first.split(','));
    for (relation, is_same) in [("same", true), ("different", false)] {
        let answer = [&cells[..6], &[relation], &cells[7..]].concat().join(",");
        site.write("out/corrections.csv", format!("{header}\n{answer}\n"));
        site.run(link);
        let visits = site.read("out/visits.csv");
        let [a, b] = [&cells[..3], &cells[7..10]].map(|leg| {
            let mut rows = visits.lines().filter_map(|row| row.split_once(','));
            rows.find(|row| row.1.starts_with(&leg.join(","))).unwrap().0
        });
        assert_eq!(a == b, is_same);
        assert!(!site.read("out/questions.csv").contains(first));
    }
}

#[test]
fn corrections_count_before_linking_and_a_gallerys_hold_when_it_links_again() {
    let (site, link) = (crate::linking::filmed("door"), format!("{LINK} --gallery site.reid"));
    site.run(&link);
    site.write("out/corrections.csv", "camera,track,group\ndoor,5,Staff\n");
    assert_eq!(site.json("counts out")["staff"], 1);

    let gallery = reid::Gallery::open(site.path("site.reid")).unwrap();
    let has_track =
        || gallery.visits(&reid::Filter::new()).unwrap().into_iter().find(|own| own.track() == "9");
    let visit = has_track().unwrap();
    let stretch = reid::Stretch::new("door", "9").since(visit.start()).until(visit.end());
    gallery.write(reid::Batch::new().add_correction(&reid::Correction::nobody(stretch))).unwrap();
    site.run(&link);
    assert_eq!((has_track(), gallery.groups().unwrap().len()), (None, 1));
}
