//! Applies corrections, one after the other.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use reid_core::{Correction, Error, Result, Statement, Stretch};

use super::forest::{Edge, Forest, Naming, Node};
use super::group::Objection;
use super::mentions::{Mentions, mentions, moments};
use super::proposal::Proposal;

#[derive(Debug)]
pub(super) struct Named<'a> {
    pub(super) name: &'a str,
    /// With the place of the correction that gives it.
    pub(super) group: Option<(&'a str, usize)>,
    /// One that has the name.
    pub(super) node: usize,
}

pub(super) struct Editor<'a> {
    pub(super) forest: Forest<'a>,
    pub(super) named: Vec<Named<'a>>,
    /// The groups that are given without a name, each with one of its person's nodes.
    pub(super) groups: Vec<(usize, &'a str)>,
    /// Why corrections were passed over, if they may be.
    pub(super) skipped: Option<Vec<String>>,
    name_places: HashMap<&'a str, usize>,
    corrections: &'a [Correction],
    tracks: HashMap<(&'a str, &'a str), Mentions>,
}

impl<'a> Editor<'a> {
    /// If it `may_skip`, a correction of a stretch that no leg has is no error.
    pub(super) fn apply(
        proposal: &'a Proposal,
        corrections: &'a [Correction],
        may_skip: bool,
    ) -> Result<Self> {
        proposal.check()?;
        let tracks = mentions(proposal, corrections);
        let forest = Forest::of(proposal, |leg| {
            tracks.get(&(leg.camera(), leg.track())).map_or(&[], |own| &own.cuts)
        });
        let (named, groups, name_places) = Default::default();
        let skipped = may_skip.then(Vec::new);
        let mut editor = Self { forest, named, groups, skipped, name_places, corrections, tracks };
        for node in 0..editor.forest.nodes.len() {
            let leg = editor.forest.leg(node);
            if let Some(name) = leg.name.as_deref().filter(|_| leg.person.is_some()) {
                editor.name(node, name, None);
            }
        }
        let mut first = 0;
        for together in corrections.chunk_by(part_one_stretch) {
            editor.correct(first..first + together.len())?;
            first += together.len();
        }
        editor.free_numbers_that_are_names();
        Ok(editor)
    }

    fn correct(&mut self, places: Range<usize>) -> Result<()> {
        let mut touched = Vec::new();
        for place in places.clone() {
            touched.extend(self.note(place).map_err(|error| error.at(self.title(place)))?);
        }
        self.forest.regroup(&touched).map_err(|objection| {
            let place = match objection {
                Objection::Apart(by, _) if places.contains(&by) => by,
                _ => places.start,
            };
            self.contradiction(self.author(objection, place)).at(self.title(place))
        })
    }

    /// Notes what a correction says, and gives the nodes whose people must be regrouped.
    fn note(&mut self, place: usize) -> Result<Vec<usize>> {
        let correction: &'a Correction = &self.corrections[place];
        let sides = correction.stretches().iter().map(|stretch| self.nodes(stretch));
        let mut sides = match sides.collect::<Result<Vec<_>>>() {
            Ok(sides) => sides.into_iter(),
            Err(error) => return self.skip(place, error).map(|()| Vec::new()),
        };
        let [own, other] = [(); 2].map(|()| sides.next().unwrap_or_default());
        match correction.statement() {
            Statement::Nobody(_) => self.deny(&own, place).map(|()| Vec::new()),
            Statement::Name(_, name) => self.call(own, name, place),
            Statement::Same(_) => self.merge([own, other], place),
            Statement::Different(_) => self.part([own, other], place),
        }
    }

    /// What no leg has is nobody already, so there is nothing to tell of that.
    fn skip(&mut self, place: usize, error: Error) -> Result<()> {
        let title = self.title(place);
        let Some(skipped) = &mut self.skipped else { return Err(error) };
        if !matches!(self.corrections[place].statement(), Statement::Nobody(_)) {
            skipped.push(error.at(title).to_string());
        }
        Ok(())
    }

    fn nodes(&self, stretch: &Stretch) -> Result<Vec<usize>> {
        let (camera, track) = (stretch.camera(), stretch.track());
        let Mentions { starts, legs, .. } = &self.tracks[&(camera, track)];
        if legs.is_empty() {
            return Err(Error::input(format!("the camera `{camera}` has no track `{track}`")));
        }
        let (moments, is_whole) =
            (moments(stretch, starts), stretch.start().or(stretch.end()).is_none());
        let is_within = |&node: &usize| {
            self.forest.nodes[node].span.map_or(is_whole, |span| moments.contains(&span.start()))
        };
        let nodes = legs.iter().flat_map(|&leg| self.forest.nodes_of(leg));
        let nodes = Vec::from_iter(nodes.filter(is_within));
        if nodes.is_empty() {
            return Err(Error::input(format!(
                "track `{track}` of `{camera}` has no box at that time"
            )));
        }
        Ok(nodes)
    }

    fn deny(&mut self, nodes: &[usize], place: usize) -> Result<()> {
        for &node in nodes {
            let Node { name, joined_by, .. } = self.forest.nodes[node];
            if let Some(by) = name.map(|name| name.by).or(joined_by.map(Some)) {
                return Err(self.contradiction(by));
            }
            self.forest.nodes[node].denied_by = Some(place);
        }
        Ok(())
    }

