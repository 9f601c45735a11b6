//! Makes final what leaves the window, and forgets whoever is long gone.

use std::collections::HashMap;

use reid_core::{Result, Time};

use super::WINDOW_SECONDS;
use super::linker::LiveLinker;
use super::look::pooled;
use super::marks::Mark;
use super::memory::{Leg, Person};
use super::news::{Answer, Ledger};
use super::numbering::CANDIDATES;
use super::window::{Node, Piece, PieceId, TrackKey};
use crate::statistics::median;

/// The seconds between two steps of the window, and between two searches for people to forget.
const MOVING_PAUSE: f64 = 0.5;
const SWEEPING_PAUSE: f64 = 10.0;

impl LiveLinker {
    /// Ends all tracks now.
    pub fn finish(&mut self, ledger: &mut dyn Ledger) -> Result<()> {
        self.close_before(Time::MAX, ledger)?;
        self.reconsider(ledger)
    }

    /// Forgets a person. A track that shows them now is dropped, and starts afresh with its next frame.
    pub fn remove_person(&mut self, person: usize) {
        let shows = |own: &Piece| own.person == person;
        let dropped = self.window.tracks.extract_if(.., |_, own| own.pieces.iter().any(shows));
        let dropped = Vec::from_iter(dropped.map(|(_, own)| own.last().id().0));
        self.window.redirect(|own| match own {
            Node::Piece((track, _)) if dropped.contains(&track) => None,
            _ => Some(own),
        });
        self.history.pieces.retain(|id, own| own.person.is_some() || !dropped.contains(&id.0));
        self.forget(person);
    }

    /// Forgets a person's past. Pieces that were taken for them are to be decided anew.
    pub(super) fn forget(&mut self, person: usize) {
        self.memory.remove(person);
        self.window.redirect(|own| (own != Node::Person(person)).then_some(own));
        self.window.pieces_mut().filter(|own| own.person == person).for_each(|own| own.person = 0);
        self.window
            .tracks
            .values_mut()
            .for_each(|own| _ = own.own_number.take_if(|own| *own == person));
        self.history.pieces.retain(|_, own| own.person != Some(person));
        self.forget_rivals();
        self.has_changed = true;
    }

    /// The judge keeps no looks that the history has lost.
    pub(super) fn forget_rivals(&mut self) {
        let in_view = Vec::from_iter(self.window.tracks.values().map(|own| own.last().id().0));
        self.knowledge
            .judge
            .retain(|track| self.history.has_track(track) || in_view.contains(&track));
    }

    /// Moves the window and the memory on to the present.
    pub(super) fn move_on(&mut self, ledger: &mut dyn Ledger) -> Result<()> {
        let now = self.now();
        if now - self.moved >= MOVING_PAUSE {
            self.close_before(now.shifted(-WINDOW_SECONDS), ledger)?;
            self.moved = now;
        }
        if now - self.swept >= SWEEPING_PAUSE {
            self.forget_before(now.shifted(-self.memory_seconds));
            self.swept = now;
        }
        Ok(())
    }

    fn forget_before(&mut self, time: Time) {
        let is_gone = |(&number, own): (&usize, &Person)| {
            let is_in_view = || self.window.pieces().any(|own| own.person == number);
            (own.last_seen() < time && !is_in_view()).then_some(number)
        };
        for number in Vec::from_iter(self.memory.people.iter().filter_map(is_gone)) {
            self.memory.remove(number);
        }
        if self.history.pieces.extract_if(.., |_, own| own.seen < time).count() > 0 {
            self.forget_rivals();
        }
    }

    /// Takes the pieces that were last seen before `time` out of the window.
    fn close_before(&mut self, time: Time, ledger: &mut dyn Ledger) -> Result<()> {
        let is_due = |own: &Piece| own.presence.span.end() < time;
        let due = self.window.tracks.iter().filter(|own| is_due(&own.1.pieces[0]));
        let mut due = Vec::from_iter(due.map(|(&key, own)| (own.last().presence.span.end(), key)));
        due.sort_unstable();
        if self.window.pieces().any(|own| own.person == 0 || own.is_stale && is_due(own))
            || self.solved < time
        {
            self.solve(ledger)?;
        }
        let mut fates = HashMap::new();
        let result =
            due.iter().try_for_each(|&(_, key)| self.close(key, &is_due, &mut fates, ledger));
        if !fates.is_empty() {
            let becomes = |mut node: Node| {
                while let Node::Piece(id) = node
                    && let Some(&fate) = fates.get(&id)
                {
                    node = fate?;
                }
                Some(node)
            };
            let ties = self.window.redirect(becomes);
            ties.into_iter().for_each(|(pair, log_odds)| self.memory.tie(pair, log_odds));
        }
        result
    }

