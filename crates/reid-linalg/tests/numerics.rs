//! Products, factorizations and distances against their definitions.

use reid_linalg::{Mat, Rng};

fn random(nrows: usize, ncols: usize, rng: &mut Rng) -> Mat {
    Mat::from_fn(nrows, ncols, |_, _| rng.normal())
}

fn naive_product(a: &Mat, b: &Mat) -> Mat {
    Mat::from_fn(a.nrows(), b.ncols(), |i, j| (0..a.ncols()).map(|k| a[(i, k)] * b[(k, j)]).sum())
}

#[track_caller]
fn assert_close(actual: &Mat, expected: &Mat, tolerance: f64) {
    let error = (actual.clone() - expected).norm();
    assert!(error <= tolerance * expected.norm(), "off by {error}");
}

#[test]
fn products_agree_with_the_triple_loop() {
    let mut rng = Rng::new(1);
    for (m, k, n) in [(1, 1, 1), (0, 3, 2), (3, 0, 2), (5, 7, 3), (401, 170, 133)] {
        let (a, b) = (random(m, k, &mut rng), random(k, n, &mut rng));
        let (product, gram) = (naive_product(&a, &b), naive_product(&a, &a.transposed()));
        assert_close(&a.times(&b), &product, 1e-13);
        assert_close(&a.times_transposed(&b.transposed()), &product, 1e-13);
        assert_close(&a.transposed().transposed_times(&b), &product, 1e-13);
        assert_close(&a.gram(), &gram, 1e-13);
        assert_close(&a.transposed().scatter(), &gram, 1e-13);

        let (narrow_a, narrow_b) = (a.to_matrix(), b.transposed().to_matrix());
        let narrow = reid_linalg::multiply_transposed(narrow_a.view(), narrow_b.view());
        assert_close(&Mat::from_rows(narrow.view()), &product, 1e-5);
        assert_close(&Mat::from_rows(reid_linalg::gram(narrow_a.view()).view()), &gram, 1e-5);
    }
}

#[test]
fn products_have_the_same_bits_on_any_number_of_threads() {
    let a = random(500, 300, &mut Rng::new(2));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (a.times_transposed(&a), a.gram()))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn factorizations_give_back_their_matrix_at_any_scale() {
    let mut rng = Rng::new(3);
    for (order, scale) in [(1, 1.0), (6, 1e-24), (40, 1e24), (150, 1.0)] {
        let a = random(2 * order + 2, order, &mut rng).scatter() * scale;
        let base = random(2 * order + 2, order, &mut rng).scatter();
        let eigen = a.eigen().unwrap();
        assert!(eigen.values.is_sorted());
        assert_close(&eigen.map(|value| value), &a, 1e-12);
        assert_close(&a.cholesky().unwrap().gram(), &a, 1e-12);
        assert_close(&a.inverse_spd().unwrap().times(&a), &Mat::identity(order), 1e-10);

        let general = a.generalized_eigen(&base).unwrap();
        let stretched = base.times(&general.scaled_vectors(|value| value));
        assert_close(&a.times(&general.vectors), &stretched, 1e-10);
    }
}

#[test]
fn impossible_factorizations_are_errors() {
    assert!((Mat::identity(3) * -1.0).cholesky().is_err());
    assert!((Mat::identity(3) * f64::NAN).eigen().is_err());
}

#[test]
fn vector_sums_agree_with_scalar_sums_at_every_length() {
    let mut rng = Rng::new(4);
    for length in (1..150).chain([27_000]) {
        let pair = random(2, length, &mut rng).to_matrix();
        let (a, b) = (pair.row(0), pair.row(1));
        let terms = || a.iter().zip(b).map(|(&a, &b)| (f64::from(a), f64::from(b)));
        let distance: f64 = terms().map(|(a, b)| (a - b) * (a - b)).sum();
        let dot: f64 = terms().map(|(a, b)| a * b).sum();
        let tolerance = 1e-5 * length as f64;
        assert!((f64::from(reid_linalg::squared_distance(a, b)) - distance).abs() < tolerance);
        assert!((f64::from(reid_linalg::dot(a, b)) - dot).abs() < tolerance);
        assert_eq!(reid_linalg::squared_distance(a, a), 0.0);
    }
}

#[test]
fn random_draws_have_the_right_distribution() {
    let mut rng = Rng::new(5);
    let draws: Vec<f64> = (0..20_000).map(|_| rng.normal()).collect();
    let moment = |power| draws.iter().map(|draw| draw.powi(power)).sum::<f64>() / 20_000.0;
    assert!(moment(1).abs() < 0.03 && (moment(2) - 1.0).abs() < 0.04);

    let mut first_places = [0; 4];
    for _ in 0..8_000 {
        let mut items = [0, 1, 2, 3];
        rng.shuffle(&mut items);
        first_places[items[0]] += 1;
    }
    assert!(first_places.iter().all(|count| (1_850..2_150).contains(count)), "{first_places:?}");
}
