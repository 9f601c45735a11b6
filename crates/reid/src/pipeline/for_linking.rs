//! Training for the sake of linking the same tracks, which then need not be described twice.

use std::collections::{BTreeMap, HashMap};

use reid_core::{Context, Matrix, Result, Samples};

use super::descriptors::{BATCH, Descriptors};
use super::examples::Examples;
use super::front::Front;
use super::tracked::Tracked;

/// A learner gains nothing over the camera means from fewer sure groups.
const FEWEST_GROUPS: usize = 12;

/// What linking asks of training.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ForLinking<'a> {
    /// The images whose codes it needs.
    pub(crate) images: &'a [usize],
    /// The sure group of each of the input's images, where boxes tell.
    pub(crate) sure_groups: Option<&'a [usize]>,
}

/// The codes that linking asked for.
#[derive(Debug)]
pub(crate) struct Described {
    pub(crate) codes: Matrix,
    /// Whether the model's metric made them. Otherwise they are points in space.
    pub(crate) is_by_model: bool,
}

impl ForLinking<'_> {
    /// The tracks of each sure group, if enough of those have several frames.
    pub(super) fn groups(
        &self,
        Tracked { timeline, examples }: &Tracked,
    ) -> Option<Vec<Vec<usize>>> {
        let (group_of, mut groups) = (self.sure_groups?, BTreeMap::<_, Vec<_>>::new());
        for (track, frames) in timeline.frames.iter().enumerate() {
            groups.entry(group_of[examples.indices[frames[0]]]).or_default().push(track);
        }
        let telling =
            groups.values().filter(|own| own.len() > 1 || timeline.frames[own[0]].len() > 1);
        (telling.count() >= FEWEST_GROUPS).then(|| groups.into_values().collect())
    }

    /// What `encode` makes of its images. `rows` are what `front` made of `examples`.
    pub(super) fn codes(
        &self,
        (front, descriptors): (&Front<'_>, &Descriptors<'_>),
        (examples, rows): (&Examples, &Matrix),
        encode: &dyn Fn(&Samples<'_>) -> Result<Matrix>,
        cx: &Context,
    ) -> Result<Matrix> {
        let row_of = HashMap::<_, _>::from_iter(examples.indices.iter().zip(0..));
        let (mut codes, mut dim) = (Vec::new(), 1);
        for (number, images) in self.images.chunks(BATCH).enumerate() {
            let cameras = descriptors.input.labels().cameras();
            let cameras = Vec::from_iter(images.iter().map(|&image| cameras[image]));
            let batch = Examples::new(images, images, &cameras);
            let known = (0..images.len()).filter_map(|at| Some((at, *row_of.get(&images[at])?)));
            let (places, known): (Vec<_>, Vec<usize>) = known.unzip();
            let known = (&places[..], rows.view().select(&known));
            let all = front.complete(descriptors, &batch, known, &cx.silent())?;
            let own = encode(&batch.samples(&all, &front.layout)?)?;
            dim = own.ncols();
            codes.extend_from_slice(own.as_slice());
            cx.progress("embedding", number * BATCH + images.len(), self.images.len())?;
        }
        Matrix::new(codes, dim)
    }
}
