use reid_core::{Block, CameraId, Context, Geometry, Layout, MetricLearner, TrainingSet};
use reid_linalg::Mat;

use super::*;
use crate::suite::check;
use crate::suite::crowd::Crowd;
use crate::{Chain, Euclidean, LinearMetric, NullSpace, Pca, UnitLength, Xqda};

#[test]
fn the_learners_pass_the_suite() {
    let learners: [&dyn MetricLearner; 5] = [
        &Ensemble::new().with_member(Xqda::new(), 1.0).with_member(Pca::new(8), 0.3),
        &Ensemble::new().with_member(Xqda::new(), 1.0).with_member(NullSpace::new(), 0.3),
        &PerBand::new(Xqda::new()),
        &CameraPairs::new(Xqda::new()),
        &Chain::new(Xqda::new(), UnitLength::new()),
    ];
    let failures: Vec<_> =
        learners.into_iter().filter_map(|learner| check(learner).err()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

fn distances(crowd: &Crowd, learner: &dyn MetricLearner) -> Mat {
    Mat::from_rows(crowd.distances(&*crowd.fit(learner).unwrap()).unwrap().view())
}

#[test]
fn an_ensemble_adds_its_members_distances_and_stays_linear() {
    let crowd = Crowd::noisy(30, 1);
    let ensemble = Ensemble::new().with_member(Xqda::new(), 1.0).with_member(Pca::new(3), 0.25);
    assert!(crowd.fit(&ensemble).unwrap().downcast_ref::<LinearMetric>().is_some());

    let over_mean = |learner: &dyn MetricLearner| {
        let twice: Vec<usize> = (0..120).map(|index| index / 2).collect();
        let all = crowd.select(&twice).distances(&*crowd.fit(learner).unwrap()).unwrap();
        distances(&crowd, learner) * (3600.0 / f64::from(all.as_slice().iter().sum::<f32>()))
    };
    let expected = over_mean(&Xqda::new()) + &(over_mean(&Pca::new(3)) * 0.25);
    assert!((distances(&crowd, &ensemble) - &expected).norm() < 1e-4 * expected.norm());
}

#[test]
fn an_ensemble_needs_members_with_positive_weights() {
    let crowd = Crowd::noisy(5, 1);
    assert!(crowd.fit(&Ensemble::new()).is_err());
    assert!(crowd.fit(&Ensemble::new().with_member(Xqda::new(), -1.0)).is_err());
}

#[test]
fn bands_are_fitted_apart_and_added() {
    let crowd = Crowd::noisy(30, 2);
    let layout = Layout::new([0.0..0.5, 0.5..1.0].map(|half| Block::vector(6).with_extent(half)));
    let samples = crowd.samples().unwrap().with_layout(&layout).unwrap();
    let data = TrainingSet::new(samples, &crowd.people).unwrap();
    let learner = PerBand::new(Xqda::new()).with_strips(3).with_balancing(false);
    let found = crowd.distances(&*learner.fit(&data, &Context::new()).unwrap()).unwrap();

    let half =
        |first: usize| distances(&crowd.mapped(|row| row[first..][..6].to_vec()), &Xqda::new());
    let expected = half(0) + &half(6);
    assert!((Mat::from_rows(found.view()) - &expected).norm() < 1e-4 * expected.norm());
}

/// The second camera shifts every column.
fn shifted(seed: u64) -> Crowd {
    let mut crowd = Crowd::new(60, 6, |_| 0.2, seed);
    (1..120).step_by(2).for_each(|row| crowd.rows.row_mut(row).iter_mut().for_each(|x| *x += 1.5));
    crowd
}

#[test]
fn a_camera_pair_learns_its_own_change_and_other_pairs_fall_back() {
    let (train, test) = (shifted(3), shifted(4));
    let shared = train.fit(&Euclidean::new()).unwrap();
    let mut registry = Registry::new();
    crate::register(&mut registry);
    let paired = train.fit(&CameraPairs::new(Euclidean::new())).unwrap().to_state().unwrap();
    let paired = registry.load_metric(&paired).unwrap();
    assert!(test.rank_one(&*paired).unwrap() > test.rank_one(&*shared).unwrap() + 0.3);

    for camera in [None, Some(CameraId::named("new"))] {
        let mut test = test.clone();
        test.cameras.iter_mut().step_by(2).for_each(|own| *own = camera);
        let [found, expected] = [&paired, &shared]
            .map(|metric| Mat::from_rows(test.distances(&**metric).unwrap().view()));
        assert!((found - &expected).norm() < 1e-4 * expected.norm());
    }
}

#[test]
fn a_pair_with_few_people_keeps_the_shared_metric() {
    let metric = shifted(3).fit(&CameraPairs::new(Euclidean::new()).with_min_people(61)).unwrap();
    assert_eq!(metric.geometry(), Geometry::SquaredEuclidean);
}

#[test]
fn folds_never_train_on_the_people_they_hold_out() {
    let crowd = Crowd::noisy(31, 5);
    let data = crowd.training_set().unwrap();
    let people = Person::all_of(&data).unwrap();
    let folds = Fold::all_of(&people, &data, 0);
    let mut held_out: Vec<usize> = folds.iter().flat_map(|fold| fold.held_out.clone()).collect();
    held_out.sort_unstable();
    assert_eq!(held_out, Vec::from_iter(0..62));
    for fold in &folds {
        let mut training = fold.training.iter().flat_map(|&person| people[person].rows());
        assert!(training.all(|row| !fold.held_out.contains(&row)));
    }
}
