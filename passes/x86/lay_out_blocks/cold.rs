//! Guesses which blocks are better out of the way.

use crate::analysis::{BlockId, Cfg, Loops};
use crate::lang::x86::{Function, InstKind};

/// Whether each block is taken to run seldom. The entry never is.
pub fn cold_blocks(function: &Function, cfg: &Cfg, loops: &Loops) -> Vec<bool> {
    let guesser = Guesser { function, cfg };
    let mut is_cold: Vec<bool> = cfg.blocks().map(|id| guesser.ends_program(id)).collect();
    for id in cfg.blocks() {
        let &[first, second] = cfg.successors(id) else { continue };
        for (detour, usual) in [(first, second), (second, first)] {
            // A divisor of 0 or -1 goes through two guards, and then joins the usual way.
            if let Some(next) = guesser.past_guard(detour)
                && guesser.past_guard(next) == Some(usual)
            {
                (is_cold[detour], is_cold[next]) = (true, true);
            }
            let is_aside = cfg.predecessors(detour).len() == 1
                && cfg.successors(detour).len() == 1
                && loops.innermost(detour) == loops.innermost(id);
            // Beside a call, the jumps there and back cost nothing.
            let only_calls = loops.depth(id) > 0
                && loops.innermost(usual) == loops.innermost(id)
                && function.blocks[detour].makes_calls()
                && !function.blocks[usual].makes_calls();
            is_cold[detour] |= is_aside && only_calls;
        }
    }
    is_cold[BlockId::ENTRY] = false;
    is_cold
}

struct Guesser<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
}

impl Guesser<'_> {
    fn ends_program(&self, id: BlockId) -> bool {
        self.function.blocks[id.0 as usize].last() == Some(&InstKind::Trap {})
    }

    /// Where a block with one way in goes on, if its other way out ends the program.
    fn past_guard(&self, id: BlockId) -> Option<BlockId> {
        match (self.cfg.predecessors(id), self.cfg.successors(id)) {
            ([_], &[next, end]) | ([_], &[end, next]) if self.ends_program(end) => Some(next),
            _ => None,
        }
    }
}
