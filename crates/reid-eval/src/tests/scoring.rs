use approx::assert_abs_diff_eq;
use reid_core::{Context, Label, Labels, Matrix, Result, Rows};
use reid_linalg::Rng;

use super::{assert_fails, grid, labels};
use crate::*;

fn score(distances: &[f32], queries: &str, gallery: &str) -> Result<Evaluation> {
    let gallery = labels(gallery);
    let distances = Rows::new(distances, gallery.len())?;
    score_distances(distances, &labels(queries), &gallery, &Context::new())
}

/// Step AP, trapezoid AP, INP, reciprocal rank, and the CMC at ranks 1 to 6.
fn measures(result: &Evaluation) -> Vec<f64> {
    let means = [result.map(), result.trapezoid_map(), result.minp(), result.mrr()];
    means
        .into_iter()
        .chain((1..=6).map(|rank| result.matching_rate(rank)))
        .map(Estimate::mean)
        .collect()
}

/// The same from the definitions, given whether each place of a ranking holds a match.
fn naive_measures(ranking: impl Iterator<Item = bool>) -> Vec<f64> {
    let ranks: Vec<f64> = (1..).zip(ranking).filter(|at| at.1).map(|at| f64::from(at.0)).collect();
    let count = ranks.len() as f64;
    let (mut step, mut trapezoid) = (0.0, 0.0);
    for (i, &rank) in (1..).map(f64::from).zip(&ranks) {
        step += i / rank / count;
        trapezoid +=
            (i / rank + if rank == 1.0 { 1.0 } else { (i - 1.0) / (rank - 1.0) }) / 2.0 / count;
    }
    let cmc = (1..=6).map(|rank| f64::from(ranks[0] <= f64::from(rank)));
    [step, trapezoid, count / ranks[ranks.len() - 1], 1.0 / ranks[0]]
        .into_iter()
        .chain(cmc)
        .collect()
}

fn mean_of(rows: &[Vec<f64>]) -> Vec<f64> {
    let mean = |column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
    (0..rows[0].len()).map(mean).collect()
}

fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![vec![]], |orders, next| {
        let insert = |order: &Vec<usize>, at| [&order[..at], &[next], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=next).map(move |at| insert(order, at))).collect()
    })
}

