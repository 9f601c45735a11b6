//! Each learner against its formula, written out pair by pair.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reid_core::{
    CameraId, Component, Context, ErrorKind, Event, Matrix, Metric, MetricLearner, Result, Samples,
    Side, TrainingSet,
};
use reid_linalg::Mat;

use super::*;
use crate::pairs::Pairs;
use crate::span::positive_factor;
use crate::suite::crowd::Crowd;
use crate::{Bhattacharyya, Chain, Euclidean, LinearMetric, Pca, suite};

fn supervised() -> Vec<Box<dyn MetricLearner>> {
    vec![
        Box::new(Mahalanobis::new()),
        Box::new(Lda::new()),
        Box::new(TraceDifference::new()),
        Box::new(Kissme::new()),
        Box::new(Eiml::new()),
        Box::new(QuerySpecificEiml::new()),
        Box::new(Chain::new(Pca::new(10), Kissme::new())),
    ]
}

/// 200 people with up to four images each, under three cameras and an unknown one.
fn tangled() -> Crowd {
    let mut crowd = Crowd::noisy(200, 8);
    for row in 0..400 {
        crowd.people[row] = if row < 40 { row / 4 } else { row / 2 };
        crowd.cameras[row] =
            ["a", "b", "c", "a", "a"].get(row % 7).map(|name| CameraId::named(name));
    }
    crowd
}

