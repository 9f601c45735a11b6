use approx::assert_relative_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reid_core::{Block, CancelToken, Context, ErrorKind, Feedback, Layout, Matrix, Rows, Samples};
use reid_linalg::Rng;

use crate::{AdaBoost, Ensemble, GaussianBayes, Round};

/// Six scalars and two vectors. The classes differ in scalars 1 and 4 and in the last vector.
struct Table {
    layout: Layout,
    classes: [Matrix; 2],
}

impl Table {
    fn new(seed: u64, counts: [usize; 2], gap: f64) -> Self {
        let mut rng = Rng::new(seed);
        let layout = Layout::new([1, 1, 1, 1, 1, 1, 3, 3].map(Block::vector));
        let classes = [(counts[0], gap), (counts[1], 0.0)].map(|(count, gap)| {
            let shift = |column| if [1, 4, 10].contains(&column) { gap } else { 0.0 };
            Matrix::from_fn(count, layout.dim(), |_, column| (rng.normal() + shift(column)) as f32)
        });
        Self { layout, classes }
    }

    fn samples(&self, class: usize) -> Samples<'_> {
        Samples::new(&self.classes[class]).with_layout(&self.layout).unwrap()
    }

    fn feedback(&self) -> Feedback<'_> {
        Feedback::new(self.samples(0), self.samples(1)).unwrap()
    }

    fn fit(&self, booster: &AdaBoost) -> Ensemble {
        booster.fit(&self.feedback(), &Context::new()).unwrap()
    }

    fn confidences(&self, ensemble: &Ensemble, class: usize) -> Vec<f32> {
        ensemble.confidences(&self.samples(class), &Context::new()).unwrap()
    }

    fn mapped(mut self, change: impl Fn(f32) -> f32) -> Self {
        for class in &mut self.classes {
            class.as_mut_slice().iter_mut().for_each(|value| *value = change(*value));
        }
        self
    }
}

/// Algorithm 3.1 with equations 3.17 and 3.18, written out: each round's feature, error and weight.
fn textbook(table: &Table, rounds: usize) -> Vec<(usize, f64, f64)> {
    let rows: Vec<(usize, &[f32])> =
        (0..2).flat_map(|class| table.classes[class].iter().map(move |row| (class, row))).collect();
    let mut weights = vec![1.0 / rows.len() as f64; rows.len()];
    let mut history = Vec::new();
    for _ in 0..rounds {
        let mean = |class: usize, term: &dyn Fn(&[f32]) -> f64| {
            let members = || rows.iter().zip(&weights).filter(|((own, _), _)| *own == class);
            members().map(|((_, row), weight)| weight * term(row)).sum::<f64>()
                / members().map(|(_, weight)| weight).sum::<f64>()
        };
        let affinity = |feature: usize, class: usize, row: &[f32]| {
            let columns = table.layout.range(feature);
            let square = |row: &[f32]| -> f64 {
                let offset = |at: usize| f64::from(row[at]) - mean(class, &|row| row[at].into());
                columns.clone().map(|at| offset(at).powi(2)).sum()
            };
            if columns.len() > 1 {
                return -square(row);
            }
            let variance = mean(class, &square);
            (-square(row) / (2.0 * variance)).exp() / variance.sqrt()
        };
        let judged = (0..8).map(|feature| {
            let says_yes = |row| affinity(feature, 0, row) > affinity(feature, 1, row);
            let wrong: Vec<bool> =
                rows.iter().map(|&(class, row)| says_yes(row) != (class == 0)).collect();
            let error: f64 = wrong.iter().zip(&weights).map(|(&bad, w)| f64::from(bad) * w).sum();
            (feature, error, wrong)
        });
        let (feature, error, wrong) = judged.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        for (weight, wrong) in weights.iter_mut().zip(wrong) {
            *weight /= 2.0 * if wrong { error } else { 1.0 - error };
        }
        history.push((feature, error, 0.5 * ((1.0 - error) / error).ln()));
    }
    history
}

