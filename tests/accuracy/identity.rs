//! IDF1 on a real tracker's output.

use std::path::PathBuf;

use reid::data::{SiteFile, TrackRow};
use reid::eval::{IdentityScore, PersonBox};
use reid::link::Footage;
use reid::{Context, Linking, Pipeline, Preset};

fn boxes(rows: &[TrackRow]) -> Vec<PersonBox> {
    let person_box =
        |row: &TrackRow| Some(PersonBox::new(0, row.frame(), row.track()?, row.bounds()));
    rows.iter().filter_map(person_box).collect()
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn linking_mends_pets09s_tracker_and_leaves_its_true_tracks() {
    let pets = PathBuf::from(std::env::var_os("REID_DATA").unwrap()).join("PETS09-S2L1");
    let (pets, file) = (pets.canonicalize().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let [tracks, video] = ["gt.txt", "video.mp4"].map(|name| pets.join(name).display().to_string());
    std::fs::write(&file, format!("camera,tracks,frames\nview1,\"{tracks}\",\"{video}\"")).unwrap();
    let (truth, tracked) =
        (SiteFile::open(&file).unwrap(), SiteFile::open(pets.join("site.csv")).unwrap());

    for (site, floor) in [(&tracked, 0.655), (&truth, 0.91)] {
        let footage = Footage::read(site, &Context::new()).unwrap();
        let links =
            Linking::learning(Pipeline::preset(Preset::Balanced)).link_footage(&footage).unwrap();
        let rows = site.recordings()[0].rows().iter().zip(links.people());
        let found = rows.filter_map(|(row, &person)| {
            Some(PersonBox::new(0, row.frame(), person? as u64, row.bounds()))
        });
        let score =
            IdentityScore::of_boxes(&boxes(truth.recordings()[0].rows()), &Vec::from_iter(found));
        assert!(score.idf1() >= floor, "{score:?}");
    }
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn pets09_scores_as_in_py_motmetrics() {
    let pets = PathBuf::from(std::env::var_os("REID_DATA").unwrap()).join("PETS09-S2L1");
    let truth = tempfile::NamedTempFile::new().unwrap();
    let true_tracks = pets.join("gt.txt").canonicalize().unwrap();
    std::fs::write(&truth, format!("camera,tracks\nview1,\"{}\"", true_tracks.display())).unwrap();
    let (truth, site) =
        (SiteFile::read_truth(&truth).unwrap(), SiteFile::open(pets.join("site.csv")).unwrap());
    let view = &site.recordings()[0];

    let score = IdentityScore::of_boxes(&boxes(&truth[0].1), &boxes(view.rows()));
    for (ours, theirs) in
        [score.idf1(), score.idp(), score.idr()].into_iter().zip([0.429229, 0.442572, 0.416667])
    {
        assert!((ours - theirs).abs() < 1e-6, "{ours} for {theirs}");
    }
    let frames = view.frames(&Context::new()).unwrap();
    assert_eq!(frames.map(|frame| frame.unwrap().rows().len()).sum::<usize>(), view.rows().len());
}
