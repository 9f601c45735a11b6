use std::collections::BTreeSet;
use std::sync::Mutex;

use reid_core::*;
use reid_linalg::Rng;

use super::{Plain, assert_fails, grid, labels, on_threads};
use crate::*;

fn first_trial(plan: Plan, labels: &Labels) -> Result<Trial> {
    Ok(plan.with_trials(1).trials(labels, &Context::new())?.remove(0))
}

fn sizes(trial: &Trial) -> [usize; 3] {
    [trial.train(), trial.queries(), trial.gallery()].map(Subset::len)
}

fn split(train: &str, test: &str) -> Vec<PersonSplit> {
    let names = |words: &str| words.split_whitespace().map(str::to_owned).collect();
    vec![PersonSplit::new(names(train), names(test))]
}

fn relabeled(labels: &Labels, change: impl Fn(usize, Label) -> Label) -> Labels {
    labels.as_slice().iter().cloned().enumerate().map(|(at, label)| change(at, label)).collect()
}

/// 20 people with 6 images from each of two cameras, of whom the first half have the role to train.
fn for_every_protocol() -> Labels {
    relabeled(&grid(20, &["a", "b"], 6), |image, label| match image {
        ..120 => label.with_role(Role::Train),
        _ if image % 6 == 0 => label.with_role(Role::Query),
        _ => label.with_role(Role::Gallery),
    })
}

/// Records the images that reach `fit`. Each descriptor is its image's number.
#[derive(Debug, Default)]
struct Spy(Mutex<Vec<Vec<usize>>>);

impl Component for Spy {}

impl MetricLearner for Spy {
    fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        let images = data.samples().rows().iter().map(|row| row[0] as usize).collect();
        self.0.lock().unwrap().push(images);
        Ok(Box::new(Plain::new(data.samples().dim())))
    }
}

#[test]
fn no_test_person_reaches_fit_except_on_ethz() {
    let (labels, cx) = (for_every_protocol(), Context::new().with_seed(5));
    let numbers = Matrix::from_fn(labels.len(), 1, |image, _| image as f32);
    for &protocol in Protocol::ALL {
        let (plan, spy) = (Plan::new(protocol).with_trials(4), Spy::default());
        plan.evaluate(&labels, &mut LearnerMethod::new(Samples::new(&numbers), &spy), &cx).unwrap();
        let (fits, trials) = (spy.0.into_inner().unwrap(), plan.trials(&labels, &cx).unwrap());
        assert_eq!(fits.len(), trials.len());
        for (fitted, trial) in fits.iter().zip(&trials) {
            let queries = (0..trial.queries().len()).flat_map(|query| trial.query_track(query));
            let tested: Vec<usize> = queries.chain(trial.gallery().indices()).copied().collect();
            let people = |images: &[usize]| -> BTreeSet<usize> {
                images.iter().map(|&image| labels.people()[image]).collect()
            };
            assert!(people(fitted).len() >= 10, "{protocol}");
            assert_eq!(people(fitted).is_disjoint(&people(&tested)), protocol != Protocol::Ethz);
            let images: BTreeSet<_> = fitted.iter().chain(&tested).collect();
            assert_eq!(images.len(), fitted.len() + tested.len(), "{protocol} repeats an image");
        }
        assert_eq!(
            protocol.description().contains("same people"),
            protocol.tests_on_training_people()
        );
        assert_eq!(protocol.to_string().parse::<Protocol>().unwrap(), protocol);
    }
}

#[test]
fn benchmarks_have_their_published_sizes() {
    let prid = |frames: usize| -> Labels {
        let people = [("a", 385), ("b", 749)].into_iter().flat_map(|(camera, count)| {
            let name = move |at| if at < 200 { format!("{at}") } else { format!("{at}-{camera}") };
            (0..count).map(move |at| Label::new(name(at)).with_camera(camera))
        });
        people.flat_map(|label| vec![label; frames]).collect()
    };
    let one_camera = (0..220).map(|image| Label::new(format!("q{}", image / 10)).with_camera("a"));
    let caviar = grid(50, &["a", "b"], 10).as_slice().iter().cloned().chain(one_camera).collect();
    for (protocol, labels, expected) in [
        (Protocol::Directed, grid(632, &["a", "b"], 1), [632, 316, 316]),
        (Protocol::Prid450s, grid(450, &["a", "b"], 1), [450, 225, 225]),
        (Protocol::Cuhk01, grid(971, &["a", "b"], 2), [485 * 4, 486 * 2, 486 * 2]),
        (Protocol::Prid2011, prid(1), [200, 100, 649]),
        (Protocol::Prid2011MultiShot, prid(12), [200 * 5, 100, 649 * 5]),
        (Protocol::Ethz, grid(28, &["a"], 9), [56, 28, 28]),
        (Protocol::TwoImages, grid(28, &["a"], 9), [28, 14, 14]),
        (Protocol::Caviar4Reid, caviar, [840, 80, 80]),
    ] {
        assert_eq!(
            sizes(&first_trial(Plan::new(protocol), &labels).unwrap()),
            expected,
            "{protocol}"
        );
    }
}