#[test]
fn rounds_follow_the_textbook() {
    let table = Table::new(3, [23, 30], 1.0);
    let ensemble = table.fit(&AdaBoost::new().with_rounds(6).with_repeats(true));
    assert_eq!(ensemble.rounds().len(), 6);
    for (round, (feature, error, weight)) in ensemble.rounds().iter().zip(textbook(&table, 6)) {
        assert_eq!(round.feature(), feature);
        assert_relative_eq!(round.error(), error, epsilon = 1e-9);
        assert_relative_eq!(round.weight(), weight, epsilon = 1e-9);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn training_error_stays_under_the_bound(
        seed in any::<u64>(),
        counts in [1..40_usize, 1..40_usize],
        gap in 0.0..4.0,
        rounds in 1..30_usize,
        shrinkage in prop_oneof![Just(1.0), 0.1..1.0],
        (repeats, refitting, balanced) in any::<(bool, bool, bool)>(),
    ) {
        let table = Table::new(seed, counts, gap);
        let booster = AdaBoost::new().with_rounds(rounds).with_shrinkage(shrinkage);
        let booster = booster.with_repeats(repeats).with_refitting(refitting);
        let ensemble = table.fit(&booster.with_balanced_classes(balanced));
        let error = |class: usize| {
            let confidences = table.confidences(&ensemble, class);
            let wrong = confidences.iter().filter(|&&h| (h > 0.0) != (class == 0)).count();
            wrong as f64 / if balanced { 2 * counts[class] } else { counts[0] + counts[1] } as f64
        };
        let bound = ensemble.rounds().last().map_or(1.0, Round::error_bound);
        prop_assert!(error(0) + error(1) <= bound && bound <= 1.0);

        let errors = || ensemble.rounds().iter().map(Round::error);
        if shrinkage == 1.0 && errors().all(|e| e >= 0.5 / (counts[0] + counts[1]) as f64) {
            let classic: f64 = errors().map(|e| 2.0 * (e * (1.0 - e)).sqrt()).product();
            prop_assert!((bound - classic).abs() < 1e-9);
        }
    }
}

#[test]
fn the_informative_features_come_first_at_any_scale() {
    for scale in [1e-6, 1.0, 1e6] {
        let table = Table::new(1, [200, 200], 2.0).mapped(|value| value * scale);
        assert_eq!(table.fit(&AdaBoost::new().with_rounds(3)).features(), [1, 4, 7]);
    }
}

#[test]
fn a_perfect_rule_does_not_end_boosting() {
    let ensemble = Table::new(1, [10, 10], 30.0).fit(&AdaBoost::new().with_rounds(3));
    assert_eq!(ensemble.features(), [1, 4, 7]);
    assert_eq!(ensemble.rounds()[0].error(), 0.0);
    assert_relative_eq!(ensemble.rounds()[0].weight(), 0.5 * 39_f64.ln(), epsilon = 1e-12);
}

#[test]
fn constant_features_give_an_empty_ensemble_that_scores_zero() {
    let table = Table::new(1, [3, 7], 0.0).mapped(|_| 0.3);
    let ensemble = table.fit(&AdaBoost::new().with_balanced_classes(true));
    assert!(ensemble.rounds().is_empty());
    assert_eq!(table.confidences(&ensemble, 0), [0.0; 3]);
}

#[test]
fn a_compacted_ensemble_scores_the_chosen_columns_alike() {
    let table = Table::new(2, [100, 70], 1.5);
    let ensemble = table.fit(&AdaBoost::new().with_rounds(4).with_soft_votes(true));
    let columns: Vec<usize> =
        ensemble.features().into_iter().flat_map(|block| table.layout.range(block)).collect();
    let chosen = Matrix::from_fn(100, columns.len(), |i, j| table.classes[0].row(i)[columns[j]]);
    let compacted = ensemble.compacted().confidences(&Samples::new(&chosen), &Context::new());
    assert_eq!(compacted.unwrap(), table.confidences(&ensemble, 0));
}

#[test]
fn the_thread_count_does_not_change_a_bit() {
    let mut rng = Rng::new(5);
    let classes = [0, 1].map(|_| Matrix::from_fn(150, 200, |_, _| rng.normal() as f32));
    let table = Table { layout: Layout::new(vec![Block::vector(2); 100]), classes };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let booster = AdaBoost::new().with_rounds(10).with_soft_votes(true);
        pool.install(|| table.confidences(&table.fit(&booster), 0))
    });
    assert_eq!(one, three);
}

#[test]
fn bad_settings_and_input_are_named() {
    let (table, cx) = (Table::new(1, [5, 5], 1.0), Context::new());
    let refusal = |booster: AdaBoost| booster.fit(&table.feedback(), &cx).unwrap_err().to_string();
    assert!(refusal(AdaBoost::new().with_rounds(0)).contains("`rounds`"));
    assert!(refusal(AdaBoost::new().with_shrinkage(f64::NAN)).contains("`shrinkage`"));
    let unsmoothed = GaussianBayes::new().with_smoothing(0.0);
    assert!(refusal(AdaBoost::new().with_scalar_learner(unsmoothed)).contains("`smoothing`"));
    assert!(refusal(AdaBoost::new().with_vector_learner(GaussianBayes::new())).contains("not 3"));

    let mixed = Feedback::new(table.samples(0), Samples::new(&table.classes[1])).unwrap();
    assert!(AdaBoost::new().fit(&mixed, &cx).unwrap_err().to_string().contains("layouts"));
    let ensemble = table.fit(&AdaBoost::new());
    for row in [&[0.0; 11][..], &[f32::NAN; 12]] {
        assert!(ensemble.confidences(&Samples::new(Rows::single(row)), &cx).is_err());
    }
}

#[test]
fn cancelling_stops_between_rounds() {
    let token = CancelToken::new();
    let cx = Context::new().with_cancel_token(token.clone()).with_observer(move |_| token.cancel());
    let error = AdaBoost::new().fit(&Table::new(1, [9, 9], 1.0).feedback(), &cx).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