fn across(crowd: &Crowd, same: bool) -> Vec<(usize, usize)> {
    let all = (0..crowd.people.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    all.filter(|&(a, b)| (crowd.people[a] == crowd.people[b]) == same)
        .filter(|&(a, b)| crowd.cameras[a].is_none() || crowd.cameras[a] != crowd.cameras[b])
        .collect()
}

fn outer(x: &Mat, (a, b): (usize, usize)) -> Mat {
    Mat::from_fn(1, x.ncols(), |_, column| x[(a, column)] - x[(b, column)]).scatter()
}

fn mean_outer(x: &Mat, pairs: &[(usize, usize)]) -> Mat {
    let sum =
        pairs.iter().fold(Mat::zeros(x.ncols(), x.ncols()), |sum, &pair| sum + &outer(x, pair));
    sum * (pairs.len() as f64).recip()
}

/// `M`, scaled to unit norm.
fn matrix_of(metric: &dyn Metric) -> Mat {
    unit(Mat::from_rows(metric.downcast_ref::<LinearMetric>().unwrap().axes()).scatter())
}

fn unit(matrix: Mat) -> Mat {
    let norm = matrix.norm();
    matrix * norm.recip()
}

#[track_caller]
fn assert_close(a: Mat, b: &Mat, tolerance: f64) {
    let gap = (a - b).norm() / b.norm();
    assert!(gap < tolerance, "the matrices differ by {gap}");
}

#[test]
fn every_learner_passes_the_suite() {
    let unsupervised: [Box<dyn MetricLearner>; 3] =
        [Box::new(Euclidean::new()), Box::new(Bhattacharyya::new()), Box::new(Pca::new(12))];
    let learners = supervised().into_iter().chain(unsupervised);
    let failures: Vec<_> =
        learners.filter_map(|learner| Some(suite::check(&*learner).err()?.to_string())).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_suite_catches_an_absolute_ridge() {
    #[derive(Debug)]
    struct Careless;
    impl Component for Careless {}
    impl MetricLearner for Careless {
        fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
            let (rows, dim) = (data.samples().rows(), data.samples().dim().min(12));
            let weight = |column: usize| {
                let gaps = (0..rows.nrows() / 2)
                    .map(|pair| rows.row(2 * pair)[column] - rows.row(2 * pair + 1)[column]);
                (gaps.map(|gap| gap * gap).sum::<f32>() + 1e-3).sqrt().recip()
            };
            let axes =
                Matrix::from_fn(
                    dim,
                    rows.ncols(),
                    |axis, column| if axis == column { weight(axis) } else { 0.0 },
                );
            Ok(Box::new(LinearMetric::new(axes)?))
        }
    }
    let report = suite::check(&Careless).unwrap_err().to_string();
    assert!(report.contains("features times 1e-6") && !report.contains("plain data"), "{report}");
}

#[test]
fn learning_beats_the_euclidean_distance() {
    let noise = |column| if column % 2 == 0 { 1.5 } else { 0.2 };
    let [train, test] = [1, 2].map(|seed| Crowd::new(150, 12, noise, seed));
    let plain = test.rank_one(&*train.fit(&Euclidean::new()).unwrap()).unwrap();
    for learner in supervised() {
        let rate = test.rank_one(&*train.fit(&*learner).unwrap()).unwrap();
        assert!(rate > plain + 0.3, "{learner:?} has {rate}, and the Euclidean distance {plain}");
    }
}

#[test]
fn scatters_equal_sums_over_pairs() {
    let crowd = tangled();
    let (x, pairs) = (
        Mat::from_rows(crowd.rows.view()),
        Pairs::of(&crowd.training_set().unwrap(), &Context::new()).unwrap(),
    );
    assert_close(pairs.matching_scatter(&x), &mean_outer(&x, &across(&crowd, true)), 1e-10);
    assert_close(pairs.rival_scatter(&x), &mean_outer(&x, &across(&crowd, false)), 1e-10);
}

#[test]
fn kissme_and_mahalanobis_follow_their_formulas() {
    let crowd = tangled();
    let x = Mat::from_rows(crowd.rows.view());
    let [matching, rival] =
        [true, false].map(|same| mean_outer(&x, &across(&crowd, same)).inverse_spd().unwrap());
    let kissme = (matching.clone() - &rival).eigen().unwrap().map(|value| value.max(0.0));
    assert_close(
        matrix_of(&*crowd.fit(&Kissme::new().with_ridge(0.0)).unwrap()),
        &unit(kissme),
        1e-5,
    );
    assert_close(
        matrix_of(&*crowd.fit(&Mahalanobis::new().with_ridge(0.0)).unwrap()),
        &unit(matching),
        1e-5,
    );
}

#[test]
fn eiml_follows_its_formula_from_labels_and_from_pairs() {
    let crowd = tangled();
    let (x, same, different) =
        (Mat::from_rows(crowd.rows.view()), across(&crowd, true), across(&crowd, false));
    let (mut impostors, mut count) = (Mat::zeros(12, 12), 0.0);
    for &pair in &same {
        let perimeter = outer(&x, pair).trace();
        for anchor in [pair.0, pair.1] {
            for &rivals in
                different.iter().filter(|rivals| rivals.0 == anchor || rivals.1 == anchor)
            {
                let term = outer(&x, rivals);
                if term.trace() < perimeter {
                    impostors.add_scaled((-(term.trace() / perimeter).sqrt()).exp(), &term);
                    count += 1.0;
                }
            }
        }
    }
    let objective = impostors * (-1.0 / count) + &mean_outer(&x, &same);
    let expected = unit(objective.eigen().unwrap().vectors.select_columns(0..6).gram());

    assert_close(matrix_of(&*crowd.fit(&Eiml::new()).unwrap()), &expected, 1e-3);
    let listed = TrainingSet::from_pairs(Samples::new(&crowd.rows), &same, &different).unwrap();
    assert_close(matrix_of(&*Eiml::new().fit(&listed, &Context::new()).unwrap()), &expected, 1e-3);
}

#[test]
fn the_trace_difference_finds_the_root_of_its_balance() {
    let crowd = tangled();
    let x = Mat::from_rows(crowd.rows.view());
    let [matching, rival] = [true, false].map(|same| mean_outer(&x, &across(&crowd, same)));
    let found = matrix_of(&*crowd.fit(&TraceDifference::new()).unwrap());
    let balance = found.inner(&matching) / found.inner(&rival);
    let lowest: f64 = (rival * -balance + &matching).eigen().unwrap().values[..6].iter().sum();
    assert!(lowest.abs() < 1e-6 * matching.trace(), "{lowest}");
}

#[test]
fn pca_is_the_same_through_either_matrix_and_can_whiten() {
    // Zero columns change nothing, but make the Gram matrix the smaller one.
    let tall = Crowd::noisy(10, 9);
    let wide = tall.mapped(|row| [row, &[0.0; 30]].concat());
    let codes = |crowd: &Crowd, pca: Pca| {
        let codes = crowd.fit(&pca).unwrap().encode(
            &crowd.samples().unwrap(),
            Side::Gallery,
            &Context::new(),
        );
        Mat::from_rows(codes.unwrap().view())
    };
    assert_close(codes(&wide, Pca::new(5)).gram(), &codes(&tall, Pca::new(5)).gram(), 1e-4);
    let whitened = codes(&wide, Pca::new(5).with_whitening(true));
    assert_close(whitened.scatter() * (1.0 / 19.0), &Mat::identity(5), 1e-4);
    assert_eq!(codes(&wide, Pca::new(100)).ncols(), 12);
}

#[test]
fn a_chain_of_linear_metrics_is_one_with_the_same_codes() {
    let (crowd, cx) = (Crowd::noisy(30, 10), Context::new());
    let encode = |metric: &dyn Metric, rows: &Matrix| {
        metric.encode(&Samples::new(rows), Side::Gallery, &cx).unwrap()
    };
    let first = crowd.fit(&Pca::new(8)).unwrap();
    let reduced = Crowd { rows: encode(&*first, &crowd.rows), ..crowd.clone() }
        .mapped(|row| row.iter().map(|value| value + 1.0).collect());
    let second = reduced.fit(&Lda::new()).unwrap();
    let stepwise = encode(&*second, &encode(&*first, &crowd.rows));

    let joined = Chain::join(first, second).unwrap();
    assert!(joined.downcast_ref::<LinearMetric>().is_some());
    assert_close(
        Mat::from_rows(encode(&*joined, &crowd.rows).view()),
        &Mat::from_rows(stepwise.view()),
        1e-4,
    );
}

#[test]
fn identical_rows_are_counted() {
    let mut crowd = Crowd::noisy(20, 11);
    let original = crowd.rows.clone();
    crowd.rows.row_mut(1).copy_from_slice(original.row(0));
    crowd.rows.row_mut(3).copy_from_slice(original.row(4));
    for learner in supervised() {
        let skipped = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&skipped);
        let cx = Context::new().with_observer(move |event| {
            if let Event::SkippedPairs(count) = event {
                counter.fetch_add(*count, Ordering::Relaxed);
            }
        });
        learner.fit(&crowd.training_set().unwrap(), &cx).unwrap();
        assert_eq!(skipped.load(Ordering::Relaxed), 2, "{learner:?}");
    }
}

