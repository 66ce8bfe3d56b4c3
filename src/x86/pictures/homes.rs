//! Works out what an allocator decided from its input and its output, so that one which says
//! nothing, such as an outside program, gets a coloured graph too.
//!
//! An allocator replaces variables, and may drop the moves that then go nowhere. The other
//! instructions pair up one to one, and the moves are matched greedily. The guess counts only if it
//! gives the allocator's output again.

use crate::allocation::{Assignment, Candidates};
use crate::{Block, Function, InstKind, Place};

/// The homes that make `after` of `before`, if there are any and one is a register.
pub(super) fn infer(
    before: &Function,
    after: &Function,
    candidates: &Candidates,
) -> Option<Assignment> {
    let mut guess = Guess { candidates, homes: vec![None; candidates.all.len()] };
    let pairs = || before.blocks.iter().zip(&after.blocks);
    for (old, new) in pairs() {
        let keeps_moves = old.insts.len() == new.insts.len();
        let is_paired = |kind: &&InstKind| keeps_moves || ends_of_move(kind).is_none();
        for (old, new) in kinds(old).filter(is_paired).zip(kinds(new).filter(is_paired)) {
            guess.learn(places(old), places(new));
        }
    }
    // A chain of moves that were dropped gives up one link in each round.
    let known = |guess: &Guess| guess.homes.iter().flatten().count();
    loop {
        let earlier = known(&guess);
        pairs().for_each(|(old, new)| guess.follow_moves(old, new));
        if known(&guess) == earlier {
            break;
        }
    }

    let homes = guess.homes.iter().zip(&candidates.all);
    let homes = homes.map(|(home, candidate)| home.unwrap_or(Place::Var(candidate.var))).collect();
    let assignment = Assignment { homes, spills: Vec::new() };
    let mut rebuilt = before.clone();
    candidates.rehouse(&mut rebuilt, &assignment);
    let wanted = after.blocks.iter().flat_map(kinds).filter(|kind| !kind.is_self_move());
    let is_right = rebuilt.blocks.iter().flat_map(kinds).eq(wanted);
    let has_register = assignment.homes.iter().any(|home| matches!(home, Place::Reg(_)));
    (is_right && has_register).then_some(assignment)
}

struct Guess<'a> {
    candidates: &'a Candidates,
    homes: Vec<Option<Place>>,
}

impl Guess<'_> {
    fn home(&self, place: Place) -> Option<Place> {
        self.candidates.node(place).map_or(Some(place), |node| self.homes[node])
    }

    fn learn(
        &mut self,
        old: impl IntoIterator<Item = Place>,
        new: impl IntoIterator<Item = Place>,
    ) {
        for (old, new) in old.into_iter().zip(new) {
            if let Some(node) = self.candidates.node(old) {
                self.homes[node].get_or_insert(new);
            }
        }
    }

    /// A move stays if the next instruction of the output fits what is known of its ends.
    fn follow_moves(&mut self, old: &Block, new: &Block) {
        let mut rest = new.insts.iter().filter(|inst| !inst.kind.is_self_move()).peekable();
        for inst in &old.insts {
            let Some(ends) = ends_of_move(&inst.kind) else {
                rest.next();
                continue;
            };
            let homes = ends.map(|end| self.home(end));
            let fits =
                |kept: &[Place; 2]| (0..2).all(|end| homes[end].is_none_or(|it| it == kept[end]));
            let next = rest.peek().filter(|next| next.pos == inst.pos);
            match next.and_then(|next| ends_of_move(&next.kind)).filter(fits) {
                Some(kept) => {
                    self.learn(ends, kept);
                    rest.next();
                }
                None => self.learn(ends, homes[0].or(homes[1]).into_iter().cycle()),
            }
        }
    }
}

fn kinds(block: &Block) -> impl Iterator<Item = &InstKind> {
    block.insts.iter().map(|inst| &inst.kind)
}

fn places(kind: &InstKind) -> Vec<Place> {
    let mut places = Vec::new();
    kind.places(|place| places.push(place));
    places
}

fn ends_of_move(kind: &InstKind) -> Option<[Place; 2]> {
    let InstKind::Mov { dest, src, .. } = kind else { return None };
    Some([dest.place()?, src.place()?])
}