#[test]
fn shuffling_swaps_the_cameras_that_methods_see() {
    let labels = grid(400, &["b", "a"], 1);
    let [directed, shuffled] = [Protocol::Directed, Protocol::Shuffled]
        .map(|protocol| first_trial(Plan::new(protocol), &labels).unwrap());
    let swapped = |subset: &Subset| {
        let images = subset.indices().iter().zip(subset.cameras());
        images.filter(|&(&image, &camera)| labels.cameras()[image] != camera).count()
    };
    assert_eq!([directed.train(), directed.queries(), directed.gallery()].map(swapped), [0; 3]);
    assert!((160..240).contains(&swapped(shuffled.train())));
    assert!((80..120).contains(&swapped(shuffled.queries())));
    assert_eq!(swapped(shuffled.queries()), swapped(shuffled.gallery()));
    for trial in [&directed, &shuffled] {
        assert_eq!(trial.queries().cameras(), [Some(CameraId::named("a")); 200]);
    }
    assert_eq!(directed.queries().people(), shuffled.queries().people());
}

#[test]
fn splits_follow_the_seed_and_not_the_order_of_rows() {
    let labels = grid(30, &["a", "b"], 1);
    let reversed = labels.as_slice().iter().rev().cloned().collect();
    let tested = |labels: &Labels, seed| -> Vec<Vec<String>> {
        let trials = Plan::new(Protocol::Directed).trials(labels, &Context::new().with_seed(seed));
        let name = |&image: &usize| labels.as_slice()[image].person().to_owned();
        trials
            .unwrap()
            .iter()
            .map(|one| one.queries().indices().iter().map(name).collect())
            .collect()
    };
    assert_eq!(tested(&labels, 1), tested(&reversed, 1));
    assert_ne!(tested(&labels, 1), tested(&labels, 2));
    assert_eq!(tested(&labels, 1).into_iter().collect::<BTreeSet<_>>().len(), 10);
}

#[test]
fn other_data_gets_a_protocol_that_suits_it() {
    for (labels, protocol, expected, ignores_same_camera) in [
        (grid(10, &["a"], 4), Protocol::RandomQuery, [20, 5, 15], false),
        (grid(10, &["a", "b"], 2), Protocol::Directed, [20, 10, 10], false),
        (grid(10, &["a", "b", "c"], 2), Protocol::RandomQuery, [30, 5, 25], true),
        (for_every_protocol(), Protocol::Fixed, [120, 20, 100], true),
    ] {
        assert_eq!(Protocol::default_for(&labels), protocol);
        let trial = first_trial(Plan::new(protocol), &labels).unwrap();
        assert_eq!((sizes(&trial), trial.ignores_same_camera()), (expected, ignores_same_camera));
    }
}

#[test]
fn market_drops_junk_and_keeps_distractors() {
    let role = |image| [Role::Query, Role::Gallery][usize::from(image > 0)];
    let labels = labels("0001@1 -1@2 0001@1 0000@1 0001@2");
    let labels = relabeled(&labels, |image, label| label.with_role(role(image)));
    let mut in_order = |trial: &Trial, _: &Context| {
        let distances =
            Matrix::from_fn(1, trial.gallery().len(), |_, at| trial.gallery().indices()[at] as f32);
        Ok(Outcome::from_distances(distances))
    };
    let result = Plan::new(Protocol::Market1501).evaluate(&labels, &mut in_order, &Context::new());
    assert_eq!(result.unwrap().trials()[0].ranks(), [Some(2.0)]);
}

