//! Whether a site shows a few people who keep meeting, or a crowd.

/// With this many people a company is half close, and with that many it is half a crowd.
const CLOSE_PEOPLE: f32 = 80.0;
const CROWD_PEOPLE: f32 = 120.0;

/// Where two people meet this often on average, meetings stop many wrong merges.
const TELLING_MEETINGS: f32 = 0.2;

/// From the first ratio of look-alikes to the second, it becomes sure that the people are few.
const LOOK_ALIKE_RATIOS: [f32; 2] = [0.5, 0.25];

/// Both numbers go from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Company {
    /// How far the rivals decide.
    pub(crate) crowding: f32,
    /// How far the people are few and meet each other, so that bold links can be trusted: being seen
    /// side by side stops the wrong ones.
    pub(crate) closeness: f32,
}

impl Company {
    pub(crate) const CROWD: Self = Self { crowding: 1.0, closeness: 0.0 };

    /// `people` is a first count, and `meetings` is how often any two of them were seen side by side.
    /// The count is far too high where a few are seen all day. Then `look_alike_ratio` tells: those
    /// who meet hardly ever look alike.
    pub(crate) fn of(people: f32, meetings: f32, look_alike_ratio: f32) -> Self {
        let [unsure, sure] = LOOK_ALIKE_RATIOS;
        let few_for_sure = ((unsure - look_alike_ratio) / (unsure - sure)).clamp(0.0, 1.0);
        let meeting = beyond(2.0 * meetings / people.powi(2).max(1.0), TELLING_MEETINGS);
        Self {
            crowding: beyond(people, CROWD_PEOPLE) * (1.0 - few_for_sure),
            closeness: few_for_sure.max((1.0 - beyond(people, CLOSE_PEOPLE)) * meeting),
        }
    }
}

/// A smooth step from 0 to 1, which is a half where `value` is at `middle`.
fn beyond(value: f32, middle: f32) -> f32 {
    1.0 / (1.0 + (middle / value).powi(3))
}