    fn call(&mut self, mut nodes: Vec<usize>, name: &'a str, place: usize) -> Result<Vec<usize>> {
        self.check_not_denied(&nodes)?;
        for &node in &nodes {
            let known = self.forest.nodes[node].name;
            if let Some(known) = known.filter(|known| self.named[known.name].name != name) {
                return Err(self.contradiction(known.by));
            }
            self.name(node, name, Some(place));
        }
        let named = &mut self.named[self.name_places[name]];
        nodes.push(named.node);
        let Some(group) = self.corrections[place].group() else { return Ok(nodes) };
        match *named.group.get_or_insert((group, place)) {
            (known, by) if known != group => Err(self.contradiction(Some(by))),
            _ => Ok(nodes),
        }
    }

    fn name(&mut self, node: usize, name: &'a str, by: Option<usize>) {
        let place = *self.name_places.entry(name).or_insert_with(|| {
            self.named.push(Named { name, group: None, node });
            self.named.len() - 1
        });
        self.forest.nodes[node].name.get_or_insert(Naming { name: place, by });
        let first = self.named[place].node;
        let is_of_one = self.forest.nodes[first].person == self.forest.nodes[node].person;
        if first != node && (by.is_some() || is_of_one) {
            self.join([first, node]);
        }
    }

    fn merge(&mut self, sides: [Vec<usize>; 2], place: usize) -> Result<Vec<usize>> {
        let nodes = sides.map(|side| self.main_part(&side)).concat();
        self.check_not_denied(&nodes)?;
        nodes.array_windows().for_each(|&pair| self.join(pair));
        nodes.iter().for_each(|&node| _ = self.forest.nodes[node].joined_by.get_or_insert(place));
        self.groups.extend(nodes.first().copied().zip(self.corrections[place].group()));
        Ok(nodes)
    }

    /// Those of `nodes` that show the person whom they show most. Nobody comes last.
    fn main_part(&self, nodes: &[usize]) -> Vec<usize> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for &at in nodes {
            let node = &self.forest.nodes[at];
            parts.entry((node.denied_by.is_none(), node.person)).or_default().push(at);
        }
        let merit = |((is_allowed, person), nodes): &((bool, Option<usize>), Vec<usize>)| {
            (*is_allowed, person.is_some(), self.forest.weight(nodes).to_bits())
        };
        parts.into_iter().max_by_key(merit).map(|own| own.1).unwrap_or_default()
    }

    fn part(&mut self, [own, others]: [Vec<usize>; 2], place: usize) -> Result<Vec<usize>> {
        for (&a, &b) in own.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
            if a == b {
                return Err(Error::input(
                    "the two stretches overlap, so they cannot be two people",
                ));
            }
            self.forest.nodes[a].apart.push((b, place));
            self.forest.nodes[b].apart.push((a, place));
        }
        Ok([own, others].concat())
    }

    fn join(&mut self, nodes: [usize; 2]) {
        self.forest.attach(Edge { nodes, log_odds: f32::INFINITY, tie: None });
    }

    fn check_not_denied(&self, nodes: &[usize]) -> Result<()> {
        let denial = nodes.iter().find_map(|&node| self.forest.nodes[node].denied_by);
        denial.map_or(Ok(()), |by| Err(self.contradiction(Some(by))))
    }

    /// The earlier correction that the one at `place` goes against, unless that is the data.
    fn author(&self, objection: Objection, place: usize) -> Option<usize> {
        let is_earlier = |by: &usize| *by != place;
        match objection {
            Objection::Apart(by, _) if by != place => Some(by),
            Objection::Apart(_, nodes) => {
                let nodes = nodes.map(|node| &self.forest.nodes[node]);
                nodes.iter().filter_map(|own| own.joined_by.or_else(|| own.name?.by)).max()
            }
            Objection::Names(names) => {
                names.iter().filter_map(|own| own.by).filter(is_earlier).max()
            }
        }
    }

    fn contradiction(&self, with: Option<usize>) -> Error {
        let other = with.map(|place| self.title(place));
        let other = other.as_deref().unwrap_or("the names that the data gives");
        Error::input(format!("this contradicts {other}; remove one of them"))
    }

    fn title(&self, place: usize) -> String {
        let origin = self.corrections[place].origin();
        origin.map_or_else(|| format!("correction {}", place + 1), str::to_owned)
    }

    /// A person without a name is written as their number, which must then be nobody's name.
    fn free_numbers_that_are_names(&mut self) {
        let numbers = self.named.iter().filter_map(|own| own.name.parse::<usize>().ok());
        for number in Vec::from_iter(numbers) {
            let is_unnamed = |nodes: &Vec<usize>| self.forest.naming(nodes).is_none();
            if self.forest.members.get(&number).is_some_and(is_unnamed) {
                let is_free = |own: usize| !self.name_places.contains_key(own.to_string().as_str());
                let nodes = self.forest.members.remove(&number).unwrap_or_default();
                self.forest.add_person(nodes, is_free);
            }
        }
    }
}

/// Rows that keep one stretch from several others are applied at once, so those can stay together.
pub(super) fn part_one_stretch(a: &Correction, b: &Correction) -> bool {
    matches!((a.statement(), b.statement()), (Statement::Different([a, _]), Statement::Different([b, _])) if a == b)
}