#[test]
fn given_splits_are_used_and_checked() {
    let labels = grid(4, &["a", "b"], 2);
    let with = |protocol, train, test| {
        first_trial(Plan::new(protocol).with_splits(split(train, test)), &labels)
    };
    let trial = with(Protocol::Directed, "p003", "p000 p001").unwrap();
    assert_eq!(trial.train().indices(), [12, 13, 14, 15]);
    assert_eq!(
        (trial.queries().indices(), trial.gallery().indices()),
        (&[0, 1, 4, 5][..], &[2, 3, 6, 7][..])
    );
    for &protocol in Protocol::ALL {
        let result = with(protocol, "p000 p001", "p001 p002");
        match protocol {
            Protocol::Ethz => assert_eq!(sizes(&result.unwrap()), [4, 2, 2]),
            Protocol::Fixed | Protocol::Market1501 => assert_fails(result, "its own split"),
            _ => assert_fails(result, "split 1: person `p001` is in both training and test"),
        }
    }
    assert_fails(with(Protocol::Directed, "p000", "p1"), "no person `p1`");
    assert_fails(with(Protocol::Directed, "p000", ""), "no query");
    let leaky = relabeled(&for_every_protocol(), |image, label| match image {
        3 => label.with_role(Role::Gallery),
        _ => label,
    });
    assert_fails(first_trial(Plan::new(Protocol::Fixed), &leaky), "`p000` is in both");
}

#[test]
fn unsuitable_plans_are_refused() {
    let (pairs, cx, directed) =
        (grid(4, &["a", "b"], 1), Context::new(), || Plan::new(Protocol::Directed));
    assert_fails(directed().with_trials(0).trials(&pairs, &cx), "from 1 to 1000");
    assert_fails(directed().with_trials(usize::MAX).trials(&pairs, &cx), "from 1 to 1000");
    assert_fails(
        directed().with_splits(split("p000", "p001")).with_trials(2).trials(&pairs, &cx),
        "only 1",
    );
    assert_fails(directed().with_absent_share(f64::NAN).trials(&pairs, &cx), "absent-share");
    assert_fails(directed().trials(&grid(4, &["a", "b", "c"], 1), &cx), "the data has 3");
    assert_fails(directed().trials(&labels("a@1 a@2 b"), &cx), "image 2");
    assert_fails(Plan::new(Protocol::Ethz).trials(&pairs, &cx), "4 or more images");
    assert_fails(Plan::new(Protocol::Fixed).trials(&pairs, &cx), "role `query`");
    assert_fails("shufled".parse::<Protocol>(), "did you mean `shuffled`");
    for &protocol in Protocol::ALL {
        assert!(Plan::new(protocol).trials(&Labels::default(), &cx).is_err());
    }
    let (short, spy) = (Matrix::zeros(7, 1), Spy::default());
    let mut method = LearnerMethod::new(Samples::new(&short), &spy);
    assert_fails(directed().evaluate(&pairs, &mut method, &cx), "7 descriptors for 8 labels");
}

#[test]
fn tracks_are_pooled_by_their_best_or_mean_distance() {
    let (labels, cx) = (grid(2, &["a", "b"], 10), Context::new());
    let plan = |pooling| {
        Plan::new(Protocol::Directed).with_splits(split("", "p000 p001")).with_pooling(pooling)
    };
    let best = first_trial(plan(Pooling::BestOfFive), &labels).unwrap();
    assert_eq!(best.gallery().indices(), [11, 13, 15, 17, 19, 31, 33, 35, 37, 39]);
    assert_eq!(best.query_track(1), (20..30).collect::<Vec<_>>());
    // The first track has the closest frame, and the second is closer on average.
    let ranks = |trial: &Trial, closest: f32| {
        let distance = |_, column: usize| match trial.gallery().indices()[column] {
            13 => closest,
            ..20 => 9.0,
            _ => 5.0,
        };
        let distances = Matrix::from_fn(trial.queries().len(), trial.gallery().len(), distance);
        trial.score(&Outcome::from_distances(distances), &cx).map(|score| score.ranks())
    };
    assert_eq!(ranks(&best, 0.0).unwrap(), [Some(1.0), Some(2.0)]);
    assert_fails(ranks(&best, f32::NAN), "NaN");
    let mean = first_trial(plan(Pooling::Mean), &labels).unwrap();
    assert_eq!(ranks(&mean, 0.0).unwrap(), [Some(2.0), Some(1.0)]);
}

#[test]
fn absent_people_leave_the_gallery_and_still_query() {
    let plan = Plan::new(Protocol::Directed).with_absent_share(0.25);
    assert_eq!(sizes(&first_trial(plan, &grid(40, &["a", "b"], 2)).unwrap()), [80, 40, 30]);
}

