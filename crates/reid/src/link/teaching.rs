//! What corrections teach a model.

use std::collections::BTreeMap;

use reid_core::Label;
use reid_track::Corrections;

use super::material::Material;
use super::proposing::Corrected;

/// For each tracklet: its person after the corrections, and whether somebody has said so.
pub(super) struct Lesson(Vec<(Option<usize>, bool)>);

impl Lesson {
    pub(super) fn of(corrected: &Corrected<'_>, material: &Material) -> Self {
        let legs = (0..material.tracklets.len()).map(|at| corrected.leg_of(at));
        Self(legs.map(|leg| (leg.person(), leg.is_certain())).collect())
    }

    fn certain(&self, tracklet: usize) -> Option<usize> {
        self.0[tracklet].0.filter(|_| self.0[tracklet].1)
    }

    /// Divides sure groups by person, and joins those that are certainly one.
    pub(super) fn regrouped(&self, sure_groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (group, tracklets) in sure_groups.iter().enumerate() {
            let certain = Vec::from_iter(tracklets.iter().filter_map(|&at| self.certain(at)));
            for &at in tracklets {
                let person = self.0[at].0;
                let is_alone = person.is_none_or(|person| !certain.contains(&person));
                groups.entry((person, is_alone.then_some(group))).or_default().push(at);
            }
        }
        groups.into_values().collect()
    }

    /// Labels the crops whose person is certain. That includes all whom the data names.
    pub(super) fn name_rows(&self, labels: &mut [Label], material: &Material) {
        for (at, source) in material.sources.iter().enumerate() {
            let Some(person) = self.certain(at) else { continue };
            for &row in &source.rows {
                labels[row] = labels[row].clone().with_person(person.to_string());
            }
        }
    }

    /// The tracks that are certainly one person throughout.
    pub(super) fn names(&self, material: &Material) -> Corrections {
        let (places, track) =
            (Vec::from_iter(0..self.0.len()), |at: usize| material.tracklets[at].track());
        let named = places.chunk_by(|&a, &b| track(a) == track(b)).filter_map(|own| {
            let person = self.certain(own[0])?;
            own.iter().all(|&at| self.certain(at) == Some(person)).then(|| (track(own[0]), person))
        });
        named.fold(Corrections::new(), |all, (track, person)| all.with_name(track, person))
    }
}
