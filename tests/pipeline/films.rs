//! Linking generated films, whose tracker makes mistakes.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use reid::data::{Film, SiteFile};
use reid::link::Footage;
use reid::track::cues::{Overlap, SharedFloors};
use reid::{Context, Linking, Links, Model, Pipeline, Preset};

use crate::scoring::{found_people, idf1, majority};
use crate::visitors::noise;

/// A minute of ten people under two cameras that share a floor.
static PLAIN: LazyLock<(Filmed, Links)> = LazyLock::new(|| linked(Film::new()));

/// A camera and a track's number.
type Track = (String, u64);

struct Filmed {
    footage: Footage,
    truth: Vec<Option<usize>>,
    /// The track and the frame of each row.
    rows: Vec<(Track, u64)>,
}

impl Filmed {
    fn of(film: Film) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let truth = film.write(folder.path(), &Context::new()).unwrap();
        Self::read(folder.path(), truth.people().to_vec())
    }

    fn read(folder: &Path, truth: Vec<Option<usize>>) -> Self {
        let site = SiteFile::open(folder.join("site.csv")).unwrap();
        let rows = site.recordings().iter().flat_map(|recording| {
            let rows = recording.rows().iter();
            rows.map(|row| ((recording.camera().to_owned(), row.track().unwrap()), row.frame()))
        });
        Self {
            footage: Footage::read(&site, &Context::new()).unwrap(),
            truth,
            rows: rows.collect(),
        }
    }

    fn link(&self, linking: Linking) -> Links {
        linking.link_footage(&self.footage).unwrap()
    }

    /// The IDF1 of `links`, and that of the tracker's own numbers.
    fn scores(&self, links: &Links) -> [f64; 2] {
        let tracks = Vec::from_iter(self.rows.iter().map(|row| Some(&row.0)));
        [idf1(&self.truth, links.people()), idf1(&self.truth, &tracks)]
    }

    fn rows_of(&self, person: Option<usize>) -> Vec<usize> {
        (0..self.truth.len()).filter(|&row| self.truth[row] == person).collect()
    }

    /// Each track's rows by their true person, the longest part first.
    fn parts(&self) -> BTreeMap<&Track, Vec<Vec<usize>>> {
        let mut parts = BTreeMap::<_, Vec<usize>>::new();
        for (row, (track, _)) in self.rows.iter().enumerate() {
            parts.entry((track, self.truth[row])).or_default().push(row);
        }
        let (mut parts, mut tracks) = (Vec::from_iter(parts), BTreeMap::<_, Vec<_>>::new());
        parts.sort_by_key(|(_, rows)| usize::MAX - rows.len());
        parts
            .into_iter()
            .for_each(|((track, _), rows)| tracks.entry(track).or_default().push(rows));
        tracks
    }

    #[track_caller]
    fn assert_well_linked(&self, links: &Links) {
        let ([linked, unlinked], count) = (self.scores(links), links.person_count());
        let people = HashSet::<_>::from_iter(self.truth.iter().flatten()).len();
        let figures = format!("IDF1 {linked:.1} from {unlinked:.1}, {count} people of {people}");
        println!("{figures}");
        assert!(linked > 80.0 && linked > unlinked + 25.0, "{figures}");
        assert!((people - 1..=people + 2).contains(&count), "{figures}");
    }

    #[track_caller]
    fn assert_unharmed(&self, links: &Links) {
        let [linked, unlinked] = self.scores(links);
        println!("IDF1 {linked:.1} from {unlinked:.1}, {} people", links.person_count());
        assert!(linked >= unlinked, "{linked:.1} against {unlinked:.1}");
    }
}

fn fast() -> Linking {
    Linking::learning(Pipeline::preset(Preset::Fast))
}

fn linked(film: Film) -> (Filmed, Links) {
    let filmed = Filmed::of(film);
    let links = filmed.link(fast());
    (filmed, links)
}

fn overlaps(model: &Model) -> &[Overlap] {
    model.cues().find_map(|cue| cue.downcast_ref()).map_or(&[], SharedFloors::overlaps)
}

#[test]
fn a_shared_floor_gives_about_the_true_people() {
    let (filmed, links) = &*PLAIN;
    filmed.assert_well_linked(links);
    assert!(links.findings().concat().contains("cam00 and cam01 share a floor"));
    let range = links.count_range().unwrap();
    assert!(range.contains(&links.person_count()) && range.end() - range.start() <= 3, "{range:?}");
}

