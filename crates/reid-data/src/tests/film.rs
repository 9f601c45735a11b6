use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use reid_core::{CancelToken, Context, ErrorKind};

use super::{Folder, assert_fails};
use crate::{Film, SiteFile, read_image};

/// A row as it is read back, with its true person.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Seen {
    camera: usize,
    frame: u64,
    time: f64,
    track: u64,
    person: Option<usize>,
    bounds: [f64; 4],
}

impl Seen {
    fn feet(&self) -> [f64; 2] {
        let [left, top, width, height] = self.bounds;
        [left + width / 2.0, top + height]
    }

    fn is_whole(&self) -> bool {
        let [left, top, width, height] = self.bounds;
        left > 0.1 && top > 0.1 && left + width < 319.9 && top + height < 239.9
    }

    fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (self.bounds, other.bounds);
        (self.camera, self.frame) == (other.camera, other.frame)
            && (0..2).all(|i| a[i] < b[i] + b[i + 2] && b[i] < a[i] + a[i + 2])
    }
}

fn write(film: &Film) -> (Folder, Vec<Seen>) {
    let folder = Folder::new();
    let truth = film.write(folder.path(""), &Context::new()).unwrap();
    let site = SiteFile::open(folder.path("site.csv")).unwrap();
    assert_eq!(site.warnings(), [""; 0]);
    let (mut people, mut rows) = (truth.people().iter(), Vec::new());
    for (camera, recording) in site.recordings().iter().enumerate() {
        for row in recording.rows() {
            let (frame, track, bounds) = (row.frame(), row.track().unwrap(), row.bounds());
            let (time, person) = (recording.time_of(frame).seconds(), *people.next().unwrap());
            rows.push(Seen { camera, frame, time, track, person, bounds });
        }
    }
    assert_eq!(people.next(), None);
    let seen: BTreeSet<_> = rows.iter().filter_map(|row| row.person).collect();
    assert_eq!(truth.person_count(), seen.len());
    (folder, rows)
}

fn perfect() -> Film {
    Film::new().with_mistakes(false).with_fps(1.0)
}

fn short() -> Film {
    Film::new().with_people(4).with_seconds(12.0).with_fps(1.0)
}

fn grouped<K: Ord>(rows: &[Seen], key: impl Fn(&Seen) -> K) -> Vec<Vec<Seen>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| groups.entry(key(row)).or_default().push(*row));
    groups.into_values().collect()
}

