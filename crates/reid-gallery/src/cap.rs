//! Chooses which views of a person to keep.
//!
//! The latest view always stays, so that expiry counts from the last sighting. The others enter
//! oldest first, and whenever there is one too many, the later of the two most alike leaves. If
//! the earlier one left, a person who turns slowly would replace each view by the next and never
//! gain a new one.

use std::time::SystemTime;

use reid_core::{CameraId, Metric, Result, Rows, Sample, Samples, Time};

use crate::Record;

/// Each write compares all pairs of a person's views.
pub(crate) const MAX_VIEWS: usize = 1024;

/// The keys to remove so that `cap` of `views` are left. They must be in the order in which they
/// were written.
pub(crate) fn surplus<'a>(
    views: &'a [Record],
    cap: usize,
    metric: &dyn Metric,
) -> Result<Vec<&'a str>> {
    if views.len() <= cap {
        return Ok(Vec::new());
    }
    let views = in_order_of_sighting(views);
    let mut kept = Kept::default();
    let mut surplus = Vec::new();
    for view in &views[..views.len() - 1] {
        kept.push(view, metric)?;
        if kept.keys.len() == cap {
            surplus.push(kept.remove(kept.most_redundant()));
        }
    }
    Ok(surplus)
}

/// A view dated in the future would stay the latest, and every new view could leave at once. It
/// cannot have been seen after the view that was written next, so it counts as no later.
fn in_order_of_sighting(views: &[Record]) -> Vec<&Record> {
    let now = Some(Time::from(SystemTime::now()));
    let mut dated = Vec::from_iter(views.iter().map(|view| (view.item.time(), view)));
    for next in (1..dated.len()).rev() {
        if dated[next - 1].0 > now {
            dated[next - 1].0 = dated[next - 1].0.min(dated[next].0);
        }
    }
    dated.sort_by_key(|(time, _)| *time);
    dated.into_iter().map(|(_, view)| view).collect()
}

#[derive(Default)]
struct Kept<'a> {
    keys: Vec<&'a str>,
    codes: Vec<f32>,
    cameras: Vec<Option<CameraId>>,
    /// The distances from each view to those before it.
    distances: Vec<Vec<f32>>,
}

impl<'a> Kept<'a> {
    fn push(&mut self, view: &'a Record, metric: &dyn Metric) -> Result<()> {
        let camera = view.item.camera_id();
        let mut distances = vec![0.0; self.keys.len()];
        if !self.keys.is_empty() {
            let earlier = Samples::new(Rows::new(&self.codes, view.code.len())?);
            let earlier = earlier.with_layout(metric.code_layout())?.with_cameras(&self.cameras)?;
            let view = Sample::new(&view.code).with_camera(camera);
            metric.distances(view, &earlier, &mut distances)?;
        }
        self.keys.push(view.item.key());
        self.codes.extend_from_slice(&view.code);
        self.cameras.push(camera);
        self.distances.push(distances);
        Ok(())
    }

    /// The later view of the closest pair.
    fn most_redundant(&self) -> usize {
        let nearest = |row: &Vec<f32>| row.iter().copied().fold(f32::INFINITY, f32::min);
        let gaps = self.distances.iter().map(nearest).enumerate();
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }

    fn remove(&mut self, index: usize) -> &'a str {
        let dim = self.codes.len() / self.keys.len();
        self.codes.drain(index * dim..(index + 1) * dim);
        self.cameras.remove(index);
        self.distances.remove(index);
        for later in &mut self.distances[index..] {
            later.remove(index);
        }
        self.keys.remove(index)
    }
}