#[test]
fn a_clock_that_is_off_is_found_and_said() {
    let (filmed, links) = linked(Film::new().with_clock_offset(1, 40.0));
    let [overlap] = overlaps(links.model()) else { panic!("{:?}", links.findings()) };
    assert!((overlap.clock_offset() - 40.0).abs() < 0.2, "{overlap}");
    let sentence = format!("the clock of cam01 is {:.1} s ahead", overlap.clock_offset());
    assert!(links.findings().concat().contains(&sentence), "{:?}", links.findings());
    filmed.assert_well_linked(&links);
}

#[test]
fn of_three_cameras_only_two_share_a_floor() {
    let (filmed, links) =
        linked(Film::new().with_rooms(&[2, 1]).with_people(12).with_seconds(80.0));
    let pairs = Vec::from_iter(overlaps(links.model()).iter().map(Overlap::cameras));
    assert_eq!(pairs, [["cam00", "cam01"]]);
    // Twelve people are too few to learn how the third camera differs, so some stay split there.
    let [linked, unlinked] = filmed.scores(&links);
    assert!(linked > unlinked + 25.0, "{linked:.1} against {unlinked:.1}");
}

#[test]
fn the_saved_model_keeps_the_floor_and_a_moved_camera_harms_nothing() {
    let learned = PLAIN.1.model();
    let model = Model::from_bytes(&learned.to_bytes().unwrap(), &reid::registry()).unwrap();
    assert_eq!((overlaps(&model), overlaps(&model).len()), (overlaps(learned), 1));

    let moved = Filmed::of(Film::new().with_seed(1).with_moved(1));
    let linking = Linking::new(model.clone());
    let [with, without] =
        [linking.clone(), linking.without_cue("floor")].map(|own| moved.link(own));
    let stale = overlaps(&model)[0].homography();
    assert!(overlaps(with.model()).iter().all(|own| own.homography() != stale));
    let scores = [&with, &without].map(|links| moved.scores(links)[0]);
    assert!(scores[0] >= scores[1], "{scores:?}");
    moved.assert_unharmed(&with);
}

#[test]
fn furniture_is_nobody() {
    let (filmed, links) = &*PLAIN;
    let things = filmed.rows_of(None);
    let taken = things.iter().filter(|&&row| links.people()[row].is_some()).count();
    assert!(things.len() > 100 && 10 * taken < things.len(), "{taken} of {}", things.len());
    assert_eq!(links.person_count(), found_people(&filmed.truth, links.people()));

    let rows = filmed.rows.iter().zip(links.people());
    let assigned = HashSet::<_>::from_iter(rows.filter_map(|(row, own)| own.and(Some(&row.0))));
    assert_eq!(links.unassigned_track_count(), filmed.parts().len() - assigned.len());
}

#[test]
fn a_guard_who_stands_still_and_walks_off_is_somebody() {
    let (filmed, links) = linked(Film::new().with_people(6).with_guard(40.0));
    let rows = filmed.rows_of(Some(0));
    let guard = majority(links.people(), &rows);
    let kept = rows.iter().filter(|&&row| links.people()[row] == guard).count();
    assert!(guard.is_some() && 5 * kept > 4 * rows.len(), "{guard:?}: {kept} of {}", rows.len());
}

#[test]
fn look_alikes_are_never_under_not_linking() {
    let (filmed, links) = linked(Film::new().with_rooms(&[1, 1]).with_look_alike_share(1.0));
    filmed.assert_unharmed(&links);
}

#[test]
fn a_site_where_few_recur_is_never_under_not_linking() {
    let film = Film::new().with_rooms(&[1, 1]).with_people(20).with_recurring_share(0.1);
    // A perfect tracker leaves next to nothing to gain, so every wrong link shows.
    for has_mistakes in [true, false] {
        let (filmed, links) = linked(film.clone().with_mistakes(has_mistakes));
        filmed.assert_unharmed(&links);
    }
}

#[test]
fn nobody_has_two_boxes_in_a_frame() {
    let (filmed, links) = &*PLAIN;
    let repeats = |people: &[Option<usize>]| {
        let boxes = filmed.rows.iter().zip(people).filter(|(_, person)| person.is_some());
        let mut seen = HashSet::new();
        boxes.filter(|&(((camera, _), frame), own)| !seen.insert((camera, frame, own))).count()
    };
    assert!(repeats(&filmed.truth) > 0, "the film has no duplicates");
    assert_eq!(repeats(links.people()), 0);
}