fn tracks(rows: &[Seen]) -> Vec<Vec<Seen>> {
    grouped(rows, |row| (row.camera, row.track))
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

static PERFECT: LazyLock<Vec<Seen>> = LazyLock::new(|| write(&perfect().with_fps(5.0)).1);
static FLAWED: LazyLock<Vec<Seen>> = LazyLock::new(|| write(&Film::new()).1);

#[test]
fn the_same_seed_gives_the_same_bytes_and_no_other_film_overwrites_them() {
    let (folder, rows) = write(&short());
    let again = |film: Film| film.write(folder.path(""), &Context::new());
    assert!(again(short()).unwrap().people().iter().eq(rows.iter().map(|row| &row.person)));
    assert_fails(again(short().with_seed(1)), ErrorKind::Io, &["already there"]);
    assert_fails(again(short().with_place(1)), ErrorKind::Io, &["already there"]);
}

#[test]
fn the_frames_are_read_with_their_rows() {
    let (folder, rows) = write(&short().with_fps(2.5).with_rooms(&[1]));
    assert_eq!(fs::read_dir(folder.path("cam00")).unwrap().count(), 30);
    let site = SiteFile::open(folder.path("site.csv")).unwrap();
    assert_eq!(site.recordings()[0].fps(), 2.5);
    let frames = site.recordings()[0].frames(&Context::new()).unwrap().map(Result::unwrap);
    let frames: Vec<_> = frames.collect();
    assert!(
        frames.iter().all(|frame| (frame.image().width(), frame.image().height()) == (320, 240))
    );
    assert_eq!(frames.iter().map(|frame| frame.rows().len()).sum::<usize>(), rows.len());
}

#[test]
fn boxes_shrink_with_distance_and_end_at_the_edge() {
    assert_eq!(grouped(&PERFECT, |row| row.person).len(), 10);
    let mut whole: Vec<_> = PERFECT.iter().filter(|row| row.is_whole()).collect();
    assert!((PERFECT.len() / 2..PERFECT.len()).contains(&whole.len()));
    whole.sort_by(|a, b| a.feet()[1].total_cmp(&b.feet()[1]));
    let [far, near] = [whole[0], whole[whole.len() - 1]].map(|row| row.bounds[3]);
    assert!((45.0..65.0).contains(&far) && (90.0..125.0).contains(&near), "{far} {near}");
    for Seen { bounds: [left, top, width, height], .. } in FLAWED.iter() {
        assert!(left.min(*top) >= 0.0 && left + width < 320.02 && top + height < 240.02);
    }
}

#[test]
fn people_walk_at_their_speed_and_pause() {
    let mut speeds = Vec::new();
    for track in tracks(&PERFECT) {
        let steps = track.windows(2).filter(|pair| pair.iter().all(Seen::is_whole));
        speeds.extend(steps.map(|it| 5.0 * distance(it[0].feet(), it[1].feet()) / it[0].bounds[3]));
    }
    speeds.sort_by(f64::total_cmp);
    // Only a walk across the view shows its full speed.
    let brisk = speeds[speeds.len() * 4 / 5];
    assert!(speeds[speeds.len() / 50] == 0.0 && (0.65..1.0).contains(&brisk), "{brisk}");
}

/// The worst error, in pixels, of a least-squares homography between the feet in cameras 0 and 1.
fn homography_error(rows: &[Seen]) -> f64 {
    let mut equations = Vec::new();
    for group in grouped(rows, |row| (row.person, (row.time * 100.0).round() as i64)) {
        if let [a, b] = group[..]
            && a.is_whole()
            && b.is_whole()
        {
            let ([x, y], [u, v]) = (a.feet(), b.feet());
            equations.push([x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y, u]);
            equations.push([0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y, v]);
        }
    }
    assert!(equations.len() > 100);
    let entry = |i: usize, j: usize| equations.iter().map(|row| row[i] * row[j]).sum();
    let mut normal: [[f64; 9]; 8] = std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j)));
    for i in 0..8 {
        let pivot = normal[i].map(|value| value / normal[i][i]);
        normal = normal.map(|row| std::array::from_fn(|j| row[j] - row[i] * pivot[j]));
        normal[i] = pivot;
    }
    let h = normal.map(|row| row[8]);
    let error = |row: &[f64; 9]| {
        let scale = 1.0 + h[6] * (row[0] + row[3]) + h[7] * (row[1] + row[4]);
        (((0..8).map(|i| row[i] * h[i]).sum::<f64>() - row[8]) / scale).abs()
    };
    equations.iter().map(error).fold(0.0, f64::max)
}

#[test]
fn one_homography_relates_the_feet_unless_a_clock_is_off() {
    assert!(homography_error(&PERFECT) < 0.2);
    assert!(homography_error(&write(&perfect().with_clock_offset(1, 2.0)).1) > 20.0);
}

#[test]
fn a_clock_offset_changes_only_the_times() {
    let (right, wrong) = (write(&short()).1, write(&short().with_clock_offset(1, -1.125)).1);
    let shifted = |row: &Seen| Seen { time: row.time - 1.125 * row.camera as f64, ..*row };
    assert_eq!(right.iter().map(shifted).collect::<Vec<_>>(), wrong);
}

