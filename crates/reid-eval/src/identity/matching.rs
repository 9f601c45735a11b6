//! The heaviest one-to-one pairing of a sparse table.
//!
//! The Hungarian method looks at every cell, which is too slow for the people of a large site. So
//! what is clear is settled first, and it gets only the separate tangles that are left.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use pathfinding::kuhn_munkres::{Weights, kuhn_munkres};
use pathfinding::undirected::connected_components::connected_components;

/// Two people, numbered so that no true one shares a number with a given one.
#[derive(Debug, Clone, Copy)]
struct Edge {
    ends: [usize; 2],
    weight: i64,
}

/// The most `pairs` that can be kept if each left value keeps to one right value, and the reverse.
pub(super) fn heaviest_matching<L: Hash + Eq, R: Hash + Eq>(
    pairs: impl IntoIterator<Item = (L, R)>,
) -> usize {
    let (mut numbers, mut weights) = (HashMap::new(), HashMap::new());
    for (left, right) in pairs {
        let ends = [Ok(left), Err(right)].map(|person| {
            let next = numbers.len();
            *numbers.entry(person).or_insert(next)
        });
        *weights.entry(ends).or_insert(0) += 1;
    }
    let mut edges = Vec::from_iter(weights.into_iter().map(|(ends, weight)| Edge { ends, weight }));
    edges.sort_unstable_by_key(|edge| edge.ends);
    let mut total = 0;
    while let settled @ 1.. = settle(&mut edges, 0) + settle(&mut edges, 1) {
        total += settled;
    }
    (total + tangles(&edges).map(|tangle| kuhn_munkres(&tangle).0).sum::<i64>()) as usize
}

/// Takes from the edges the weight that is sure to be won, and gives its sum.
///
/// If someone on `side` prefers a partner to all others by a margin, that partner wins at least the
/// margin in some best pairing. So it can be counted now and taken off all the partner's edges.
fn settle(edges: &mut Vec<Edge>, side: usize) -> i64 {
    let mut favorites = HashMap::new();
    for edge in edges.iter() {
        let (partner, best, second) = favorites.entry(edge.ends[side]).or_insert((0, 0, 0));
        *second = edge.weight.min(*best).max(*second);
        if edge.weight > *best {
            (*partner, *best) = (edge.ends[1 - side], edge.weight);
        }
    }
    let mut margins = HashMap::new();
    for (partner, best, second) in favorites.into_values() {
        let margin = margins.entry(partner).or_insert(0);
        *margin = (best - second).max(*margin);
    }
    edges.retain_mut(|edge| {
        edge.weight -= margins.get(&edge.ends[1 - side]).unwrap_or(&0);
        edge.weight > 0
    });
    margins.into_values().sum()
}

/// The connected parts of the graph.
fn tangles(edges: &[Edge]) -> impl Iterator<Item = Tangle> {
    let mut neighbors = HashMap::<_, Vec<_>>::new();
    for &Edge { ends: [left, right], weight } in edges {
        neighbors.entry(left).or_default().push((right, weight));
        neighbors.entry(right).or_default().push((left, weight));
    }
    let lefts = HashSet::<_>::from_iter(edges.iter().map(|edge| edge.ends[0]));
    let people = Vec::from_iter(neighbors.keys().copied());
    let parts = connected_components(&people, |person| {
        Vec::from_iter(neighbors[person].iter().map(|&(other, _)| other))
    });
    parts.into_iter().map(move |part| {
        let sides: (Vec<_>, Vec<_>) = part.into_iter().partition(|person| lefts.contains(person));
        let (few, mut many) =
            if sides.0.len() <= sides.1.len() { sides } else { (sides.1, sides.0) };
        many.sort_unstable();
        let cell =
            |&(other, weight): &(usize, i64)| (many.partition_point(|&one| one < other), weight);
        let rows = few.iter().map(|person| neighbors[person].iter().map(cell).collect());
        Tangle { rows: rows.collect(), columns: many.len() }
    })
}

/// A table with no more rows than columns. Each row lists its columns that are not 0, in order.
struct Tangle {
    rows: Vec<Vec<(usize, i64)>>,
    columns: usize,
}

impl Weights<i64> for Tangle {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn at(&self, row: usize, column: usize) -> i64 {
        let cells = &self.rows[row];
        cells.binary_search_by_key(&column, |&(own, _)| own).map_or(0, |at| cells[at].1)
    }

    fn neg(&self) -> Self {
        let negated = |cells: &Vec<(usize, i64)>| cells.iter().map(|&(at, x)| (at, -x)).collect();
        Self { rows: self.rows.iter().map(negated).collect(), columns: self.columns }
    }
}
