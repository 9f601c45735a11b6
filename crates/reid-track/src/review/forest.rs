//! Legs, cut wherever a correction starts or ends, and the edges that make people of them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use reid_core::{Span, Time};

use super::leg::Leg;
use super::numbering::Spares;
use super::proposal::{Proposal, Role};

/// The log odds that the parts of a leg belong together, which is above those of any link.
const WITHIN_LEG: f32 = f32::MAX;

/// A leg, or a part of one.
#[derive(Debug)]
pub(super) struct Node {
    /// The leg's place in the proposal.
    pub(super) leg: usize,
    pub(super) span: Option<Span>,
    pub(super) clear_seconds: f32,
    pub(super) person: Option<usize>,
    /// The places of the edges that hold it.
    pub(super) edges: Vec<usize>,
    /// The place of the correction that says it is no person. It stays in its tree, to hold that
    /// together.
    pub(super) denied_by: Option<usize>,
    pub(super) name: Option<Naming>,
    /// The place of the latest correction that ties it to another for certain.
    pub(super) joined_by: Option<usize>,
    /// The nodes that are somebody else, each with the place of the correction that says so.
    pub(super) apart: Vec<(usize, usize)>,
}

impl Node {
    /// How much it counts for its person.
    pub(super) fn weight(&self) -> f32 {
        if self.denied_by.is_some() { 0.0 } else { self.clear_seconds.max(f32::EPSILON) }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Naming {
    /// The same number for the same name.
    pub(super) name: usize,
    /// The place of the correction that gives it, unless the data does.
    pub(super) by: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub(super) nodes: [usize; 2],
    /// Infinite where somebody has said so.
    pub(super) log_odds: f32,
    /// Its place among the proposal's ties, if it is one.
    pub(super) tie: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Forest<'a> {
    pub(super) proposal: &'a Proposal,
    /// Leg after leg.
    pub(super) nodes: Vec<Node>,
    /// The first node of each leg, and then the number of nodes.
    firsts: Vec<usize>,
    pub(super) edges: Vec<Edge>,
    /// The nodes of each person.
    pub(super) members: BTreeMap<usize, Vec<usize>>,
    pub(super) spares: Spares,
    /// The alternatives to each link, and whether that has been cut.
    pub(super) alternatives: HashMap<usize, Vec<usize>>,
    pub(super) is_cut: Vec<bool>,
}

impl<'a> Forest<'a> {
    /// `cuts` gives the moments, in order, with which new parts of a leg's track start.
    pub(super) fn of<'c>(proposal: &'a Proposal, cuts: impl Fn(&'a Leg) -> &'c [Time]) -> Self {
        let (mut nodes, mut firsts) = (Vec::new(), vec![0]);
        for (place, leg) in proposal.legs.iter().enumerate() {
            nodes.extend(parts(leg, cuts(leg)).into_iter().map(|(span, clear_seconds)| Node {
                leg: place,
                span,
                clear_seconds,
                person: leg.person,
                edges: Vec::new(),
                denied_by: None,
                name: None,
                joined_by: None,
                apart: Vec::new(),
            }));
            firsts.push(nodes.len());
        }
        let mut forest = Self {
            proposal,
            nodes,
            firsts,
            edges: Vec::new(),
            members: BTreeMap::new(),
            spares: Spares::of(proposal),
            alternatives: HashMap::new(),
            is_cut: vec![false; proposal.ties.len()],
        };
        for at in 0..forest.nodes.len() {
            let Node { leg, person: Some(person), .. } = forest.nodes[at] else { continue };
            forest.members.entry(person).or_default().push(at);
            if at > forest.firsts[leg] {
                forest.attach(Edge { nodes: [at - 1, at], log_odds: WITHIN_LEG, tie: None });
            }
        }
        for (place, tie) in proposal.ties.iter().enumerate() {
            let [a, b] = tie.legs.map(|leg| proposal.legs[leg].person);
            match tie.role {
                Role::Link if a.is_some() && a == b => forest.attach(forest.edge_of(place)),
                Role::Alternative(link) => forest.alternatives.entry(link).or_default().push(place),
                _ => {}
            }
        }
        forest
    }

    pub(super) fn nodes_of(&self, leg: usize) -> Range<usize> {
        self.firsts[leg]..self.firsts[leg + 1]
    }

    pub(super) fn leg(&self, node: usize) -> &'a Leg {
        &self.proposal.legs[self.nodes[node].leg]
    }

    /// The edge that the proposal's tie at `place` would be.
    pub(super) fn edge_of(&self, place: usize) -> Edge {
        let tie = &self.proposal.ties[place];
        let node = |side: usize| {
            let own = self.nodes_of(tie.legs[side]);
            let has_started =
                |node: &Node| node.span.is_some_and(|span| span.start() <= tie.moments[side]);
            own.start + self.nodes[own].partition_point(has_started).saturating_sub(1)
        };
        Edge { nodes: [node(0), node(1)], log_odds: tie.log_odds, tie: Some(place) }
    }

    pub(super) fn attach(&mut self, edge: Edge) {
        edge.nodes.iter().for_each(|&node| self.nodes[node].edges.push(self.edges.len()));
        self.edges.push(edge);
    }

    pub(super) fn detach(&mut self, edge: usize) {
        for node in self.edges[edge].nodes {
            self.nodes[node].edges.retain(|&other| other != edge);
        }
    }

    /// How much `nodes` count together.
    pub(super) fn weight(&self, nodes: &[usize]) -> f32 {
        nodes.iter().map(|&node| self.nodes[node].weight()).sum()
    }
}

/// The span and the clear seconds of each part of `leg`.
fn parts(leg: &Leg, cuts: &[Time]) -> Vec<(Option<Span>, f32)> {
    let Some(whole) = leg.span().filter(|span| span.seconds() > 0.0) else {
        return vec![(leg.span(), leg.clear_seconds)];
    };
    let inner = cuts.iter().copied().filter(|&cut| whole.start() < cut && cut <= whole.end());
    let ends = inner.clone().map(|cut| Time::from_micros(cut.micros() - 1)).chain([whole.end()]);
    let spans =
        [whole.start()].into_iter().chain(inner).zip(ends).map(|(a, b)| Span::between(a, b));
    spans
        .map(|own| (Some(own), leg.clear_seconds * (own.seconds() / whole.seconds()) as f32))
        .collect()
}