#[test]
fn a_moved_camera_sees_the_same_walks_from_elsewhere() {
    let moved = write(&perfect().with_moved(1)).1;
    assert!(homography_error(&moved) < 0.2);
    let mut shifts = [Vec::new(), Vec::new()];
    for row in &moved {
        let key = |row: &Seen| (row.camera, row.person, row.time);
        let before = PERFECT.iter().find(|before| key(before) == key(row));
        shifts[row.camera].extend(before.map(|before| distance(before.feet(), row.feet())));
    }
    let [still, moved] = shifts.map(|all| all.iter().sum::<f64>() / all.len() as f64);
    assert!(still == 0.0 && moved > 10.0, "{still} {moved}");
}

#[test]
fn people_recur_after_the_travel_time_or_not_at_all() {
    let film = perfect().with_rooms(&[1, 1]).with_seconds(100.0).with_travel_seconds(20.0);
    let gaps = |share| {
        let mut rows = write(&film.clone().with_recurring_share(share)).1;
        rows.sort_by_key(|row| (row.person, row.frame));
        let pairs = rows.windows(2).filter(|it| it[0].person == it[1].person);
        let pairs =
            pairs.filter(|it| it[0].camera != it[1].camera || it[1].time > it[0].time + 7.0);
        Vec::from_iter(pairs.map(|it| (it[0].camera != it[1].camera, it[1].time - it[0].time)))
    };
    assert_eq!(gaps(0.0), []);
    let travels: Vec<_> = gaps(1.0).into_iter().filter(|gap| gap.0).collect();
    assert!(
        travels.len() >= 4 && travels.iter().all(|gap| (18.0..34.0).contains(&gap.1)),
        "{travels:?}"
    );
}

#[test]
fn look_alikes_have_nearly_the_same_colors() {
    let difference = |share| {
        let (folder, rows) = write(&perfect().with_rooms(&[1]).with_look_alike_share(share));
        let is_clear = |row: &&Seen| rows.iter().filter(|other| row.overlaps(other)).count() == 1;
        let clear: Vec<_> = rows.iter().filter(is_clear).copied().collect();
        let mut colors = [[0.0; 6]; 10];
        for rows in grouped(&clear, |row| row.person) {
            for row in &rows {
                let image =
                    read_image(folder.path(&format!("cam00/{:06}.png", row.frame))).unwrap();
                let at = |down| {
                    (row.bounds[1] + down * row.bounds[3]) as usize * 320 + row.feet()[0] as usize
                };
                let levels = [0.38, 0.57].map(|down| image.rgb().as_chunks::<3>().0[at(down)]);
                for (mean, &level) in
                    colors[row.person.unwrap()].iter_mut().zip(levels.as_flattened())
                {
                    *mean += f64::from(level) / rows.len() as f64;
                }
            }
        }
        let levels = colors.as_flattened();
        levels.iter().zip(&levels[levels.len() / 2..]).map(|(a, b)| (a - b).abs()).sum::<f64>()
    };
    let (alike, strangers) = (difference(1.0), difference(0.0));
    assert!(alike < 0.6 * strangers, "{alike} {strangers}");
}

#[test]
fn the_guard_stands_still_and_then_leaves() {
    let mut rows = write(&perfect().with_rooms(&[1]).with_guard(30.0)).1;
    rows.retain(|row| row.person == Some(0));
    assert!(rows[..31].iter().all(|row| row.bounds == rows[0].bounds));
    let last = rows[rows.len() - 1];
    assert!(distance(last.feet(), rows[0].feet()) > 40.0 && last.time < 45.0);
}

#[test]
fn a_perfect_track_is_one_person_in_every_frame() {
    for track in tracks(&PERFECT) {
        assert!(track.iter().all(|row| row.person.is_some() && row.person == track[0].person));
        assert!(track.windows(2).all(|pair| pair[1].frame == pair[0].frame + 1));
    }
    assert_eq!(grouped(&PERFECT, |row| (row.camera, row.frame, row.person)).len(), PERFECT.len());
}

