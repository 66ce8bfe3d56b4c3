//! Liveness analysis for the registers of a function, real and virtual.
//!
//! A register is live at a point if some path from there reads it before writing it. The analysis
//! itself is [`Liveness`], which knows no language. This file tells it what x86 instructions read
//! and write. See Appel, Modern Compiler Implementation, chapter 10.

use super::{Effect, Function, Place, Reg, Var};
use sic_core::analysis::{Accesses, BlockId, Cfg, Liveness};

/// How many variables may be live at the start of a block in a large function.
const MAX_LIVE: usize = 128;

/// Up to this product of variables and blocks, liveness analysis is cheap whatever it finds.
const SMALL: usize = 1 << 20;

impl Function {
    /// One more than the highest [index](Place::index) of its registers.
    pub fn register_bound(&self) -> usize {
        Reg::COUNT + self.vars.bound()
    }

    /// Which registers, by [index](Place::index), are live into and out of each block. Only the
    /// `wanted` ones are tracked.
    pub fn liveness(&self, cfg: &Cfg, wanted: impl Fn(usize) -> bool) -> Liveness {
        let accesses = self.accesses(|index| wanted(index).then_some(index));
        Liveness::new(cfg, self.register_bound(), accesses)
    }

    /// Reports the uses and definitions in a block, for each register whose index has a `number`.
    pub fn accesses(
        &self,
        number: impl Fn(usize) -> Option<usize>,
    ) -> impl Fn(BlockId, &mut Accesses) {
        move |id, accesses| {
            let number = |place: Place| place.index().and_then(&number).into_iter();
            for inst in &self.blocks[id].insts {
                inst.kind.effects(self.convention(), |effect| match effect {
                    Effect::Read(place, _) => number(place).for_each(|it| accesses.read(it)),
                    Effect::Write(place, _) => number(place).for_each(|it| accesses.write(it)),
                    // The verifier ensures that a clobbered register is not live.
                    Effect::Clobber(_) => {}
                    Effect::ReadFlags | Effect::WriteFlags | Effect::ClobberFlags => {}
                });
            }
        }
    }

    /// Those of `vars` that a pass must ignore, so that liveness analysis does not take quadratic
    /// time and memory. Each variable comes with a weight, and the heaviest are kept.
    ///
    /// In a nest of n loops, each with its own counter, up to n variables are live in each of about
    /// n blocks. In a function of ordinary size, the result is empty.
    pub fn vars_over_live_limit(
        &self,
        cfg: &Cfg,
        vars: impl IntoIterator<Item = (Var, f32)>,
    ) -> Vec<Var> {
        let vars: Vec<(Var, f32)> = vars.into_iter().collect();
        if vars.len() * cfg.block_count() <= SMALL {
            return Vec::new();
        }
        self.lightest_live_vars(cfg, vars, MAX_LIVE)
    }

    /// The lightest of `vars`, without which at most `most` are live as any block starts.
    pub(crate) fn lightest_live_vars(
        &self,
        cfg: &Cfg,
        mut vars: Vec<(Var, f32)>,
        most: usize,
    ) -> Vec<Var> {
        if vars.len() <= most {
            return Vec::new();
        }
        // Of two variables with the same weight, the later one tends to belong to the inner loop.
        vars.sort_by(|a, b| a.1.total_cmp(&b.1));
        vars.reverse();
        let mut ranks = vec![None; self.register_bound()];
        for (rank, &(var, _)) in vars.iter().enumerate() {
            if let Some(index) = Place::Var(var).index() {
                ranks[index] = Some(rank);
            }
        }
        let accesses = self.accesses(|index| ranks[index]);
        let is_excess = Liveness::excess(cfg, vars.len(), most, accesses);
        let excess = vars.into_iter().zip(is_excess).filter(|&(_, is_excess)| is_excess);
        excess.map(|((var, _), _)| var).collect()
    }
}
