//! IDF1 on a real tracker's output.

use std::collections::HashMap;
use std::path::PathBuf;

use reid::data::{SiteFile, TrackRow, TrueTracks};
use reid::eval::{IdentityScore, PersonBox};
use reid::link::Footage;
use reid::{Context, Linking};

fn boxes(rows: &[TrackRow]) -> Vec<PersonBox> {
    let person_box =
        |row: &TrackRow| Some(PersonBox::new(0, row.frame(), row.track()?, row.bounds()));
    rows.iter().filter_map(person_box).collect()
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn linking_leaves_pets09s_true_tracks_whole_and_knows_who_comes_back() {
    let pets = PathBuf::from(std::env::var_os("REID_DATA").unwrap()).join("PETS09-S2L1");
    let (pets, file) = (pets.canonicalize().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let [tracks, video] = ["gt.txt", "video.mp4"].map(|name| pets.join(name).display().to_string());
    std::fs::write(&file, format!("camera,tracks,frames\nview1,\"{tracks}\",\"{video}\"")).unwrap();
    let site = SiteFile::open(&file).unwrap();
    let footage = Footage::read(&site, &Context::new()).unwrap();
    let links = Linking::default().link_footage(&footage).unwrap();

    let mut tracks = HashMap::<_, HashMap<_, usize>>::new();
    for (row, person) in site.recordings()[0].rows().iter().zip(links.people()) {
        let own = tracks.entry(row.track()).or_default();
        person.iter().for_each(|&person| *own.entry(person).or_default() += 1);
    }
    let whole: usize = tracks.values().filter_map(|people| people.values().max()).sum();
    assert!(100 * whole >= 95 * links.people().len(), "{whole} of {}", links.people().len());
    // The 19 published tracks show ten people.
    assert!((9..=13).contains(&links.person_count()), "{}", links.person_count());
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn pets09_scores_as_in_py_motmetrics() {
    let pets = PathBuf::from(std::env::var_os("REID_DATA").unwrap()).join("PETS09-S2L1");
    let truth = tempfile::NamedTempFile::new().unwrap();
    let true_tracks = pets.join("gt.txt").canonicalize().unwrap();
    std::fs::write(&truth, format!("camera,tracks\nview1,\"{}\"", true_tracks.display())).unwrap();
    let (truth, site) =
        (TrueTracks::read_all(&truth).unwrap(), SiteFile::open(pets.join("site.csv")).unwrap());
    let view = &site.recordings()[0];

    let score = IdentityScore::of_boxes(&boxes(truth[0].people()), &boxes(view.rows()));
    for (ours, theirs) in
        [score.idf1(), score.idp(), score.idr()].into_iter().zip([0.429229, 0.442572, 0.416667])
    {
        assert!((ours - theirs).abs() < 1e-6, "{ours} for {theirs}");
    }
    let frames = view.frames(&Context::new()).unwrap();
    assert_eq!(frames.map(|frame| frame.unwrap().rows().len()).sum::<usize>(), view.rows().len());
}
