//! Infers a register assignment from an allocator's input and output. So an allocator that reports
//! nothing, such as an outside program, gets a coloured interference graph in `sic explore` too.
//!
//! An allocator replaces variables, and may delete moves from a register to itself. The other
//! instructions pair up one to one, and the moves are matched greedily. The guess is used only if
//! rewriting the input with it gives the allocator's output.

use crate::allocation::{Assignment, Candidates};
use crate::{Block, Function, InstKind, Place};

/// The assignment that turns `before` into `after`, if there is one and it uses a real register.
pub(super) fn infer(
    before: &Function,
    after: &Function,
    candidates: &Candidates,
) -> Option<Assignment> {
    let mut guess = Guess { candidates, locations: vec![None; candidates.all.len()] };
    let pairs = || before.blocks.iter().zip(&after.blocks);
    for (old, new) in pairs() {
        let keeps_moves = old.insts.len() == new.insts.len();
        let is_paired = |kind: &&InstKind| keeps_moves || ends_of_move(kind).is_none();
        for (old, new) in kinds(old).filter(is_paired).zip(kinds(new).filter(is_paired)) {
            guess.learn(places(old), places(new));
        }
    }
    // In a chain of deleted moves, each iteration may find the location of just one more variable.
    let known = |guess: &Guess| guess.locations.iter().flatten().count();
    loop {
        let earlier = known(&guess);
        pairs().for_each(|(old, new)| guess.follow_moves(old, new));
        if known(&guess) == earlier {
            break;
        }
    }

    let locations = guess.locations.iter().zip(&candidates.all);
    let locations = locations
        .map(|(location, candidate)| location.unwrap_or(Place::Var(candidate.var)))
        .collect();
    let assignment = Assignment { homes: locations, spills: Vec::new() };
    let mut rebuilt = before.clone();
    candidates.rewrite(&mut rebuilt, &assignment);
    let wanted = after.blocks.iter().flat_map(kinds).filter(|kind| !kind.is_self_move());
    let is_right = rebuilt.blocks.iter().flat_map(kinds).eq(wanted);
    let has_register = assignment.homes.iter().any(|location| matches!(location, Place::Reg(_)));
    (is_right && has_register).then_some(assignment)
}

struct Guess<'a> {
    candidates: &'a Candidates,
    locations: Vec<Option<Place>>,
}

impl Guess<'_> {
    fn location(&self, place: Place) -> Option<Place> {
        self.candidates.node(place).map_or(Some(place), |node| self.locations[node])
    }

    fn learn(
        &mut self,
        old: impl IntoIterator<Item = Place>,
        new: impl IntoIterator<Item = Place>,
    ) {
        for (old, new) in old.into_iter().zip(new) {
            if let Some(node) = self.candidates.node(old) {
                self.locations[node].get_or_insert(new);
            }
        }
    }

    /// Learns from the moves of a block. A move was kept if the next instruction of the output
    /// agrees with what is known of its ends, and was otherwise deleted.
    fn follow_moves(&mut self, old: &Block, new: &Block) {
        let mut rest = new.insts.iter().filter(|inst| !inst.kind.is_self_move()).peekable();
        for inst in &old.insts {
            let Some(ends) = ends_of_move(&inst.kind) else {
                rest.next();
                continue;
            };
            let locations = ends.map(|end| self.location(end));
            let fits = |kept: &[Place; 2]| {
                (0..2).all(|end| locations[end].is_none_or(|it| it == kept[end]))
            };
            let next = rest.peek().filter(|next| next.pos == inst.pos);
            match next.and_then(|next| ends_of_move(&next.kind)).filter(fits) {
                Some(kept) => {
                    self.learn(ends, kept);
                    rest.next();
                }
                None => self.learn(ends, locations[0].or(locations[1]).into_iter().cycle()),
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
