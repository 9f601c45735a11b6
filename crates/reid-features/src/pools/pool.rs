//! Seeded pools of features (Hirzer 2014, section 3.4.3).

use reid_core::{
    Component, Context, Error, ErrorKind, Extractor, FeaturePool, ImageView, Layout, Matrix,
    Result, State,
};
use reid_linalg::Rng;

use super::feature::SIZE;
use super::responses::Responses;
use super::{FeatureKind, PoolFeature};
use crate::pixels::extract_rows;

pub(super) const KIND: &str = "feature-pool";

/// Bounds the memory that a setting or a saved state can ask for.
const MOST_FEATURES: usize = 100_000;

/// Many small features in random rectangles, one for each block of the layout (Hirzer 2014,
/// section 3.4.3). Crops are scaled to 48 × 128, and rectangles keep 8 pixels from the border.
/// Masks are not used.
///
/// Unless [told otherwise](Self::with_raw_colors), Haar-like features and sigma points read colors
/// from which the lighting is removed. Each of `ln(R + 16)`, `ln(G + 16)` and `ln(B + 16)` is
/// standardized over the crop, giving `r`, `g` and `b`. The channels are then the brightness
/// `(r + g + b) / 3` and the opponent colors `4 (r - g)` and `2 (r + g) - 4 b`, whose gain keeps
/// brightness from drowning them. These choices were made on VIPeR and PRID 2011.
///
/// ```
/// use reid_core::{Context, Extractor, FeaturePool, Image};
/// use reid_features::{FeatureKind, Pool};
///
/// let haar = Pool::random(FeatureKind::Haar, 100, 7)?;
/// let pool = haar.join(Pool::random(FeatureKind::SigmaPoints, 100, 7)?)?;
/// assert_eq!(pool.layout().dim(), 100 + 100 * 21);
///
/// let crop = Image::from_fn(48, 128, |_, y| if y < 60 { [200, 30, 30] } else { [20, 20, 90] })?;
/// let two = pool.select(&[3, 150])?.extract(&[crop.view()], &Context::new())?;
/// assert_eq!(two.ncols(), 1 + 21);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pool {
    features: Vec<PoolFeature>,
    raw_colors: bool,
    layout: Layout,
}

impl Pool {
    /// The pool of the two-stage search: 150 Haar-like features and 250 of sigma points.
    pub fn new() -> Self {
        let haar = draw(FeatureKind::Haar, 150, 0);
        Self::of(haar.chain(draw(FeatureKind::SigmaPoints, 250, 0)).collect(), false)
    }

    /// `count` features of one kind, from 1 to 100,000. A seed always gives the same ones.
    pub fn random(kind: FeatureKind, count: usize, seed: u64) -> Result<Self> {
        check_count(count)?;
        Ok(Self::of(draw(kind, count, seed).collect(), false))
    }

    /// These features, followed by those of `other`. Fails if only one pool reads raw colors.
    pub fn join(mut self, other: Self) -> Result<Self> {
        if self.raw_colors != other.raw_colors {
            return Err(Error::parameter(
                "raw-colors",
                "must be the same in pools that are joined",
            ));
        }
        check_count(self.features.len() + other.features.len())?;
        self.features.extend(other.features);
        Ok(Self::of(self.features, self.raw_colors))
    }

    /// Reads red, green and blue as they are, as the thesis does.
    #[must_use]
    pub fn with_raw_colors(mut self, raw_colors: bool) -> Self {
        self.raw_colors = raw_colors;
        self
    }

    /// The features, in the order of the layout's blocks.
    pub fn features(&self) -> &[PoolFeature] {
        &self.features
    }

    fn of(features: Vec<PoolFeature>, raw_colors: bool) -> Self {
        Self { layout: Layout::new(features.iter().map(PoolFeature::block)), features, raw_colors }
    }

    pub(super) fn load(state: &State) -> Result<Self> {
        let features: Vec<PoolFeature> = state.parameter("features")?;
        check_count(features.len()).map_err(|error| state.damaged(error))?;
        Ok(Self::of(features, state.parameter("raw-colors")?))
    }
}

fn draw(kind: FeatureKind, count: usize, seed: u64) -> impl Iterator<Item = PoolFeature> {
    let mut rng = Rng::stream(seed, kind as u64);
    (0..count).map(move |_| PoolFeature::random(kind, &mut rng))
}

fn check_count(count: usize) -> Result<()> {
    let kind = match count {
        0 => ErrorKind::InvalidParameter,
        1..=MOST_FEATURES => return Ok(()),
        _ => ErrorKind::LimitExceeded,
    };
    Err(Error::new(kind, format!("a pool holds 1 to {MOST_FEATURES} features, not {count}")))
}

impl Default for Pool {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Pool {
    fn to_state(&self) -> Result<State> {
        let state = State::new(KIND, 1).with_parameter("features", self.features.clone());
        Ok(state.with_parameter("raw-colors", self.raw_colors))
    }
}

impl Extractor for Pool {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(
            images,
            SIZE,
            self.layout.dim(),
            cx,
            |canvas, responses: &mut Responses, row| {
                responses.prepare(canvas, &self.features, self.raw_colors);
                let mut features = self.features.iter().zip(self.layout.iter());
                features.try_for_each(|(feature, (_, at))| responses.write(feature, &mut row[at]))
            },
        )
    }
}

impl FeaturePool for Pool {
    fn select(&self, blocks: &[usize]) -> Result<Box<dyn Extractor>> {
        check_count(blocks.len())?;
        let count = self.features.len();
        let feature = |&block: &usize| {
            let missing = || Error::input(format!("a pool of {count} has no feature {block}"));
            self.features.get(block).cloned().ok_or_else(missing)
        };
        Ok(Box::new(Self::of(blocks.iter().map(feature).collect::<Result<_>>()?, self.raw_colors)))
    }
}
