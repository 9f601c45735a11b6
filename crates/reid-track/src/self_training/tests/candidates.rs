use std::collections::BTreeMap;

use reid_core::{Component, Context, Geometry, Layout, Matrix, Metric, Result, Sample, Samples};
use reid_linalg::{Rng, dot, squared_distances};

use super::{cameras, true_people, walks};
use crate::codes::Codes;
use crate::cues::Timetable;
use crate::self_training::candidates::Candidates;
use crate::{Track, TravelTimes};

const DIM: usize = 24;

#[derive(Debug)]
struct Euclidean(Layout);

impl Component for Euclidean {}

impl Metric for Euclidean {
    fn input_dim(&self) -> usize {
        DIM
    }

    fn code_layout(&self) -> &Layout {
        &self.0
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}

/// Two codes for each person, which differ by `noise`.
fn codes(people: usize, noise: f64, rng: &mut Rng) -> Matrix {
    let looks = Matrix::from_fn(people, DIM, |_, _| rng.normal() as f32);
    Matrix::from_fn(2 * people, DIM, |row, column| {
        looks.row(row / 2)[column] + (noise * rng.normal()) as f32
    })
}

fn find(tracks: &[Track], codes: &Matrix, timetable: &Timetable) -> Candidates {
    let metric = Euclidean(Layout::vector(DIM));
    let looks = Codes::new(&Samples::new(codes), &Vec::from_iter(0..tracks.len()), &metric);
    Candidates::find(tracks, &looks, timetable, &Context::new()).unwrap()
}

fn joined(candidates: &Candidates, tracks: &[Track], share: f64) -> Vec<Vec<usize>> {
    let labels = candidates.pseudo_labels(tracks, &BTreeMap::from([([0, 1], 1.0)]), share);
    labels.people.into_iter().filter(|own| own.len() > 1).collect()
}

fn right(people: &[Vec<usize>]) -> usize {
    people.iter().filter(|own| own[0] / 2 == own[1] / 2).count()
}

#[test]
fn the_surest_mutual_neighbors_equal_a_naive_twins() {
    const PEOPLE: usize = 60;
    let mut rng = Rng::new(1);
    let (tracks, codes) = (walks(PEOPLE, &mut rng), codes(PEOPLE, 1.0, &mut rng));
    let cosine = |a: usize, b: usize| {
        let (a, b) = (codes.row(a), codes.row(b));
        dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
    };
    let others = |own: usize| (1 - own % 2..2 * PEOPLE).step_by(2);
    let hubness = Vec::from_iter((0..2 * PEOPLE).map(|own| {
        let mut cosines = Vec::from_iter(others(own).map(|other| cosine(own, other)));
        cosines.sort_by(|a, b| b.total_cmp(a));
        cosines[..10].iter().sum::<f32>() / 10.0
    }));
    let score = |a: usize, b: usize| 2.0 * cosine(a, b) - hubness[a] - hubness[b];
    let best = |own| others(own).max_by(|&a, &b| score(own, a).total_cmp(&score(own, b))).unwrap();
    let mutual = (0..2 * PEOPLE).map(|own| vec![own, best(own)]);
    let mut expected =
        Vec::from_iter(mutual.filter(|pair| pair[0] < pair[1] && best(pair[1]) == pair[0]));
    expected.sort_by(|a, b| score(b[0], b[1]).total_cmp(&score(a[0], a[1])));
    expected.truncate(expected.len() / 2);
    expected.sort();
    assert!(expected.len() > 15);
    assert_eq!(joined(&find(&tracks, &codes, &Timetable::default()), &tracks, 0.5), expected);
}

#[test]
fn cameras_are_trusted_only_if_they_share_people() {
    for seed in 0..10 {
        let (mut rng, untimed) = (Rng::new(seed), Timetable::default());
        let tracks = walks(200, &mut rng);
        let [alike, strangers] =
            [0.7, 1e3].map(|noise| find(&tracks, &codes(200, noise, &mut rng), &untimed));
        assert!(alike.trusted_pairs(&untimed)[&[0, 1]] > 0.3);
        assert!(strangers.trusted_pairs(&untimed).is_empty(), "{}", strangers.standout());
        assert!(strangers.stands_out_far_less_than(&alike));
    }
}

#[test]
fn time_mends_matches_that_looks_get_wrong() {
    let mut rng = Rng::new(2);
    let (tracks, codes) = (walks(300, &mut rng), codes(300, 0.9, &mut rng));
    let by_looks = find(&tracks, &codes, &Timetable::default());
    let timetable = by_looks.travel_times(&cameras(), &tracks, 0.6).timetable(&cameras());
    let [before, after] =
        [by_looks, find(&tracks, &codes, &timetable)].map(|own| right(&joined(&own, &tracks, 1.0)));
    assert!(before < 160 && after > 240, "{before} and {after}");
}

#[test]
fn people_with_two_names_are_never_joined() {
    let mut rng = Rng::new(3);
    let (mut tracks, codes) = (walks(40, &mut rng), codes(40, 0.1, &mut rng));
    (tracks[0].person, tracks[1].person, tracks[3].person) = (Some(7), Some(8), Some(7));
    let people = joined(&find(&tracks, &codes, &Timetable::default()), &tracks, 1.0);
    assert_eq!(people, [&[vec![0, 3]], &true_people(40)[2..]].concat());
}

#[test]
fn too_many_tracks_for_one_block_still_find_their_matches() {
    const PEOPLE: usize = 4200;
    let mut rng = Rng::new(4);
    let (timed, codes) = (walks(PEOPLE, &mut rng), codes(PEOPLE, 0.3, &mut rng));
    let untimed = Vec::from_iter(timed.iter().map(|&track| Track { span: None, ..track }));
    let timetable =
        TravelTimes::learn(&cameras(), &timed, &true_people(PEOPLE)).timetable(&cameras());
    for (tracks, timetable) in [(timed, timetable), (untimed, Timetable::default())] {
        let found = right(&joined(&find(&tracks, &codes, &timetable), &tracks, 1.0));
        assert!(found > PEOPLE * 98 / 100, "{found}");
    }
}
