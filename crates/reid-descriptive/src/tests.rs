use approx::assert_relative_eq;
use pulp::Arch;
use reid_core::{
    Block, Context, ErrorKind, Layout, Matrix, Metric, MetricLearner, Options, Registry, Rows,
    Samples, Side, State, TrainingSet,
};
use reid_linalg::{Mat, Rng};

use crate::factor::SpdBlocks;
use crate::search::Search;
use crate::{Forstner, LogEuclidean, forstner_distance};

const ORDERS: [usize; 6] = [1, 2, 3, 6, 9, 20];

/// A random matrix whose rows and columns are scaled by up to `exp(±spread)`.
fn draw(rng: &mut Rng, order: usize, spread: f64) -> Mat {
    let scales: Vec<f64> = (0..order).map(|_| (spread * rng.uniform(-1.0..1.0)).exp()).collect();
    let points = Mat::from_fn(order + 3, order, |_, _| rng.normal());
    Mat::from_rows(points.scale_columns(&scales).scatter().to_matrix().view())
}

fn exact(a: &Mat, b: &Mat) -> f64 {
    forstner_distance(a.to_matrix().view(), b.to_matrix().view()).unwrap()
}

/// One descriptor for each list of matrices.
fn table(items: &[Vec<Mat>]) -> (Matrix, Layout) {
    let layout = Layout::new(items[0].iter().map(|matrix| Block::spd(matrix.nrows())));
    let values = items.iter().flatten().flat_map(|matrix| matrix.to_matrix().into_vec());
    (Matrix::new(values.collect(), layout.dim()).unwrap(), layout)
}

fn fit(learner: &dyn MetricLearner, layout: &Layout) -> Box<dyn Metric> {
    let no_rows = Matrix::zeros(0, layout.dim());
    let samples = Samples::new(&no_rows).with_layout(layout).unwrap();
    learner.fit(&TrainingSet::unlabeled(samples).unwrap(), &Context::new()).unwrap()
}

fn encode(metric: &dyn Metric, rows: &Matrix) -> Matrix {
    metric.encode(&Samples::new(rows), Side::Gallery, &Context::new()).unwrap()
}

fn from_first(metric: &dyn Metric, rows: &Matrix) -> Vec<f32> {
    let (codes, mut out) = (encode(metric, rows), vec![0.0; rows.nrows()]);
    let codes = Samples::new(&codes);
    metric.distances(codes.sample(0), &codes, &mut out).unwrap();
    out
}

fn searched(a: &Mat, b: &Mat) -> f64 {
    let (rows, layout) = table(&[vec![a.clone()], vec![b.clone()]]);
    from_first(&*fit(&Forstner::new(), &layout), &rows)[1].into()
}

#[test]
fn the_distance_matches_the_generalized_eigenvalues() {
    let mut rng = Rng::new(1);
    for order in ORDERS {
        let (a, b) = (draw(&mut rng, order, 1.0), draw(&mut rng, order, 1.0));
        let values = b.generalized_eigen(&a).unwrap().values;
        let expected = values.iter().map(|value| value.ln().powi(2)).sum::<f64>().sqrt();
        assert_relative_eq!(exact(&a, &b), expected, max_relative = 1e-9);
    }
}

#[test]
fn it_is_a_metric_unchanged_by_congruence_and_inversion() {
    let mut rng = Rng::new(2);
    for distance in [exact, searched] {
        for order in ORDERS.repeat(10) {
            let [a, b, c] = [(); 3].map(|()| draw(&mut rng, order, 0.7));
            let between = distance(&a, &b);
            assert!(between > 0.0 && distance(&a, &a) == 0.0);
            assert_relative_eq!(distance(&b, &a), between, max_relative = 1e-4);
            assert!(between <= (distance(&a, &c) + distance(&c, &b)) * (1.0 + 1e-4));

            let turn = c.cholesky().unwrap().plus_diagonal(3.0);
            let [turned_a, turned_b] = [&a, &b].map(|m| turn.times(m).times_transposed(&turn));
            assert_relative_eq!(distance(&turned_a, &turned_b), between, max_relative = 1e-3);
            let [inverse_a, inverse_b] = [&a, &b].map(|m| m.inverse_spd().unwrap());
            assert_relative_eq!(distance(&inverse_a, &inverse_b), between, max_relative = 1e-3);
        }
    }
}

