use std::sync::Arc;

use approx::assert_abs_diff_eq;
use reid_core::{Context, Matrix, Metric, Result, Samples};
use reid_linalg::{Rng, squared_distance};

use super::{Plain, assert_fails, grid, on_threads};
use crate::*;

/// `count` codes scattered about the centers of `people` people, far from the origin.
fn clusters(count: usize, people: usize, rng: &mut Rng) -> Matrix {
    let centers = Matrix::from_fn(people, 8, |_, _| 100.0 + rng.normal() as f32);
    Matrix::from_fn(count, 8, |row, at| centers.row(row % people)[at] + 0.6 * rng.normal() as f32)
}

/// Re-ranks with the first `queries` of `codes` as the queries.
fn rerank(
    step: impl Into<Reranker>,
    metric: &Plain,
    codes: &Matrix,
    queries: usize,
) -> Result<Matrix> {
    let all = Samples::new(codes);
    step.into().rerank(
        metric,
        &all.slice(0..queries),
        &all.slice(queries..all.len()),
        &Context::new(),
    )
}

/// The paper's steps on square matrices.
fn dense_k_reciprocal(codes: &Matrix, queries: usize, k1: usize, k2: usize, lambda: f32) -> Matrix {
    let n = codes.nrows();
    let raw = Matrix::from_fn(n, n, |i, j| squared_distance(codes.row(i), codes.row(j)));
    let most: Vec<f32> = raw.iter().map(|row| row.iter().copied().fold(0.0, f32::max)).collect();
    let d = Matrix::from_fn(n, n, |i, j| raw.row(i)[j] / most[i]);
    let sorted = |i: usize| {
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| d.row(i)[a].total_cmp(&d.row(i)[b]));
        order
    };
    let orders: Vec<Vec<usize>> = (0..n).map(sorted).collect();
    let top = |i: usize, k: usize| &orders[i][..n.min(k + 1)];
    let r = |i, k| -> Vec<usize> {
        top(i, k).iter().copied().filter(|&j| top(j, k).contains(&i)).collect()
    };
    let mut v = Matrix::zeros(n, n);
    for i in 0..n {
        let (near, mut members) = (r(i, k1), r(i, k1));
        for half in near.iter().map(|&j| r(j, k1 / 2)) {
            if half.iter().filter(|j| near.contains(j)).count() as f64 / half.len() as f64
                > 0.666_667
            {
                members.extend(half);
            }
        }
        members.into_iter().for_each(|j| v.row_mut(i)[j] = (-d.row(i)[j]).exp());
        let total: f32 = v.row(i).iter().sum();
        v.row_mut(i).iter_mut().for_each(|weight| *weight /= total);
    }
    let v = Matrix::from_fn(n, n, |i, j| {
        top(i, k2 - 1).iter().map(|&near| v.row(near)[j]).sum::<f32>() / k2.min(n) as f32
    });
    Matrix::from_fn(queries, n - queries, |q, g| {
        let o: f32 = v.row(q).iter().zip(v.row(queries + g)).map(|(a, b)| a.min(*b)).sum();
        (1.0 - lambda) * (1.0 - o / (2.0 - o)) + lambda * d.row(q)[queries + g]
    })
}

#[test]
fn sparse_k_reciprocal_agrees_with_the_dense_form() {
    let mut rng = Rng::new(7);
    for (count, queries, k1, k2) in
        [(420, 200, 20, 6), (150, 30, 7, 1), (90, 1, 3, 9), (5, 2, 20, 6)]
    {
        let codes = clusters(count, 1 + count / 12, &mut rng);
        let expected = dense_k_reciprocal(&codes, queries, k1, k2, 0.2);
        let step =
            KReciprocal::new().with_neighbors(k1).with_averaged(k2).with_original_weight(0.2);
        // The last metric's distances are mostly negative.
        for metric in [Plain::new(8), Plain::opaque(8, 0.0), Plain::opaque(8, -16.0)] {
            let run =
                |threads| on_threads(threads, || rerank(step, &metric, &codes, queries).unwrap());
            assert_abs_diff_eq!(run(1).as_slice(), expected.as_slice(), epsilon = 1e-4);
            assert_eq!(run(1), run(3));
        }
    }
}

