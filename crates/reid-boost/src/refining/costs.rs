//! Brings the costs of different stages to one scale.

/// Two lists of costs on one scale, of which `other` has the given share.
pub(super) fn blend(costs: &[f32], other: &[f32], share: f32) -> Vec<f32> {
    let pairs = standardized(costs).zip(standardized(other));
    pairs.map(|(cost, other)| (1.0 - share) * cost + share * other).collect()
}

pub(super) fn standardized(costs: &[f32]) -> impl Iterator<Item = f32> {
    let (costs, count) = (costs.iter().map(|&cost| f64::from(cost)), costs.len() as f64);
    let mean = costs.clone().sum::<f64>() / count;
    let deviation = (costs.clone().map(|cost| (cost - mean).powi(2)).sum::<f64>() / count).sqrt();
    costs.map(move |cost| ((cost - mean) / deviation.max(f64::MIN_POSITIVE)) as f32)
}
