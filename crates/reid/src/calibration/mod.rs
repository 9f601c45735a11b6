//! Turns a false-match rate into a distance.

mod tail;

use reid_core::{Error, Result, State};

use tail::Tail;

const KIND: &str = "calibration";
const VERSION: u32 = 1;

/// How close different people come under one model, which is what
/// [`Gallery::identify`](crate::Gallery::identify) needs to set its threshold.
///
/// Training measures it with a second fit, from which some people are held out.
/// [`Model::calibrated`](crate::Model::calibrated) does so for any model. It holds a few numbers,
/// and nothing of any person.
///
/// Let `F(t)` be the share of pairs of different people within the distance `t`, from a power
/// law fitted to the closest pairs. A stranger then matches one of `n` items at the rate
/// `1 - (1 - F(t))ⁿ`. People look more alike within one camera than across two, so each case has
/// its own `F`.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    across_cameras: Tail,
    within_camera: Tail,
}

impl Calibration {
    /// The distance within which a stranger finds a match at `false_match_rate`, among `elsewhere`
    /// items of other or unknown cameras and `same_camera` items of the stranger's own.
    pub fn threshold(
        &self,
        false_match_rate: f64,
        elsewhere: usize,
        same_camera: usize,
    ) -> Result<f32> {
        if !(false_match_rate > 0.0 && false_match_rate < 1.0) {
            let problem = format!("must lie between 0 and 1, not at {false_match_rate}");
            return Err(Error::parameter("false_match_rate", problem));
        }
        // Each kind of item gets a part of the allowance. The right split gives both one distance.
        let allowance = (-false_match_rate).ln_1p();
        let reach = |tail: &Tail, items: usize, part: f64| {
            tail.quantile(-(allowance * part / items.max(1) as f64).exp_m1())
        };
        let across = |part| reach(&self.across_cameras, elsewhere, part);
        let within = |part| reach(&self.within_camera, same_camera, part);
        let threshold = match (elsewhere, same_camera) {
            (_, 0) => across(1.0),
            (0, _) => within(1.0),
            _ => {
                let (mut low, mut high) = (0.0, 1.0);
                for _ in 0..40 {
                    let part = f64::midpoint(low, high);
                    if across(part) < within(1.0 - part) { low = part } else { high = part }
                }
                across(high).min(within(1.0 - low))
            }
        };
        Ok(threshold as f32)
    }

    /// Where there are too few pairs of one kind, all pairs stand in for them.
    pub(crate) fn fit(across_cameras: &[f32], within_camera: &[f32]) -> Result<Self> {
        let all = || Tail::fit([across_cameras, within_camera].concat());
        let tail = |distances: &[f32]| Tail::fit(distances.to_vec()).or_else(|_| all());
        Ok(Self { across_cameras: tail(across_cameras)?, within_camera: tail(within_camera)? })
    }

    pub(crate) fn to_state(&self) -> State {
        State::new(KIND, VERSION)
            .with_child(self.across_cameras.to_state())
            .with_child(self.within_camera.to_state())
    }

    pub(crate) fn from_state(state: &State) -> Result<Self> {
        state.check(KIND, VERSION)?;
        let tail = |index| Tail::from_state(state.child(index)?);
        Ok(Self { across_cameras: tail(0)?, within_camera: tail(1)? })
    }
}
