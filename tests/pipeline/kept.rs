//! From frames to people with a detector, and reading each recording only once.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use reid::data::{KeptRecording, SiteFile, write_png};
use reid::link::{Footage, Origin, Output, Tracking};
use reid::{
    BoundingBox, CancelToken, Context, Detector, ErrorKind, Event, Image, ImageView, Linking,
    Links, Pipeline, Preset, Result, ScoredBox,
};

const FRAMES: usize = 120;
const FLOOR: [u8; 3] = [100; 3];

/// At 15 frames a second, somebody in red walks for two seconds and stands for two. Then somebody in
/// blue does.
fn left_in(frame: usize) -> usize {
    3 * (frame % 60).min(30)
}

fn draw(frame: usize) -> Image {
    let coat = |y: usize| if frame < 60 { [250, 2 * y as u8, 0] } else { [0, 2 * y as u8, 250] };
    let is_person =
        |x, y| (left_in(frame)..left_in(frame) + 24).contains(&x) && (10..80).contains(&y);
    Image::from_fn(128, 96, |x, y| if is_person(x, y) { coat(y) } else { FLOOR }).unwrap()
}

/// Finds what is not floor, and counts its looks.
#[derive(Debug, Clone, Default)]
struct NotFloor {
    looks: Arc<AtomicUsize>,
    version: u32,
}

impl NotFloor {
    fn take_looks(&self) -> usize {
        self.looks.swap(0, Ordering::Relaxed)
    }
}

impl Detector for NotFloor {
    fn detect(&self, frame: ImageView<'_>) -> Result<Vec<ScoredBox>> {
        self.looks.fetch_add(1, Ordering::Relaxed);
        let left = frame.row(40).chunks(3).position(|pixel| pixel != FLOOR);
        let bounds = left.map(|left| BoundingBox::new(left as f32, 10.0, 24.0, 70.0));
        Ok(Vec::from_iter(bounds.map(|bounds| ScoredBox::new(bounds, 0.9))))
    }

    fn fingerprint(&self) -> String {
        self.version.to_string()
    }
}

struct Place {
    folder: tempfile::TempDir,
    detector: NotFloor,
}

impl Place {
    fn new() -> Self {
        let place = Self { folder: tempfile::tempdir().unwrap(), detector: NotFloor::default() };
        for camera in ["door", "hall"] {
            fs::create_dir(place.path(camera)).unwrap();
            for frame in 0..FRAMES {
                write_png(place.path(&format!("{camera}/{:03}.png", frame + 1)), &draw(frame))
                    .unwrap();
            }
        }
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn site(&self, rows: &str) -> SiteFile {
        fs::write(self.path("site.csv"), format!("camera,tracks,frames,fps,start\n{rows}"))
            .unwrap();
        SiteFile::list(self.path("site.csv")).unwrap()
    }

    fn tracking(&self) -> Tracking {
        Tracking::new().with_detector(self.detector.clone()).with_folder(self.path("kept"))
    }

    fn track(&self, rows: &str) -> Vec<KeptRecording> {
        self.tracking().run(&self.site(rows)).unwrap()
    }
}

const BOTH: &str = "hall,,hall,15,20\ndoor,,door,15,0\n";

/// The result, and whether any crop was described for it.
fn link(linking: Linking, folder: &Path) -> (Links, bool) {
    let stages = Arc::new(Mutex::new(BTreeSet::new()));
    let heard = Arc::clone(&stages);
    let cx = Context::new().with_observer(move |event| {
        if let Event::Progress { stage, .. } = event {
            heard.lock().unwrap().insert((*stage).to_owned());
        }
    });
    let links = linking.with_context(cx).link_footage(&Footage::open(folder).unwrap()).unwrap();
    let stages = stages.lock().unwrap();
    (links, stages.contains("extracting") || stages.contains("embedding"))
}

fn fast() -> Linking {
    Linking::learning(Pipeline::preset(Preset::Fast))
}

#[test]
fn few_looks_give_a_box_in_every_frame() {
    let place = Place::new();
    let kept = place.track("door,,door,15,100\n").remove(0);
    // Five a second while somebody walks.
    assert_eq!(place.detector.take_looks(), 2 * 11);
    let rows = kept.rows().unwrap();
    let frames = Vec::from_iter(rows.iter().map(|own| own.1.frame() as usize));
    assert_eq!(frames, Vec::from_iter((1..=58).chain(61..=118)));
    for (frame, (time, row)) in frames.into_iter().zip(rows) {
        assert!((time.seconds() - 100.0 - (frame - 1) as f64 / 15.0).abs() < 1e-5);
        assert!((row.bounds()[0] - left_in(frame - 1) as f64).abs() < 1e-3, "{row:?}");
        assert_eq!(row.track(), Some(1 + u64::from(frame > 60)));
    }
    let crop = kept.crops().unwrap()[0].load().unwrap();
    let drawn = draw(0).view().crop(BoundingBox::new(0.0, 10.0, 24.0, 70.0)).unwrap().to_image();
    assert_eq!(crop.rgb().len(), drawn.rgb().len());
    assert!(crop.rgb().iter().zip(drawn.rgb()).all(|(a, b)| a.abs_diff(*b) < 8));
    let still = kept.still().unwrap().unwrap();
    assert!(still.rgb().chunks(3).all(|pixel| pixel[0].abs_diff(pixel[2]) < 8), "a coat shows");
}

#[test]
fn only_what_has_changed_is_read_again() {
    let mut place = Place::new();
    // The run is stopped in its second recording.
    let token = CancelToken::new();
    let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |event| {
        if matches!(event, Event::Progress { done: 9.., total: 16, .. }) {
            token.cancel();
        }
    });
    let stopped = place.tracking().with_context(cx).run(&place.site(BOTH));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    place.detector.take_looks();
    let recordings_read =
        |place: &Place, rows| (place.track(rows), place.detector.take_looks() / 22).1;
    assert_eq!([recordings_read(&place, BOTH), recordings_read(&place, BOTH)], [1, 0]);

