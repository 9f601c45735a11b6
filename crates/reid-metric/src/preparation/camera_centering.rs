//! Takes each camera's light and background out of its descriptors.

use std::collections::BTreeMap;

use reid_core::{
    CameraId, Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Needs, Registry,
    Result, Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::squared_distances;

use super::groups::Groups;
use crate::rows::mean_row;

pub(super) const KIND: &str = "camera-centering";

/// The overall mean counts as this many people in each camera's own. Otherwise the mean of a camera
/// that saw few people would take their looks away.
const PRIOR_PEOPLE: f64 = 5.0;

/// Takes its camera's mean from each descriptor, and scales each group of blocks to a fixed length.
///
/// A row from no camera, or from one that training did not see, loses the mean of all cameras. Where
/// the training set names people or tracks, each counts once in a mean, however many frames it has.
///
/// ```
/// use reid_core::{CameraId, Context, Matrix, Samples, Side, TrainingSet};
/// use reid_metric::{CameraCentering, MetricLearner};
///
/// // The second camera adds 5 to the first number.
/// let looks = |person: usize, column: usize| ((person * (column + 1)) as f32).sin();
/// let shift = |row: usize, column: usize| (5 * (row % 2) * (1 - column)) as f32;
/// let rows = Matrix::from_fn(2000, 2, |row, column| looks(row / 2, column) + shift(row, column));
/// let cameras: Vec<_> = (0..2000).map(|row| Some(CameraId::named(["a", "b"][row % 2]))).collect();
/// let data = TrainingSet::unlabeled(Samples::new(&rows).with_cameras(&cameras)?)?;
///
/// let step = CameraCentering::new().fit(&data, &Context::new())?;
/// let codes = step.encode(data.samples(), Side::Gallery, &Context::new())?;
/// assert!((codes.row(2)[0] - codes.row(3)[0]).abs() < 0.02);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CameraCentering;

impl CameraCentering {
    /// The step, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Component for CameraCentering {}

impl MetricLearner for CameraCentering {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, _cx: &Context) -> Result<Box<dyn Metric>> {
        let blocks = data.samples().layout().blocks().iter();
        let all_centered = blocks.map(|block| {
            block.clone().with_centered_length(block.centered_length().unwrap_or(1.0))
        });
        let groups = Groups::new(Layout::new(all_centered));
        let means = mean_row(data.samples().rows());
        CenteredCameras { groups, cameras: Vec::new(), means }.with_camera_means(data)
    }
}

#[derive(Debug, Clone)]
struct CenteredCameras {
    groups: Groups,
    cameras: Vec<CameraId>,
    /// The overall mean, and then that of each camera.
    means: Matrix,
}

impl CenteredCameras {
    fn mean_of(&self, camera: Option<CameraId>) -> &[f32] {
        let place = self.cameras.iter().position(|&known| Some(known) == camera);
        self.means.row(place.map_or(0, |place| place + 1))
    }
}

/// The rows of each person, for each camera. Without people, each row is one.
fn sightings(data: &TrainingSet<'_>) -> BTreeMap<CameraId, BTreeMap<usize, Vec<usize>>> {
    let (people, mut sightings) = (data.people().ok(), BTreeMap::<_, BTreeMap<_, Vec<_>>>::new());
    for (row, sample) in data.samples().iter().enumerate() {
        let Some(camera) = sample.camera() else { continue };
        let person = people.map_or(row, |people| people[row]);
        sightings.entry(camera).or_default().entry(person).or_default().push(row);
    }
    sightings
}

pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let (layout, means): (Layout, _) = (state.parameter("layout")?, state.tensor("means")?);
    let cameras: Vec<CameraId> = state.parameter("cameras")?;
    if layout.dim() == 0 || (means.nrows(), means.ncols()) != (cameras.len() + 1, layout.dim()) {
        return Err(state.damaged("the means do not fit the cameras and the layout"));
    }
    means.view().check_finite().map_err(|error| state.damaged(error))?;
    Ok(Box::new(CenteredCameras { groups: Groups::new(layout), cameras, means: means.clone() }))
}

impl Component for CenteredCameras {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(KIND, 1)
            .with_parameter("layout", self.groups.input_layout.clone())
            .with_parameter("cameras", self.cameras.clone())
            .with_tensor("means", self.means.clone()))
    }
}

impl Metric for CenteredCameras {
    fn input_dim(&self) -> usize {
        self.groups.input_layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.groups.code_layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        self.groups.normalize(descriptors, |camera| self.mean_of(camera))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.input_dim(), out)?;
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }

    fn centered_cameras(&self) -> Option<&[CameraId]> {
        Some(&self.cameras)
    }

    fn with_camera_means(&self, descriptors: &TrainingSet<'_>) -> Result<Box<dyn Metric>> {
        descriptors.samples().check_dim(self.input_dim())?;
        let (rows, mut extended) = (descriptors.samples().rows(), self.clone());
        for (camera, people) in sightings(descriptors) {
            if self.cameras.contains(&camera) {
                continue;
            }
            let prior = self.means.row(0).iter().map(|&mean| PRIOR_PEOPLE * f64::from(mean));
            let mut sums: Vec<f64> = prior.collect();
            for own in people.values() {
                let share = (own.len() as f64).recip();
                for &row in own {
                    let terms = sums.iter_mut().zip(rows.row(row));
                    terms.for_each(|(sum, &value)| *sum += share * f64::from(value));
                }
            }
            let count = people.len() as f64 + PRIOR_PEOPLE;
            let mean = Matrix::from_fn(1, sums.len(), |_, column| (sums[column] / count) as f32);
            extended.means.append(mean.view())?;
            extended.cameras.push(camera);
        }
        Ok(Box::new(extended))
    }
}