#[test]
fn codes_score_as_their_distances_do_at_any_thread_count() {
    let (labels, cx, mut rng) = (grid(90, &["a", "b", "c"], 2), Context::new(), Rng::new(6));
    let rows =
        Matrix::from_fn(labels.len(), 3, |image, _| (image / 6) as f32 + 3.0 * rng.normal() as f32);
    let trial = first_trial(Plan::new(Protocol::RandomQuery), &labels).unwrap();
    let [queries, gallery] =
        [trial.queries(), trial.gallery()].map(|side| rows.view().select(side.indices()));
    let metric: Box<dyn Metric> = Box::new(Plain::new(3));
    let distances = reid_linalg::distance_matrix(
        metric.as_ref(),
        &Samples::new(&queries),
        &Samples::new(&gallery),
        &cx,
    );
    let expected = trial.score(&Outcome::from_distances(distances.unwrap()), &cx).unwrap();
    let codes = Outcome::from_codes(metric, queries, gallery);
    for threads in [1, 3] {
        assert_eq!(on_threads(threads, || trial.score(&codes, &cx)).unwrap(), expected);
    }
    let token = CancelToken::new();
    token.cancel();
    let cancelled = trial.score(&codes, &cx.with_cancel_token(token));
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn frames_of_the_own_track_never_count_as_matches() {
    let tracked = |frames: usize| {
        relabeled(&grid(10, &["a"], 6), |at, label| label.with_track((at / frames).to_string()))
    };
    let labels = tracked(3);
    // It knows a track's frames, and takes the person's other track for the least alike of all.
    let mut knows_tracks = |trial: &Trial, _: &Context| {
        let (queries, gallery) = (trial.queries().indices(), trial.gallery().indices());
        let distance = |query: usize, at: usize| match (queries[query], gallery[at]) {
            (a, b) if a / 3 == b / 3 => 0.0,
            (a, b) if a / 6 == b / 6 => 2.0,
            _ => 1.0,
        };
        Ok(Outcome::from_distances(Matrix::from_fn(queries.len(), gallery.len(), distance)))
    };
    for protocol in [Protocol::RandomQuery, Protocol::TwoImages] {
        let result = Plan::new(protocol).evaluate(&labels, &mut knows_tracks, &Context::new());
        let result = result.unwrap();
        assert_eq!((result.cmc()[0], result.queries()), (0.0, 5), "{protocol}");
        assert_fails(first_trial(Plan::new(protocol), &tracked(6)), "not all of one track");
    }
}

#[test]
fn only_training_rows_may_be_unnamed() {
    let unnamed = |labels: &Labels, is_hidden: fn(usize) -> bool| {
        relabeled(labels, |at, label| match is_hidden(at) {
            true => Label::unnamed().with_camera("a").with_role(label.role().unwrap()),
            false => label,
        })
    };
    let (all, fixed) = (for_every_protocol(), || Plan::new(Protocol::Fixed));
    assert_eq!(
        sizes(&first_trial(fixed(), &unnamed(&all, |at| at < 120)).unwrap()),
        [120, 20, 100]
    );
    assert_fails(first_trial(fixed(), &unnamed(&all, |at| at == 130)), "image 130");
    assert_fails(first_trial(fixed(), &unnamed(&all, |_| true)), "names no people");
    assert_fails(
        first_trial(Plan::new(Protocol::Directed), &unnamed(&all, |at| at == 3)),
        "image 3",
    );
}

#[test]
fn test_people_are_divided_by_the_protocol_and_validation_is_set_aside() {
    let role = |at| [Role::Train, Role::Validation, Role::Test, Role::Test][at / 10];
    let labels = relabeled(&grid(20, &["a", "b"], 1), |at, label| label.with_role(role(at)));
    let trials =
        Plan::new(Protocol::default_for(&labels)).trials(&labels, &Context::new()).unwrap();
    assert_eq!((trials.len(), sizes(&trials[0])), (1, [10, 10, 10]));
    assert_eq!(trials[0].train().indices(), (0..10).collect::<Vec<_>>());

    let leaky =
        relabeled(&labels, |at, label| if at == 0 { label.with_role(Role::Test) } else { label });
    assert_fails(first_trial(Plan::new(Protocol::Directed), &leaky), "`p000` is in both");
}