#[test]
fn a_search_matches_the_mean_of_exact_distances_on_each_instruction_set() {
    let mut rng = Rng::new(3);
    let mut instruction_sets = vec![Arch::new(), Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    instruction_sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    let layouts = ORDERS.map(|order| vec![order]).into_iter().chain([vec![6, 2, 9, 6]]);
    // The wider spreads straddle and pass the point where `f32` gives up.
    for (orders, spread) in layouts.flat_map(|o| [0.0, 1.5, 3.0, 6.0].map(|s| (o.clone(), s))) {
        let mut item = || orders.iter().map(|&order| draw(&mut rng, order, spread)).collect();
        let items: Vec<Vec<Mat>> = (0..37).map(|_| item()).collect();
        let (rows, layout) = table(&items);
        let codes = encode(&*fit(&Forstner::new(), &layout), &rows);
        let blocks = &SpdBlocks::new(layout).unwrap();
        for arch in &instruction_sets {
            let mut out = [f32::NAN; 37];
            let (query, gallery) = (codes.row(0), codes.view());
            arch.dispatch(Search { blocks, query, gallery, out: &mut out });
            for (found, item) in out.into_iter().zip(&items) {
                let sum: f64 = items[0].iter().zip(item).map(|(a, b)| exact(a, b)).sum();
                let mean = sum / orders.len() as f64;
                assert_relative_eq!(f64::from(found), mean, max_relative = 2e-4);
            }
        }
    }
}

#[test]
fn scaling_gives_its_logarithm_from_tiny_to_huge_factors() {
    let a = draw(&mut Rng::new(4), 6, 1.0);
    for exponent in [0.002_f64, 0.1, 1.0, 5.0, 9.0, 40.0, -40.0] {
        let found = searched(&a, &(a.clone() * exponent.exp()));
        assert_relative_eq!(found, exponent.abs() * 6_f64.sqrt(), max_relative = 1e-3);
    }
}

#[test]
fn log_euclidean_equals_forstner_on_commuting_matrices_and_is_below_it_otherwise() {
    let mut rng = Rng::new(5);
    let (a, other) = (draw(&mut rng, 5, 0.5), draw(&mut rng, 5, 0.5));
    let square = a.times(&a);
    let (rows, layout) = table(&[vec![a.clone()], vec![square.clone()], vec![other.clone()]]);
    let squared = from_first(&*fit(&LogEuclidean::new(), &layout), &rows);
    assert_relative_eq!(f64::from(squared[1].sqrt()), exact(&a, &square), max_relative = 1e-4);
    assert!(f64::from(squared[2].sqrt()) < exact(&a, &other));
}

#[test]
fn saved_metrics_give_the_same_distances() {
    let (mut rng, mut registry) = (Rng::new(6), Registry::new());
    crate::register(&mut registry);
    let (rows, layout) =
        table(&[(); 3].map(|()| vec![draw(&mut rng, 3, 1.0), draw(&mut rng, 6, 1.0)]));
    for name in ["forstner", "log-euclidean"] {
        let metric = fit(&*registry.learner(name, &Options::new()).unwrap(), &layout);
        let loaded = registry.load_metric(&metric.to_state().unwrap()).unwrap();
        assert_eq!(from_first(&*loaded, &rows), from_first(&*metric, &rows));
        let damaged = State::new(name, 1).with_parameter("layout", Layout::vector(4));
        assert_eq!(registry.load_metric(&damaged).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let (cx, layout) = (Context::new(), Layout::new([Block::spd(2)]));
    let identity = Rows::new(&[1.0, 0.0, 0.0, 1.0], 2).unwrap();
    let cases = [
        ([1.0, 1.0, 1.0, 1.0], "not positive definite"),
        ([2.0, 1.0, 0.0, 2.0], "not symmetric"),
        ([1.0, 0.0, 0.0, f32::NAN], "finite"),
    ];
    for learner in [&Forstner::new() as &dyn MetricLearner, &LogEuclidean::new()] {
        for (values, cause) in &cases {
            let samples = Samples::new(Rows::single(values));
            let error = fit(learner, &layout).encode(&samples, Side::Query, &cx).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            let error = forstner_distance(identity, Rows::new(values, 2).unwrap()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
        let vectors = TrainingSet::unlabeled(Samples::new(identity)).unwrap();
        assert!(learner.fit(&vectors, &cx).unwrap_err().to_string().contains("covariance"));
    }
    assert!(forstner_distance(identity, Rows::single(&[1.0])).is_err());
    let zeros = Samples::new(Rows::single(&[0.0; 3]));
    assert!(fit(&Forstner::new(), &layout).distances(zeros.sample(0), &zeros, &mut [0.0]).is_err());
}