    let later = "hall,,hall,15,50\ndoor,,door,15,0\n";
    assert_eq!(recordings_read(&place, later), 0);
    let kept = KeptRecording::in_folder(place.path("kept")).unwrap();
    let starts = kept.iter().map(|own| (own.camera(), own.span().start().seconds()));
    assert_eq!(Vec::from_iter(starts), [("hall", 50.0), ("door", 0.0)]);

    write_png(place.path("door/120.png"), &draw(0)).unwrap();
    assert_eq!(recordings_read(&place, later), 1);
    place.detector.version += 1;
    assert_eq!(recordings_read(&place, later), 2);

    let file = kept[0].path().unwrap();
    let bytes = fs::read(file).unwrap();
    fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(Footage::open(place.path("kept")).unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(recordings_read(&place, later), 1);

    let at = bytes.windows(11).rposition(|own| own == b"\"version\":1").unwrap();
    fs::write(file, [&bytes[..at + 10], b"2", &bytes[at + 11..]].concat()).unwrap();
    assert_eq!(Footage::open(place.path("kept")).unwrap_err().kind(), ErrorKind::NewerVersion);
}

#[test]
fn looks_are_learned_once_for_each_pipeline_and_can_be_erased() {
    let place = Place::new();
    place.track(BOTH);
    let kept = &place.path("kept");
    link(Linking::learning(Pipeline::preset(Preset::Fast).with_camera_means()), kept);
    let (first, was_described) = link(fast(), kept);
    assert!(was_described && first.legs().len() == 4);
    let resuming = || Linking::resuming(&Footage::open(kept).unwrap()).unwrap();
    for linking in [fast(), resuming()] {
        let (again, was_described) = link(linking, kept);
        assert!(!was_described);
        assert_eq!((again.links(), again.people()), (first.links(), first.people()));
        assert_eq!(again.model().fingerprint(), first.model().fingerprint());
    }

    let person = first.people()[0];
    let erased = Footage::open(kept).unwrap().erase_crops(|row| first.people()[row] == person);
    assert!(erased.unwrap() > 0);
    let footage = Footage::open(kept).unwrap();
    for (recording, people) in footage.split(first.people()) {
        let crops = recording.crops().unwrap();
        assert!(crops.iter().all(|crop| people[crop.row()] != person && crop.load().is_ok()));
        let bytes = fs::read(recording.path().unwrap()).unwrap();
        let scans = bytes.windows(4).filter(|own| *own == [0xFF, 0xDA, 0, 12]).count();
        assert_eq!(scans, crops.len() + 1, "the file holds the other crops and the still");
    }
    assert!(!link(resuming(), kept).1);
}

#[test]
fn a_result_holds_its_own_recordings_and_the_trackers_text() {
    let place = Place::new();
    place.track(BOTH);
    let line = |frame: usize, id: usize| {
        format!("{},{id},{}.0,10,24,70,0.50\n", frame + 1, left_in(frame))
    };
    // Every box has a number of its own.
    let rows = String::from_iter((0..FRAMES).map(|frame| line(frame, 500 + frame)));
    fs::write(place.path("door.txt"), format!("# by hand\n{rows}")).unwrap();
    let site = place.site("door,door.txt,door,15,0\n");
    let (footage, warnings) = crate::with_warnings(|cx| Footage::read(&site, &cx).unwrap());
    assert!(warnings.contains("tracked again"), "{warnings}");
    let links = fast().link_footage(&footage).unwrap();
    assert_eq!(links.track_count(), 2);

    let kept = place.path("kept");
    let output = || Output::new(&kept, Origin::Footage(&footage), false);
    output().write(&links).unwrap();
    let people = links.people().iter().enumerate();
    let rows = String::from_iter(people.map(|(frame, person)| line(frame, person.unwrap())));
    assert_eq!(fs::read_to_string(kept.join("door.txt")).unwrap(), format!("# by hand\n{rows}"));
    assert_eq!(link(fast(), &kept).0.people(), links.people());

    output().without_crops().write(&links).unwrap();
    let [recording] = &KeptRecording::in_folder(&kept).unwrap()[..] else { panic!("stale files") };
    assert!(recording.crops().unwrap().is_empty() && recording.rows().unwrap().len() == FRAMES);
    assert_eq!(fs::read_dir(KeptRecording::subfolder(&kept)).unwrap().count(), 1);
    assert!(Footage::open(&kept).unwrap_err().to_string().contains("without crops"));
}
