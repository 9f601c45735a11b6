//! The closed-form learners against values from an independent NumPy implementation.

use reid::metric::{Eiml, Kissme, Mahalanobis, Pca, TraceDifference};
use reid::{CameraId, Context, Matrix, MetricLearner, Samples, Side, TrainingSet};

/// The distances from the first image of one camera to five of the other, scaled to sum 1.
fn shares(learner: &dyn MetricLearner) -> Vec<f32> {
    let scramble =
        |a: usize, b: usize| ((31 * a * a + 17 * b * b + 101 * a * b + 7 * a) % 211) as f32;
    let rows = Matrix::from_fn(80, 6, |row, column| {
        let noise = scramble(row + 500, column + 3) * (column + 1) as f32 / 6.0;
        100.0 * (scramble(row / 2, column) + noise)
    });
    let people: Vec<_> = (0..80).map(|row| row / 2).collect();
    let cameras: Vec<_> = (0..80).map(|row| Some(CameraId::named(["a", "b"][row % 2]))).collect();
    let (samples, cx) = (Samples::new(&rows).with_cameras(&cameras).unwrap(), Context::new());

    let metric = learner.fit(&TrainingSet::new(samples.clone(), &people).unwrap(), &cx).unwrap();
    let codes = metric.encode(&samples, Side::Gallery, &cx).unwrap();
    let (others, mut distances) = (codes.view().select(&[1, 3, 5, 7, 9]), [0.0; 5]);
    metric
        .distances(Samples::new(&codes).sample(0), &Samples::new(&others), &mut distances)
        .unwrap();
    distances.iter().map(|distance| distance / distances.iter().sum::<f32>()).collect()
}

#[test]
fn closed_form_learners_agree_with_numpy() {
    let expected: [(&dyn MetricLearner, [f32; 5]); 5] = [
        (&Pca::new(3), [0.03193, 0.24311, 0.36113, 0.29398, 0.06985]),
        (&Mahalanobis::new().with_ridge(0.0), [0.00925, 0.13841, 0.38136, 0.27258, 0.1984]),
        (&Kissme::new().with_ridge(0.0), [0.00762, 0.13195, 0.38877, 0.26678, 0.20488]),
        (&TraceDifference::new(), [0.00466, 0.14818, 0.40028, 0.28658, 0.1603]),
        (&Eiml::new(), [0.00464, 0.1485, 0.41127, 0.28772, 0.14786]),
    ];
    for (learner, expected) in expected {
        approx::assert_abs_diff_eq!(shares(learner)[..], expected[..], epsilon = 5e-5);
    }
}
