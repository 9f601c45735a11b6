//! Divides the nodes of a few people anew, after a correction: Kruskal's algorithm, in which an edge
//! that goes against a correction is cut.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::forest::{Edge, Forest};
use super::group::Objection;
use crate::link::LEAST_SECONDS;

/// The groups that nodes form as edges are taken.
struct Groups {
    /// Empty once merged into another.
    all: Vec<Vec<usize>>,
    place_of: HashMap<usize, usize>,
}

impl Groups {
    fn of(nodes: &BTreeSet<usize>) -> Self {
        let all = nodes.iter().map(|&node| vec![node]).collect();
        Self { all, place_of: nodes.iter().copied().zip(0..).collect() }
    }

    /// `None` if the nodes are in one.
    fn around(&self, nodes: [usize; 2]) -> Option<[&[usize]; 2]> {
        let [a, b] = nodes.map(|node| self.place_of[&node]);
        (a != b).then(|| [&self.all[a][..], &self.all[b]])
    }

    fn join(&mut self, nodes: [usize; 2]) {
        let mut places = nodes.map(|node| self.place_of[&node]);
        places.sort_by_key(|&place| self.all[place].len());
        let moved = std::mem::take(&mut self.all[places[0]]);
        self.place_of.extend(moved.iter().map(|&node| (node, places[1])));
        self.all[places[1]].extend(moved);
    }
}

impl Forest<'_> {
    /// Regroups the people of `touched`. It fails if what is certain cannot all hold.
    pub(super) fn regroup(&mut self, touched: &[usize]) -> Result<(), Objection> {
        let people = touched.iter().filter_map(|&node| self.nodes[node].person);
        let people = BTreeSet::from_iter(people);
        let members = people.iter().flat_map(|person| &self.members[person]);
        let nodes = BTreeSet::from_iter(members.chain(touched).copied());
        let mut groups = Groups::of(&nodes);
        let have_met = people.iter().any(|a| {
            people.range(..a).any(|b| self.are_side_by_side(&self.members[a], &self.members[b]))
        });
        let cut = self.take_edges(&nodes, &mut groups, have_met)?;
        people.iter().for_each(|person| self.rejoin(*person, &mut groups));
        let mut groups = groups.all;
        groups.retain(|group| !group.is_empty());
        groups.sort_by_key(|group| group.iter().copied().min());
        let heirs = self.heirs(&groups);
        people.iter().for_each(|person| _ = self.members.remove(person));

        let mut new = Vec::new();
        for (group, heir) in groups.into_iter().zip(heirs) {
            match heir {
                Some(person) => self.give(group, person),
                None => new.push(group),
            }
        }
        let are_somebody = Vec::from_iter(new.iter().map(|group| self.is_somebody(group)));
        new.iter().flatten().for_each(|&node| self.nodes[node].person = None);
        for (group, is_somebody) in new.into_iter().zip(are_somebody) {
            match self.adopter(&group, &cut) {
                Some(person) => self.give(group, person),
                None if is_somebody => self.add_person(group, |_| true),
                None => group.iter().for_each(|&node| self.nodes[node].edges.clear()),
            }
        }
        Ok(())
    }

    /// Takes the edges of `nodes`, the surest first. If their people `have_met`, a merge cannot be of
    /// all of both, and those who are side by side stay apart. This gives the ties that were cut.
    fn take_edges(
        &mut self,
        nodes: &BTreeSet<usize>,
        groups: &mut Groups,
        have_met: bool,
    ) -> Result<Vec<usize>, Objection> {
        let edges = nodes.iter().flat_map(|&node| &self.nodes[node].edges).copied();
        let mut edges = Vec::from_iter(BTreeSet::from_iter(edges));
        edges.sort_by(|&a, &b| self.edges[b].log_odds.total_cmp(&self.edges[a].log_odds));
        let mut cut = Vec::new();
        for place in edges {
            let Edge { nodes, log_odds, tie } = self.edges[place];
            match groups.around(nodes) {
                None => self.detach(place),
                Some([a, b]) if log_odds == f32::INFINITY => {
                    self.objection(a, b).map_or(Ok(()), Err)?;
                    groups.join(nodes);
                }
                Some([a, b])
                    if self.objection(a, b).is_none()
                        && !(have_met && self.are_side_by_side(a, b)) =>
                {
                    groups.join(nodes)
                }
                Some(_) => {
                    self.detach(place);
                    cut.extend(tie);
                }
            }
        }
        cut.iter().for_each(|&tie| self.is_cut[tie] = true);
        Ok(cut)
    }

    /// A leg that has left a person may have held others together. Those stay one if they may.
    fn rejoin(&mut self, person: usize, groups: &mut Groups) {
        let mut members = self.members[&person].clone();
        members.sort_by(|&a, &b| self.nodes[b].weight().total_cmp(&self.nodes[a].weight()));
        let mut seen = BTreeSet::new();
        members.retain(|node| seen.insert(groups.place_of[node]));
        for (place, &own) in members.iter().enumerate() {
            let fits = |&nodes: &[usize; 2]| {
                groups.around(nodes).is_some_and(|[a, b]| self.may_join(a, b))
            };
            if let Some(nodes) = members[..place].iter().map(|&other| [other, own]).find(fits) {
                groups.join(nodes);
                self.attach(Edge { nodes, log_odds: 0.0, tie: None });
            }
        }
    }

    /// The number that each group keeps. It goes with the largest part of its person, and of several
    /// a group keeps that of its largest part.
    fn heirs(&self, groups: &[Vec<usize>]) -> Vec<Option<usize>> {
        let mut parts = BTreeMap::<_, f32>::new();
        for (group, node) in
            groups.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |&node| (at, node)))
        {
            let Some(person) = self.nodes[node].person else { continue };
            *parts.entry((person, group)).or_default() += self.nodes[node].weight();
        }
        let mut parts = Vec::from_iter(parts);
        // Rounded, since a later correction's cuts must not decide between equal parts.
        parts.sort_by_key(|part| Reverse((part.1 * 1000.0).round() as u64));
        let (mut heirs, mut given) = (vec![None; groups.len()], BTreeSet::new());
        for ((person, group), _) in parts {
            if given.insert(person) {
                heirs[group].get_or_insert(person);
            }
        }
        heirs
    }

    /// The person who is likelier than not to be `group`, now that its link is among the `cut`.
    fn adopter(&mut self, group: &[usize], cut: &[usize]) -> Option<usize> {
        let ties = cut.iter().filter_map(|link| self.alternatives.get(link)).flatten();
        let (edge, person) = ties.map(|&tie| self.edge_of(tie)).find_map(|edge| {
            let person = self.nodes[edge.nodes[1]].person?;
            let fits = edge.log_odds > 0.0
                && group.contains(&edge.nodes[0])
                && self.naming(group).is_none()
                && self.may_join(group, &self.members[&person]);
            fits.then_some((edge, person))
        })?;
        self.attach(edge);
        Some(person)
    }

    /// A scrap that has lost its person is nobody, unless somebody has vouched for it.
    fn is_somebody(&self, group: &[usize]) -> bool {
        let is_enough = self.weight(group) >= LEAST_SECONDS;
        group.iter().map(|&node| &self.nodes[node]).any(|own| {
            is_enough && own.person.is_some() || own.name.is_some() || own.joined_by.is_some()
        })
    }

    pub(super) fn give(&mut self, group: Vec<usize>, person: usize) {
        group.iter().for_each(|&node| self.nodes[node].person = Some(person));
        self.members.entry(person).or_default().extend(group);
    }
}