#[test]
fn hubness_agrees_with_sorting_each_column() {
    let codes = clusters(70, 9, &mut Rng::new(8));
    for queries in [1, 3, 30] {
        let distance =
            |query, image| squared_distance(codes.row(query), codes.row(queries + image));
        let expected = Matrix::from_fn(queries, 70 - queries, |query, image| {
            let mut column: Vec<f32> = (0..queries).map(|other| distance(other, image)).collect();
            column.sort_by(f32::total_cmp);
            column.truncate(5);
            distance(query, image) - 0.5 * column.iter().sum::<f32>() / column.len() as f32
        });
        let reranked = rerank(Hubness::new(), &Plain::new(8), &codes, queries).unwrap();
        assert_abs_diff_eq!(reranked.as_slice(), expected.as_slice(), epsilon = 1e-4);
    }
}

#[test]
fn equal_codes_stay_tied() {
    for &step in Reranker::ALL {
        let reranked = rerank(step, &Plain::new(4), &Matrix::zeros(60, 4), 2).unwrap();
        assert!(
            reranked.as_slice().iter().all(|&distance| distance == reranked.row(0)[0]),
            "{step}"
        );
    }
}

#[test]
fn reranked_results_are_better_and_labeled() {
    let (labels, cx) = (grid(80, &["a", "b"], 8), Context::new());
    let codes = clusters(labels.len(), 80, &mut Rng::new(9));
    let mut method = |trial: &Trial, _: &Context| {
        let select = |side: &Subset| {
            let rows: Vec<usize> = side.indices().iter().map(|at| at % 16 * 80 + at / 16).collect();
            codes.view().select(&rows)
        };
        let metric: Arc<dyn Metric> = Arc::new(Plain::new(8));
        Ok(Outcome::from_codes(metric, select(trial.queries()), select(trial.gallery())))
    };
    let plan = Plan::new(Protocol::Directed).with_trials(2);
    let plain = plan.evaluate(&labels, &mut method, &cx).unwrap();
    assert!(!plain.uses_other_queries());
    for &step in Reranker::ALL {
        let reranked =
            plan.clone().with_reranker(step).evaluate(&labels, &mut method, &cx).unwrap();
        assert!(reranked.uses_other_queries());
        assert!(reranked.map().mean() > plain.map().mean(), "{step}");
    }
}

#[test]
fn bad_input_is_refused() {
    let (metric, mut codes) = (Plain::new(8), clusters(20, 4, &mut Rng::new(10)));
    assert_fails(rerank(KReciprocal::new().with_neighbors(0), &metric, &codes, 5), "`neighbors`");
    assert_fails(rerank(KReciprocal::new().with_averaged(201), &metric, &codes, 5), "`averaged`");
    assert_fails(rerank(Hubness::new().with_weight(f32::NAN), &metric, &codes, 5), "`weight`");
    for &step in Reranker::ALL {
        assert_eq!(rerank(step, &metric, &codes, 0).unwrap().nrows(), 0);
        assert_eq!(rerank(step, &metric, &codes, 20).unwrap().ncols(), 0);
        assert_fails(rerank(step, &Plain::new(9), &codes, 5), "8 numbers");
        assert_fails(rerank(step, &Plain::opaque(8, f32::NAN), &codes, 5), "finite");
        assert_fails(rerank(step, &Plain::new(1), &Matrix::zeros(80_000, 1), 40_000), "limit");
    }
    codes.row_mut(7)[0] = f32::NAN;
    assert_fails(rerank(KReciprocal::new(), &metric, &codes, 5), "gallery codes: row 2");

    let mut plain = |_: &Trial, _: &Context| Ok(Outcome::from_distances(Matrix::zeros(2, 2)));
    let plan = Plan::new(Protocol::Directed).with_reranker(KReciprocal::new());
    assert_fails(
        plan.evaluate(&grid(4, &["a", "b"], 1), &mut plain, &Context::new()),
        "`hubness` works",
    );
}