#[test]
fn the_order_of_the_rows_and_the_numbers_of_the_tracks_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let truth = Film::new().write(folder.path(), &Context::new()).unwrap();
    let mut old_rows = Vec::new();
    for name in ["cam00.txt", "cam01.txt"] {
        let text = fs::read_to_string(folder.path().join(name)).unwrap();
        let mut lines = Vec::from_iter(text.lines().zip(old_rows.len()..));
        lines.sort_by_key(|line| noise(line).to_bits());
        old_rows.extend(lines.iter().map(|line| line.1));
        let renumbered = lines.iter().map(|(line, _)| {
            let (frame, (track, rest)) =
                line.split_once(',').map(|(a, b)| (a, b.split_once(',').unwrap())).unwrap();
            format!("{frame},{},{rest}\n", track.parse::<u64>().unwrap() * 389 % 1009)
        });
        fs::write(folder.path().join(name), String::from_iter(renumbered)).unwrap();
    }
    let reordered = |all: &[Option<usize>]| Vec::from_iter(old_rows.iter().map(|&row| all[row]));
    let (links, before) =
        (Filmed::read(folder.path(), reordered(truth.people())).link(fast()), &PLAIN.1);
    assert!(links.people() == reordered(before.people()));
    assert_eq!((links.links(), links.findings()), (before.links(), before.findings()));
}

#[test]
fn a_pin_does_not_undo_a_correct_cut_in_its_tracks() {
    let (filmed, links) = &*PLAIN;
    let tracks = filmed.parts();
    let is_cut_rightly = |parts: &[Vec<usize>]| {
        let [most, rest, ..] = parts else { return false };
        let given = [most, rest].map(|rows| majority(links.people(), rows));
        rest.len() >= 10
            && most.len() >= 2 * rest.len()
            && given[0] != given[1]
            && given[1].is_some()
    };
    let cut = Vec::from_iter(tracks.iter().filter(|(_, parts)| is_cut_rightly(parts)).take(2));
    assert!(!cut.is_empty(), "no swap was cut");
    for (track, parts) in cut {
        let person = filmed.truth[parts[0][0]];
        let others = tracks.iter().filter(|(other, own)| {
            other.0 != track.0 && own.len() == 1 && filmed.truth[own[0][0]] == person
        });
        let (other, own) = others.max_by_key(|(_, own)| own[0].len()).unwrap();
        let names = [track, other].map(|track| track.1.to_string());
        let pinned = filmed.link(fast().with_same((&track.0, &names[0]), (&other.0, &names[1])));
        let [most, rest, partner] =
            [&parts[0], &parts[1], &own[0]].map(|rows| majority(pinned.people(), rows));
        assert!(most.is_some() && most == partner, "{track:?} and {other:?} are not joined");
        assert!(rest.is_some() && rest != most, "the cut in {track:?} is undone");
    }
}

#[test]
fn each_link_has_shares_that_add_up() {
    let links = &PLAIN.1;
    let mut cues = HashSet::new();
    for link in links.links() {
        let evidence = links.evidence(link).unwrap();
        let sum = evidence.shares().fold(evidence.prior(), |sum, (_, share)| sum + share);
        assert!((sum - evidence.log_odds()).abs() < 1e-2, "{evidence:?}");
        // Rivals may only lower the probability.
        let most = 1.0 / (1.0 + (-sum).exp()) + 1e-4;
        assert!((0.0..=most).contains(&link.confidence()), "{link:?}: {evidence:?}");
        let [a, b] = link.legs().map(|leg| links.legs()[leg].person());
        assert_eq!(a, b);
        cues.extend(evidence.shares().map(|share| share.0));
    }
    assert!(["motion", "floor", "looks"].iter().all(|cue| cues.contains(cue)), "{cues:?}");
}

#[test]
fn each_leg_but_a_persons_first_has_a_link() {
    let links = &PLAIN.1;
    assert_eq!(links.links().len(), links.legs().len() - links.person_count());
}

#[test]
fn near_misses_are_two_people_each_with_the_probability_of_their_shares() {
    let (_, links) =
        linked(Film::new().with_rooms(&[1, 1]).with_look_alike_share(0.6).with_seed(2));
    assert!(!links.near_misses().is_empty());
    assert!(links.near_misses().is_sorted_by(|a, b| a.confidence() >= b.confidence()));
    for miss in links.near_misses() {
        let evidence = links.evidence(miss).unwrap();
        let probability = 1.0 / (1.0 + (-evidence.log_odds()).exp());
        assert!((miss.confidence() - probability).abs() < 1e-4, "{miss:?}: {evidence:?}");
        let [a, b] = miss.legs().map(|leg| links.legs()[leg].person());
        assert!(a != b && probability <= 0.5, "{miss:?}: {evidence:?}");
    }
}
