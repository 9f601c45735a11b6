use reid_core::{Block, Context, Layout, MetricLearner, Side, TrainingSet};
use reid_linalg::{Mat, squared_distance};

use super::*;
use crate::suite::check;
use crate::suite::crowd::Crowd;
use crate::{LinearMetric, Pca, RandomizedPca};

#[test]
fn the_learners_pass_the_suite() {
    let learners: [&dyn MetricLearner; 4] =
        [&Xqda::new(), &BandedXqda::new(), &NullSpace::new(), &RandomizedPca::new(12)];
    let failures: Vec<_> =
        learners.into_iter().filter_map(|learner| check(learner).err()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

fn gram_of_axes(crowd: &Crowd, learner: &dyn MetricLearner) -> Mat {
    let metric = crowd.fit(learner).unwrap();
    Mat::from_rows(metric.downcast_ref::<LinearMetric>().unwrap().axes()).scatter()
}

#[test]
fn xqda_is_the_difference_of_inverse_scatters_where_all_axes_are_useful() {
    let crowd = Crowd::new(30, 4, |_| 0.2, 1);
    let scatter = |wanted: fn(usize, usize) -> bool| {
        let pairs = (0..60).flat_map(|a| (0..a).map(move |b| (a, b)));
        let pairs: Vec<_> = pairs.filter(|&(a, b)| wanted(a, b)).collect();
        let gap = |pair: usize, column: usize| {
            f64::from(crowd.rows.row(pairs[pair].0)[column] - crowd.rows.row(pairs[pair].1)[column])
        };
        Mat::from_fn(pairs.len(), 4, gap).scatter() * (pairs.len() as f64).recip()
    };
    let matching =
        scatter(|a, b| a / 2 == b / 2).plus_diagonal(0.01 * scatter(|_, _| true).trace());
    let rival = scatter(|a, b| a / 2 != b / 2 && a % 2 != b % 2);
    let expected = matching.inverse_spd().unwrap() - &rival.inverse_spd().unwrap();
    let found = gram_of_axes(&crowd, &Xqda::new().with_ridge(0.01));
    assert!((found - &expected).norm() < 1e-4 * expected.norm());
}

#[test]
fn randomized_pca_finds_the_subspace_of_exact_pca() {
    let crowd = Crowd::new(60, 80, |column| if column < 5 { 9.0 } else { 0.1 }, 2);
    let exact = gram_of_axes(&crowd, &Pca::new(5));
    assert!(
        (gram_of_axes(&crowd, &RandomizedPca::new(5).with_iterations(2)) - &exact).norm() < 0.02
    );
}

#[test]
fn the_null_space_gives_each_training_person_one_code() {
    let crowd = Crowd::new(15, 60, |_| 0.8, 3);
    let metric = crowd.fit(&NullSpace::new()).unwrap();
    let codes = metric.encode(&crowd.samples().unwrap(), Side::Gallery, &Context::new()).unwrap();
    assert_eq!(codes.ncols(), 14);
    for person in 1..15 {
        let to = |other| squared_distance(codes.row(2 * person), codes.row(other));
        assert!(to(2 * person + 1) < 1e-6 * to(0));
    }
}

#[test]
fn bad_settings_are_named() {
    let learners: [(&dyn MetricLearner, &str); 6] = [
        (&Xqda::new().with_ridge(f64::NAN), "ridge"),
        (&Xqda::new().with_max_dim(0), "max-dim"),
        (&BandedXqda::new().with_ridge(-1.0), "ridge"),
        (&BandedXqda::new().with_strips(0), "strips"),
        (&NullSpace::new().with_width(0.0), "width"),
        (&RandomizedPca::new(0), "dim"),
    ];
    for (learner, name) in learners {
        assert!(Crowd::noisy(5, 1).fit(learner).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn tuning_picks_the_better_description_wherever_it_stands() {
    let (clear, blurred) = (Crowd::new(60, 12, |_| 0.3, 4), Crowd::new(60, 12, |_| 1.5, 4));
    for (order, expected) in [([&clear, &blurred], 0), ([&blurred, &clear], 1)] {
        let alternatives = order.map(|crowd| crowd.training_set().unwrap());
        let (_, tuning) = BandedXqda::new().fit_best(&alternatives, &Context::new()).unwrap();
        assert_eq!(tuning.alternative(), expected);
    }
}

#[test]
fn tuning_raises_the_ridge_where_the_noise_has_no_direction_to_learn() {
    let crowd = Crowd::new(90, 60, |_| 1.2, 5);
    let learner = BandedXqda::new().with_cohort(false);
    let (_, tuning) = learner.fit_best(&[crowd.training_set().unwrap()], &Context::new()).unwrap();
    assert!(tuning.ridge() > banded::FIRST_RIDGE, "{tuning:?}");
}

#[test]
fn bands_give_the_same_distances_in_either_basis() {
    // Columns of zeros make the rows longer than they are many, and change nothing else.
    let crowd = Crowd::new(15, 21, |_| 0.3, 6);
    let distances = |padding: usize| {
        let pad = |row: &[f32]| {
            row.chunks(3).flat_map(|strip| [strip, &vec![0.0; padding]].concat()).collect()
        };
        let crowd = crowd.mapped(pad);
        let block =
            |strip| Block::vector(3 + padding).with_extent(strip / 8.0..(strip + 2.0) / 8.0);
        let layout = Layout::new((0..7_u8).map(f32::from).map(block));
        let samples = crowd.samples().unwrap().with_layout(&layout).unwrap();
        let data = TrainingSet::new(samples, &crowd.people).unwrap();
        let metric = BandedXqda::new().with_ridge(0.1).fit(&data, &Context::new()).unwrap();
        Mat::from_rows(crowd.distances(&*metric).unwrap().view())
    };
    let primal = distances(0);
    assert!((distances(7) - &primal).norm() < 1e-3 * primal.norm());
}

#[test]
fn a_code_is_no_longer_than_asked() {
    let crowd = Crowd::new(40, 30, |_| 0.1, 7);
    for learner in
        [&Xqda::new().with_max_dim(7) as &dyn MetricLearner, &BandedXqda::new().with_max_dim(7)]
    {
        assert_eq!(crowd.fit(learner).unwrap().code_layout().dim(), 7);
    }
}
