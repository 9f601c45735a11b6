//! From a crop to the numbers that a network was trained on.

use std::fmt;
use std::str::FromStr;

use reid_core::{Error, ErrorKind, ImageView, Result, State};

use crate::graph::Input;
use crate::scaling::{LONGEST_SIDE, scale};

/// How a crop becomes a network's input. It is scaled to the network's size as Pillow would, and
/// each level, on a scale from 0 to 1, becomes `(level - mean) / deviation`.
///
/// It parses from `torchreid`, `fast-reid`, `clip-reid`, `clip`, or `MEAN/DEVIATION`, where each is
/// one number or three. Any of these may end in `/bgr` or `/bicubic`.
///
/// ```
/// use reid_onnx::Preprocessing;
///
/// assert_eq!("0.485,0.456,0.406/0.229,0.224,0.225".parse::<Preprocessing>()?, Preprocessing::torchreid());
/// assert_eq!("0/1/bgr".parse::<Preprocessing>()?, Preprocessing::new([0.0; 3], [1.0; 3])?.with_bgr(true));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Preprocessing {
    mean: [f32; 3],
    deviation: [f32; 3],
    bgr: bool,
    bicubic: bool,
}

impl Preprocessing {
    /// ImageNet's mean and deviation, with bilinear scaling, as in Torchreid and BoxMOT.
    pub fn torchreid() -> Self {
        Self::of([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    }

    /// Levels from 0 to 255, with bicubic scaling. fast-reid's networks normalize them inside.
    pub fn fast_reid() -> Self {
        Self::of([0.0; 3], [1.0 / 255.0; 3]).with_bicubic(true)
    }

    /// A mean and deviation of 0.5, with bilinear scaling, as for CLIP-ReID's transformer.
    pub fn clip_reid() -> Self {
        Self::of([0.5; 3], [0.5; 3])
    }

    /// The mean and deviation of OpenAI's own CLIP, with bicubic scaling.
    pub fn clip() -> Self {
        let mean = [0.481_454_66, 0.457_827_5, 0.408_210_73];
        Self::of(mean, [0.268_629_54, 0.261_302_6, 0.275_777_1]).with_bicubic(true)
    }

    /// Your own numbers for red, green and blue, with bilinear scaling. Fails unless they are on
    /// the scale from 0 to 1, and the deviations above 0.
    pub fn new(mean: [f32; 3], deviation: [f32; 3]) -> Result<Self> {
        let advice = "for levels from 0 to 1: divide numbers for 0 to 255 by 255";
        if !mean.iter().all(|mean| (0.0..=1.0).contains(mean)) {
            return Err(Error::parameter("mean", format!("must be from 0 to 1, {advice}")));
        }
        if !deviation.iter().all(|&deviation| deviation > 0.0 && deviation <= 1.0) {
            let problem = format!("must be above 0 and at most 1, {advice}");
            return Err(Error::parameter("deviation", problem));
        }
        Ok(Self::of(mean, deviation))
    }

    /// Gives the network blue first and red last. The mean and deviation still start with red.
    #[must_use]
    pub fn with_bgr(self, bgr: bool) -> Self {
        Self { bgr, ..self }
    }

    /// Scales crops bicubically instead of bilinearly.
    #[must_use]
    pub fn with_bicubic(self, bicubic: bool) -> Self {
        Self { bicubic, ..self }
    }

    fn named() -> [(&'static str, Self); 4] {
        [
            ("torchreid", Self::torchreid()),
            ("fast-reid", Self::fast_reid()),
            ("clip-reid", Self::clip_reid()),
            ("clip", Self::clip()),
        ]
    }

    pub(crate) fn of(mean: [f32; 3], deviation: [f32; 3]) -> Self {
        Self { mean, deviation, bgr: false, bicubic: false }
    }

    pub(crate) fn save(&self, state: State) -> State {
        state
            .with_parameter("mean", self.mean.to_vec())
            .with_parameter("deviation", self.deviation.to_vec())
            .with_parameter("bgr", self.bgr)
            .with_parameter("bicubic", self.bicubic)
    }

    pub(crate) fn load(state: &State) -> Result<Self> {
        let three = |name| {
            let numbers: Vec<f32> = state.parameter(name)?;
            numbers.try_into().map_err(|_| state.damaged(format!("`{name}` needs three numbers")))
        };
        let plain = Self::new(three("mean")?, three("deviation")?);
        let plain = plain.map_err(|error| state.damaged(error))?;
        Ok(plain.with_bgr(state.parameter("bgr")?).with_bicubic(state.parameter("bicubic")?))
    }

    /// Writes one crop's part of the network's input.
    pub(crate) fn apply(&self, crop: ImageView<'_>, input: &Input, out: &mut [f32]) -> Result<()> {
        let size = [crop.width(), crop.height()];
        if size.iter().any(|&side| side > LONGEST_SIDE) {
            let message = format!("{crop:?} has a side of more than {LONGEST_SIDE} pixels");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let scaled = scale(crop.to_image().rgb(), size, [input.width, input.height], self.bicubic);
        let (pixels, _) = scaled.as_chunks::<3>();
        let (plane, step) = if input.channels_last { (1, 3) } else { (pixels.len(), 1) };
        for (place, color) in if self.bgr { [2, 1, 0] } else { [0, 1, 2] }.into_iter().enumerate() {
            let table: [f32; 256] = std::array::from_fn(|level| {
                (level as f32 / 255.0 - self.mean[color]) / self.deviation[color]
            });
            for (out, pixel) in out[place * plane..].iter_mut().step_by(step).zip(pixels) {
                *out = table[usize::from(pixel[color])];
            }
        }
        Ok(())
    }
}

impl Default for Preprocessing {
    fn default() -> Self {
        Self::torchreid()
    }
}

impl FromStr for Preprocessing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.rsplit_once('/') {
            Some((rest, "bgr")) => Ok(rest.parse::<Self>()?.with_bgr(true)),
            Some((rest, "bicubic")) => Ok(rest.parse::<Self>()?.with_bicubic(true)),
            Some((mean, deviation)) => match (three_numbers(mean), three_numbers(deviation)) {
                (Some(mean), Some(deviation)) => Self::new(mean, deviation),
                _ => Err(Error::parameter(
                    "preprocessing",
                    format!("must look like 0.485,0.456,0.406/0.229,0.224,0.225, not `{text}`"),
                )),
            },
            None => {
                let known =
                    Self::named().map(|(name, _)| name).into_iter().chain(["MEAN/DEVIATION"]);
                let found = Self::named().into_iter().find(|(name, _)| *name == text);
                Ok(found.ok_or_else(|| Error::unknown_name("preprocessing", text, known))?.1)
            }
        }
    }
}

/// A text that parses back to it.
impl fmt::Display for Preprocessing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = Self::named().iter().find(|(_, named)| named == self) {
            return f.write_str(name);
        }
        let [mean, deviation] = [self.mean, self.deviation]
            .map(|three| three.map(|number| number.to_string()).join(","));
        let bgr = if self.bgr { "/bgr" } else { "" };
        let bicubic = if self.bicubic { "/bicubic" } else { "" };
        write!(f, "{mean}/{deviation}{bgr}{bicubic}")
    }
}

fn three_numbers(text: &str) -> Option<[f32; 3]> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok());
    match numbers.collect::<Option<Vec<f32>>>()?[..] {
        [all] => Some([all; 3]),
        [red, green, blue] => Some([red, green, blue]),
        _ => None,
    }
}
