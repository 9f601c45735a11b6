//! Tracks gathered into people.

use std::collections::HashMap;

use crate::Track;

/// A division of tracks into people, which starts from what is certain and can only be coarsened.
#[derive(Debug, Clone)]
pub(crate) struct People {
    /// A person is known by the place of one of their tracks.
    of_track: Vec<usize>,
    members: Vec<Vec<usize>>,
    is_named: Vec<bool>,
}

impl People {
    pub(crate) fn new(tracks: &[Track]) -> Self {
        let (mut first_tracks, mut members) = (HashMap::new(), vec![Vec::new(); tracks.len()]);
        let of_track = tracks.iter().enumerate().map(|(at, track)| {
            let person = track.person.map_or(at, |name| *first_tracks.entry(name).or_insert(at));
            members[person].push(at);
            person
        });
        let of_track = of_track.collect();
        Self {
            of_track,
            members,
            is_named: tracks.iter().map(|one| one.person.is_some()).collect(),
        }
    }

    pub(crate) fn of(&self, track: usize) -> usize {
        self.of_track[track]
    }

    /// The tracks of the person whom `track` shows.
    pub(crate) fn with(&self, track: usize) -> &[usize] {
        &self.members[self.of(track)]
    }

    /// Whether the two tracks' people could be one: they are two, not both have names, and no track
    /// of the one `excludes` a track of the other.
    pub(crate) fn can_join(
        &self,
        a: usize,
        b: usize,
        excludes: impl Fn(usize, usize) -> bool,
    ) -> bool {
        let are_both_named = self.is_named[self.of(a)] && self.is_named[self.of(b)];
        let clashes = |&own: &usize| self.with(b).iter().any(|&other| excludes(own, other));
        self.of(a) != self.of(b) && !are_both_named && !self.with(a).iter().any(clashes)
    }

    /// Makes the two tracks' people one.
    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let [mut kept, mut gone] = [self.of(a), self.of(b)];
        if self.members[kept].len() < self.members[gone].len() {
            (kept, gone) = (gone, kept);
        }
        let moved = std::mem::take(&mut self.members[gone]);
        moved.iter().for_each(|&track| self.of_track[track] = kept);
        self.members[kept].extend(moved);
        self.is_named[kept] |= self.is_named[gone];
    }

    /// The tracks of each person, all in ascending order.
    pub(crate) fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<_> =
            self.members.iter().filter(|own| !own.is_empty()).cloned().collect();
        groups.iter_mut().for_each(|own| own.sort_unstable());
        groups.sort_unstable();
        groups
    }
}
