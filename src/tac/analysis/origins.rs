//! The values that a block's parameter may get, when other parameters are looked through.
//!
//!         goto loop(a, b)
//!     loop(old, new):               `old` and `new` are each `a` or `b`
//!         goto loop(new, old)
//!
//! What is true of all those values is true of the parameter. Here, if `a` and `b` are new arrays
//! of one length, `old` is not null and has that length.

use rustc_hash::FxHashMap;

use crate::{Function, Operand, Ty, Var};
use sic_core::analysis::BlockId;

/// The most parameters and values that one question follows.
const MAX_VISITS: usize = 16;

/// The block and the arguments of each parameter that may be an address, in a function in SSA form.
#[derive(Default)]
pub struct Origins(FxHashMap<Var, (BlockId, Vec<Operand>)>);

/// Where one parameter's values come from.
#[derive(Default)]
pub struct Origin {
    /// The values that are not parameters of blocks.
    pub values: Vec<Operand>,
    /// The blocks whose parameters pass them on.
    pub blocks: Vec<BlockId>,
}

impl Origins {
    /// Collects the arguments of the jumps in `function`.
    pub fn new(function: &Function) -> Origins {
        let (mut origins, ids) = (Origins::default(), function.block_ids());
        for target in function.blocks.iter().flat_map(|block| block.end.targets()) {
            let id = ids[target.label];
            let pairs = function.blocks[id].params.iter().zip(&target.args);
            for (param, &arg) in pairs.filter(|(param, _)| param.ty == Ty::I64) {
                origins.0.entry(param.var).or_insert((id, Vec::new())).1.push(arg);
            }
        }
        origins
    }

    /// The origin of `param`, if it is a block's parameter and has only a few values.
    pub fn of(&self, param: Var) -> Option<Origin> {
        self.0.get(&param)?;
        let (mut origin, mut seen) = (Origin::default(), vec![Operand::Var(param)]);
        for next in 0..MAX_VISITS {
            let Some(&value) = seen.get(next) else { return Some(origin) };
            match value.var().and_then(|var| self.0.get(&var)) {
                Some((_, args)) if args.len() > MAX_VISITS => break,
                Some((block, args)) => {
                    origin.blocks.push(*block);
                    for arg in args {
                        if !seen.contains(arg) {
                            seen.push(*arg);
                        }
                    }
                }
                None => origin.values.push(value),
            }
        }
        None
    }
}
