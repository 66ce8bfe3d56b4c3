//! Keeps liveness from taking quadratic time and memory.
//!
//! In a nest of n loops, each with its own counter, up to n variables are live in each of about n
//! blocks. A pass that may do without some variables asks here which ones to leave out.

use crate::{Function, Place, Var};
use sic_core::analysis::{Cfg, Liveness};

/// How many of the variables may be live as a block starts.
const MAX_LIVE: usize = 128;

/// Up to this product of variables and blocks, liveness is cheap whatever it finds.
const SMALL: usize = 1 << 20;

/// The variables to leave out. `vars` holds each with its worth, and the worthiest are kept.
pub fn excess(
    function: &Function,
    cfg: &Cfg,
    vars: impl IntoIterator<Item = (Var, f32)>,
) -> Vec<Var> {
    let mut vars: Vec<(Var, f32)> = vars.into_iter().collect();
    if vars.len() * cfg.block_count() <= SMALL {
        return Vec::new();
    }
    // Of two that are worth the same, the later one tends to belong to the inner loop.
    vars.sort_by(|a, b| a.1.total_cmp(&b.1));
    vars.reverse();
    let mut ranks = vec![None; function.register_bound()];
    for (rank, &(var, _)) in vars.iter().enumerate() {
        Place::Var(var).index().into_iter().for_each(|index| ranks[index] = Some(rank));
    }
    let accesses = function.accesses(|index| ranks[index]);
    let is_excess = Liveness::excess(cfg, vars.len(), MAX_LIVE, accesses);
    vars.into_iter().zip(is_excess).filter_map(|((var, _), is)| is.then_some(var)).collect()
}
