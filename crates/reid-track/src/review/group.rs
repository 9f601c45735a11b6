//! Whether two groups of nodes may be one person.

use std::collections::HashSet;

use reid_core::Span;

use super::forest::{Forest, Naming};

/// Two groups are two people if one camera shows them side by side for more than this share of the
/// time of the one that is seen less. Below it, a stray leg is the likelier cause.
const MOST_SIDE_BY_SIDE: f64 = 0.15;

/// What forbids a merge.
#[derive(Debug, Clone, Copy)]
pub(super) enum Objection {
    /// The correction at this place, which keeps these nodes apart.
    Apart(usize, [usize; 2]),
    Names([Naming; 2]),
}

impl Forest<'_> {
    pub(super) fn naming(&self, nodes: &[usize]) -> Option<Naming> {
        nodes.iter().find_map(|&node| self.nodes[node].name)
    }

    /// What somebody has said against `a` and `b` being one.
    pub(super) fn objection(&self, a: &[usize], b: &[usize]) -> Option<Objection> {
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if let Some(own) = self.naming(few)
            && let Some(other) = self.naming(many).filter(|other| other.name != own.name)
        {
            return Some(Objection::Names([own, other]));
        }
        let mut apart = few.iter().flat_map(|&own| {
            self.nodes[own].apart.iter().map(move |&(other, by)| (by, [own, other]))
        });
        let (by, nodes) = apart.find(|(_, [_, other])| many.contains(other))?;
        Some(Objection::Apart(by, nodes))
    }

    /// Whether `a` and `b` are seen side by side too much to be one. Nodes that are one person already
    /// do not count: the linker took those for two boxes on one body.
    pub(super) fn are_side_by_side(&self, a: &[usize], b: &[usize]) -> bool {
        let people = HashSet::<_>::from_iter(a.iter().chain(b).map(|&at| self.nodes[at].person));
        if people.len() == 1 {
            return false;
        }
        let shown = |(side, nodes): (usize, &[usize])| {
            let nodes = nodes.iter().filter(|&&at| self.nodes[at].denied_by.is_none());
            let timed = nodes.filter_map(|&at| {
                Some((self.leg(at).camera(), self.nodes[at].span?, side, self.nodes[at].person))
            });
            Vec::from_iter(timed)
        };
        let sides = [(0, a), (1, b)].map(shown);
        let seconds =
            sides.each_ref().map(|own| own.iter().map(|own| own.1.seconds()).sum::<f64>());
        let mut all = sides.concat();
        all.sort_unstable();
        let mut together = 0.0;
        for (place, &(camera, span, side, person)) in all.iter().enumerate() {
            let later = all[place + 1..].iter();
            let beside = later.take_while(|other| other.0 == camera && other.1.overlaps(span));
            let others = beside.filter(|other| other.2 != side && other.3 != person);
            together += others.map(|other| shared_seconds(span, other.1)).sum::<f64>();
        }
        together > MOST_SIDE_BY_SIDE * seconds[0].min(seconds[1])
    }

    pub(super) fn may_join(&self, a: &[usize], b: &[usize]) -> bool {
        self.objection(a, b).is_none() && !self.are_side_by_side(a, b)
    }
}

fn shared_seconds(a: Span, b: Span) -> f64 {
    a.end().min(b.end()) - a.start().max(b.start())
}