#[test]
fn worked_examples() {
    let three = score(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "a", "a x a y z a").unwrap();
    assert_abs_diff_eq!(measures(&three)[..4], [0.7222, 0.6778, 0.5, 1.0][..], epsilon = 1e-4);
    let second = score(&[1.0, 2.0], "a", "x a").unwrap();
    assert_eq!(measures(&second), [0.5, 0.25, 0.5, 0.5, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert_eq!(
        (second.matching_rate(0).mean(), second.matching_rate(usize::MAX).mean()),
        (0.0, 1.0)
    );
}

#[test]
fn counting_agrees_with_sorting() {
    let mut rng = Rng::new(2);
    let (queries, gallery) = (grid(20, &["a", "b"], 1), grid(30, &["a", "b", "c"], 9));
    let mut values: Vec<f32> = (0..40 * 810).map(|value| value as f32 - 5000.0).collect();
    rng.shuffle(&mut values);
    let same = |query: usize, image: usize| queries.people()[query] == gallery.people()[image];
    let distances = Matrix::from_fn(40, 810, |query, image| {
        values[query * 810 + image] - if same(query, image) { 600.5 } else { 0.0 }
    });
    let naive = |query: usize| {
        let counts = |&image: &usize| {
            !same(query, image) || queries.cameras()[query] != gallery.cameras()[image]
        };
        let mut order: Vec<usize> = (0..810).filter(counts).collect();
        order.sort_by(|&a, &b| distances.row(query)[a].total_cmp(&distances.row(query)[b]));
        naive_measures(order.into_iter().map(|image| same(query, image)))
    };
    let result = score_distances(&distances, &queries, &gallery, &Context::new()).unwrap();
    let expected = mean_of(&(0..40).map(naive).collect::<Vec<_>>());
    assert_abs_diff_eq!(measures(&result)[..], expected[..], epsilon = 1e-12);
}

#[test]
fn ties_score_the_mean_over_every_order() {
    let (mut rng, orders) = (Rng::new(3), permutations(6));
    for _ in 0..60 {
        let row: Vec<f32> = (0..6).map(|_| [-0.0, 0.0, 1.0, 2.0][rng.below(4)]).collect();
        let mut words: Vec<&str> =
            (0..6).map(|_| ["a@2", "a@1", "x@1", "y@2"][rng.below(4)]).collect();
        words[rng.below(6)] = "a@2";
        let naive = |order: &Vec<usize>| {
            let mut order = order.clone();
            order.retain(|&image| words[image] != "a@1");
            order.sort_by(|&a, &b| row[a].partial_cmp(&row[b]).unwrap());
            naive_measures(order.into_iter().map(|image| words[image] == "a@2"))
        };
        let expected = mean_of(&orders.iter().map(naive).collect::<Vec<_>>());
        let result = score(&row, "a@1", &words.join(" ")).unwrap();
        assert_abs_diff_eq!(measures(&result)[..], expected[..], epsilon = 1e-12);
    }
}

#[test]
fn equal_distances_score_at_chance_in_any_order() {
    for gallery in ["a x y z", "x y z a"] {
        let result = score(&[7.0; 4], "a", gallery).unwrap();
        assert_abs_diff_eq!(result.cmc(), &[0.25, 0.5, 0.75, 1.0][..], epsilon = 1e-12);
        assert_eq!(result.trials()[0].ranks(), [Some(2.5)]);
    }
}

#[test]
fn bad_distances_are_refused() {
    assert_fails(score(&[0.0, 1.0, 2.0, f32::NAN], "a b", "a b"), "image 1 has the distance NaN");
    assert_fails(score(&[0.0, 1.0, f32::INFINITY, 2.0], "a stranger", "a b"), "inf in column 0");
    assert_fails(score(&[0.0, 1.0], "a b", "a b"), "1 × 2 distances for 2 queries");
    let (nobody, cx) = (Labels::default(), Context::new());
    assert_fails(score_distances(&Matrix::zeros(1, 0), &labels("a"), &nobody, &cx), "at least one");
}

#[test]
fn skipped_queries_are_counted_by_cause() {
    let result = score(&[1.0; 8], "a@1 b@1 c@1 d@2", "a@2 b@1").unwrap();
    assert_eq!((result.queries(), result.skipped_queries()), (1, 3));
    assert_eq!(result.skipped_for(SkipCause::NotInGallery), 2);
    assert_eq!(result.skipped_for(SkipCause::OnlySameCamera), 1);
    assert_eq!(result.trials()[0].ranks(), [Some(1.5), None, None, None]);
    assert_fails(
        score(&[1.0; 4], "b@1 c@1", "a@2 b@1"),
        "for 1, the person is not in the gallery; for 1,",
    );
    // With one camera, the same-camera rule would leave nothing.
    assert_eq!(score(&[1.0, 2.0], "a@1", "a@1 b@1").unwrap().cmc(), [1.0, 1.0]);
}

#[test]
fn the_oracle_takes_the_better_rank_of_each_query() {
    let first = score(&[1.0, 2.0, 3.0, 1.0, 3.0, 2.0], "a b", "a b c").unwrap();
    let second = score(&[3.0, 2.0, 1.0, 1.0, 2.0, 3.0], "a b", "a b c").unwrap();
    let oracle = Evaluation::oracle(&first, &second).unwrap();
    assert_eq!(oracle.trials()[0].ranks(), [Some(1.0), Some(2.0)]);
    assert_eq!(oracle.cmc(), [0.5, 1.0, 1.0]);
    let other = score(&[1.0, 2.0, 3.0], "a", "a b c").unwrap();
    assert_fails(Evaluation::oracle(&first, &other), "same trials");
}

#[test]
fn examples_show_the_best_and_worst_queries() {
    let people = |camera: &str| -> Labels {
        (0..14).map(|person| Label::new(person.to_string()).with_camera(camera)).collect()
    };
    let gallery: Labels =
        people("b").as_slice().iter().chain(people("a").as_slice()).cloned().collect();
    // Query `q` finds its match at rank `q + 1`, after its own image, which does not count.
    let distance = |query, image| if image == query + 14 { -1.0 } else { image as f32 };
    let distances = Matrix::from_fn(14, 28, distance);
    let result = score_distances(&distances, &people("a"), &gallery, &Context::new()).unwrap();
    let queries =
        |examples: &[QueryExample]| examples.iter().map(QueryExample::query).collect::<Vec<_>>();
    assert_eq!(queries(result.best_queries()), [0, 1, 2, 3, 4]);
    assert_eq!(queries(result.worst_queries()), [13, 12, 11, 10, 9]);
    let (third, worst) = (&result.best_queries()[2], &result.worst_queries()[0]);
    let top: Vec<_> = third.top().iter().map(|hit| (hit.image(), hit.is_match())).collect();
    assert_eq!(top, (0..10).map(|image| (image, image == 2)).collect::<Vec<_>>());
    assert_eq!(
        (worst.rank(), worst.true_match().image(), worst.true_match().distance()),
        (14.0, 13, 13.0)
    );
}

#[test]
fn open_set_rates_agree_with_deciding_each_query() {
    let (mut rng, cx) = (Rng::new(4), Context::new());
    let (queries, gallery) = (grid(60, &["a"], 1), grid(40, &["b"], 1));
    let distances = Matrix::from_fn(60, 40, |query, image| {
        rng.normal() as f32 - if query == image { 2.5 } else { 0.0 }
    });
    let naive = |threshold: f32| {
        let answer = |query: usize| {
            let row = distances.row(query);
            (0..40)
                .min_by(|&a, &b| row[a].total_cmp(&row[b]))
                .filter(|&best| row[best] <= threshold)
        };
        let right = (0..40).filter(|&query| answer(query) == Some(query)).count();
        ((40..60).filter_map(answer).count() as f64 / 20.0, right as f64 / 40.0)
    };
    let result = score_distances(&distances, &queries, &gallery, &cx).unwrap();
    let curve = result.trials()[0].open_set().unwrap().curve();
    assert_eq!(curve.len(), 21);
    for point in curve {
        assert_eq!(
            (point.false_match_rate(), point.identification_rate()),
            naive(point.threshold())
        );
    }
    for limit in [0.0, 0.07, 0.1, 0.35, 1.0] {
        let points = distances.as_slice().iter().map(|&threshold| naive(threshold));
        let best =
            points.filter(|point| point.0 <= limit).fold(0.0, |best, point| point.1.max(best));
        assert_eq!(result.identification_rate(limit).unwrap().mean(), best);
    }
    assert_eq!(score(&[1.0], "a", "a").unwrap().identification_rate(0.1), None);
}