#[test]
fn swaps_give_a_track_two_people_who_crossed() {
    let tracks = tracks(&FLAWED);
    let steps = tracks.iter().flat_map(|track| track.windows(2));
    let swaps: Vec<_> = steps.filter(|pair| pair[0].person != pair[1].person).collect();
    assert!(swaps.len() >= 2);
    for pair in swaps {
        assert!(PERFECT.iter().any(|row| row.person == pair[0].person && row.overlaps(&pair[1])));
    }
}

#[test]
fn boxes_are_jittered_doubled_and_lost_behind_others() {
    let (mut lost, mut covered, mut doubled, mut errors) = (0, 0, 0, Vec::new());
    for truth in PERFECT.iter() {
        let key = |row: &Seen| (row.camera, row.frame, row.person);
        match FLAWED.iter().filter(|row| key(row) == key(truth)).collect::<Vec<_>>()[..] {
            [] => {
                let covers =
                    |other: &Seen| truth.overlaps(other) && other.feet()[1] > truth.feet()[1];
                (lost, covered) = (lost + 1, covered + usize::from(PERFECT.iter().any(covers)));
            }
            [row] => errors.push(distance(row.feet(), truth.feet())),
            _ => doubled += 1,
        }
    }
    assert!(doubled > 5 && covered > 20 && 2 * covered > lost, "{doubled} {covered} {lost}");
    assert!((0.5..3.0).contains(&(errors.iter().sum::<f64>() / errors.len() as f64)));
    let long =
        |rows| tracks(rows).iter().filter(|it| it[0].person.is_some() && it.len() > 11).count();
    assert!(long(&FLAWED) > long(&PERFECT));
}

#[test]
fn furniture_stays_under_new_numbers_and_false_boxes_are_brief() {
    let mut nobody = tracks(&FLAWED);
    nobody.retain(|track| track[0].camera == 0 && track[0].person.is_none());
    let spot = nobody.iter().max_by_key(|track| track.len()).unwrap()[0].feet();
    let (furniture, others): (Vec<_>, Vec<_>) =
        nobody.iter().partition(|track| track.iter().all(|row| distance(row.feet(), spot) < 10.0));
    assert!(furniture.len() >= 4 && furniture.iter().map(|track| track.len()).sum::<usize>() < 250);
    assert!(others.len() >= 2 && others.iter().all(|track| track.len() <= 3));
}

#[test]
fn a_bad_setting_is_named_before_anything_is_written() {
    let folder = Folder::new();
    for (name, film) in [
        ("people", short().with_people(0)),
        ("seconds", short().with_seconds(f64::INFINITY)),
        ("fps", short().with_fps(0.0)),
        ("rooms", short().with_rooms(&[])),
        ("rooms", short().with_rooms(&[1, 0])),
        ("travel-seconds", short().with_travel_seconds(-1.0)),
        ("recurring-share", short().with_recurring_share(1.5)),
        ("look-alike-share", short().with_look_alike_share(f64::NAN)),
        ("clock-offset", short().with_clock_offset(2, 1.0)),
        ("clock-offset", short().with_clock_offset(0, f64::NAN)),
        ("moved", short().with_moved(2)),
        ("guard", short().with_guard(-1.0)),
    ] {
        let error = film.write(folder.path(""), &Context::new()).unwrap_err();
        assert!(error.to_string().contains(name), "{name}: {error}");
    }
    assert!(short().with_rooms(&[usize::MAX; 2]).write(folder.path(""), &Context::new()).is_err());
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn a_cancelled_film_has_no_site_file() {
    let (folder, token) = (Folder::new(), CancelToken::new());
    token.cancel();
    let cx = Context::new().with_cancel_token(token);
    assert_fails(short().write(folder.path(""), &cx), ErrorKind::Cancelled, &[]);
    assert!(!folder.path("site.csv").exists());
}
