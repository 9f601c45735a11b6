//! What `reid link` leaves in its folder, and whom it counts.

use crate::linking::filmed;

const LINK: &str = "link site.csv --preset fast";

#[test]
fn a_folder_keeps_the_truth_and_the_users_files_and_nothing_stale() {
    let site = filmed("=door");
    site.write("gt/=door.txt", site.read("rows.txt"));
    site.write("gt/truth.csv", "camera,tracks\n=door,=door.txt\n");
    site.fails(1, &format!("{LINK} --truth gt/truth.csv -o gt"), &["input of the same call"]);
    assert_eq!(site.read("gt/=door.txt"), site.read("rows.txt"));

    site.run(&format!("{LINK} -o new --report ./new/pages/people.html"));
    assert!(site.read("new/visits.csv").contains(",'=door,"));
    #[cfg(unix)]
    for entry in site.path("new").read_dir().unwrap() {
        let (entry, others) = (entry.unwrap(), 0o077);
        let mode = std::os::unix::fs::MetadataExt::mode(&entry.metadata().unwrap());
        assert_eq!(mode & others, 0, "{entry:?}");
    }

    site.write("new/notes.txt", "the user's");
    site.write("site.csv", "camera,tracks,frames,fps\nhall,rows.txt,frames,5\n");
    site.run("link site.csv --model new/site.model -o new");
    let exists = |name| site.path("new").join(name).exists();
    assert_eq!(
        ["hall.txt", "notes.txt", "site.model", "=door.txt"].map(exists),
        [true, true, true, false]
    );
}

#[test]
fn a_twin_track_a_poster_and_a_car_are_no_visitors() {
    let site = filmed("door");
    let mut rows = site.read("rows.txt").replace('\n', ",0\n");
    for frame in 1..=45 {
        rows += &format!("{frame},70,{},1,47,126,1,0\n", 251 + frame);
        rows += &format!("{frame},{},{},20,40,100,0.6,0\n", 80 + frame / 15, 195 + frame % 2);
        rows += &format!("{frame},90,{},90,60,30,1,2\n", 4 * frame);
    }
    site.write("rows.txt", rows);
    // At this rate the poster stays for 30 seconds, which is longer than a person pauses.
    site.write("site.csv", "camera,tracks,frames,fps\ndoor,rows.txt,frames,1.5\n");
    assert_eq!(site.json(&format!("{LINK} -o out"))["people"], 2);
}