    /// Joins a track's due pieces into its leg, and ends that where the person changes or the track
    /// ends. `fates` gets what each piece has become.
    fn close(
        &mut self,
        key: TrackKey,
        is_due: &dyn Fn(&Piece) -> bool,
        fates: &mut HashMap<PieceId, Option<Node>>,
        ledger: &mut dyn Ledger,
    ) -> Result<()> {
        let most = self.most_history();
        while let Some(own) = self.window.tracks.get_mut(&key) {
            let leaving = match &own.pieces[..] {
                [first, ..] if !is_due(first) || first.person == 0 => break,
                [first, ..] if !first.has_left => 0,
                [_, second, ..] if !is_due(second) => break,
                [first, second, ..] if first.person == second.person => 1,
                _ => {
                    self.end_leg(key, fates, ledger)?;
                    continue;
                }
            };
            let piece = &mut own.pieces[leaving];
            self.history.add(piece.look.clone(), piece.presence.span.end(), most);
            piece.has_left = true;
            if leaving == 1 {
                let piece = own.pieces.remove(1);
                own.pieces[0].absorb(&piece);
                fates.insert(piece.id(), Some(Node::Piece(own.pieces[0].id())));
            }
        }
        Ok(())
    }

    /// Gives the final answer for a track's first piece, and remembers it.
    fn end_leg(
        &mut self,
        key: TrackKey,
        fates: &mut HashMap<PieceId, Option<Node>>,
        ledger: &mut dyn Ledger,
    ) -> Result<()> {
        let mut person = self.window.tracks[&key].pieces[0].person;
        if self.memory.people.get(&person).is_some_and(|own| own.is_somebody)
            && ledger.has_erased(person)?
        {
            let (erased, pieces) =
                (person, Vec::from_iter(self.window.pieces().map(|own| own.person)));
            person = self.new_number(ledger)?;
            self.forget(erased);
            let pieces = self.window.pieces_mut().zip(pieces);
            pieces.filter(|own| own.1 == erased).for_each(|own| own.0.person = person);
            self.tell();
        }
        let [is_remembered, is_somebody] =
            self.standing(person, &self.window.tracks[&key].pieces[0]);
        let answer = self.answer(key, &self.window.tracks[&key], [0, 0]);
        let answer = Answer { is_final: true, is_nobody: !is_somebody, ..answer };
        ledger.keep(&answer)?;

        let Some(own) = self.window.tracks.get_mut(&key) else { return Ok(()) };
        let (piece, tail) = (own.pieces.remove(0), own.tail);
        own.is_ranked = false;
        if own.pieces.is_empty() {
            self.window.tracks.remove(&key);
        }
        self.history.assign(piece.id().0, person);
        fates.insert(piece.id(), is_remembered.then_some(Node::Person(person)));
        for own in self.window.tracks.values_mut() {
            own.own_number.take_if(|own| *own == person);
            if is_remembered && !own.candidates.contains(&person) {
                // They could not be ranked while they were in view. The latest few of those stay.
                if own.candidates.len() == 2 * CANDIDATES {
                    own.candidates.remove(CANDIDATES);
                }
                own.candidates.push(person);
            }
        }
        if is_somebody && self.teacher.is_none() && self.knowledge.likeness().opaque().is_none() {
            self.light.note(key.0, person, piece.look.tracklet.code());
        }
        if is_remembered {
            let mut look = piece.look;
            look.tracklet = pooled(&[&look.tracklet]);
            let leg = Leg { look, tail, origin: Some((key, answer.span)) };
            let new = Person::new(leg, piece.presence, piece.marks, is_somebody);
            self.memory.add(person, new, &self.knowledge);
        }
        self.answers.push(answer);
        Ok(())
    }

    /// Whether the `leg` of `person` is worth remembering, and whether it shows a visitor. Furniture is
    /// remembered, so that its later tracks are known for what they are.
    fn standing(&self, person: usize, leg: &Piece) -> [bool; 2] {
        let known = self.memory.people.get(&person);
        let others =
            self.window.pieces().filter(|own| own.person == person && own.id() != leg.id());
        let mut presence = leg.presence.clone();
        others.for_each(|own| presence.absorb(&own.presence));
        known.iter().for_each(|own| presence.absorb(&own.presence));
        let usual = || {
            let people = self.memory.people.values().filter(|own| own.is_somebody);
            median(people.map(|own| own.presence.clear_seconds).collect()).unwrap_or(0.0)
        };
        match () {
            _ if leg.marks.has(&Mark::Nobody) => [false, false],
            _ if !leg.marks.is_empty() || known.is_some_and(|own| !own.marks.is_empty()) => {
                [true, true]
            }
            _ if presence.is_furniture() => [true, false],
            _ => [known.is_some() || !presence.is_scrap(usual); 2],
        }
    }
}