#[test]
fn a_slightly_negative_eigenvalue_is_clipped() {
    let matrix = Mat::identity(3).scale_columns(&[4e12, -1e-3, 1e12]);
    let factor = positive_factor(&matrix).unwrap();
    assert_eq!(factor.ncols(), 2);
    assert_close(factor.gram(), &matrix, 1e-12);
}

#[test]
fn errors_name_their_cause() {
    let crowd = Crowd::noisy(5, 12);
    let message =
        |crowd: &Crowd, learner: &dyn MetricLearner| crowd.fit(learner).unwrap_err().to_string();
    assert!(message(&crowd, &Lda::new().with_dim(0)).contains("`dim`"));
    assert!(message(&crowd, &Kissme::new().with_ridge(f64::NAN)).contains("`ridge`"));
    assert!(message(&crowd, &Eiml::new().with_margin(-1.0)).contains("`margin`"));
    assert!(message(&crowd.select(&[0, 1]), &Eiml::new()).contains("two different people"));
    assert!(message(&crowd.select(&[0, 0, 2, 2]), &Eiml::new()).contains("identical"));
    assert!(
        message(&crowd.mapped(|_| vec![1.0, -1.0]), &Bhattacharyya::new())
            .contains("row 0, column 1")
    );

    let both = TrainingSet::from_pairs(crowd.samples().unwrap(), &[(0, 1)], &[(1, 0)]).unwrap();
    assert!(Eiml::new().fit(&both, &Context::new()).unwrap_err().to_string().contains("both"));
}

#[test]
fn huge_data_is_refused_until_pca_has_reduced_it() {
    // All rows lie on one line.
    let huge = Matrix::from_fn(6_002, 6_001, |row, column| (row * (column % 2)) as f32);
    let people: Vec<usize> = (0..huge.nrows()).map(|row| row / 2).collect();
    let (data, cx) = (TrainingSet::new(Samples::new(&huge), &people).unwrap(), Context::new());
    let refusal = Kissme::new().fit(&data, &cx).unwrap_err();
    assert!(refusal.kind() == ErrorKind::LimitExceeded && refusal.to_string().contains("PCA"));

    let pca = Pca::new(1).fit(&data, &cx).unwrap();
    let codes = pca.encode(&data.samples().slice(0..101), Side::Gallery, &cx).unwrap();
    let gap = (codes.row(100)[0] - codes.row(0)[0]).abs();
    assert!((gap / (100.0 * 3_000_f32.sqrt()) - 1.0).abs() < 1e-3, "{gap}");
}
