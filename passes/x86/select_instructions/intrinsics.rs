//! Selects instructions for the calls that are intrinsics.

use super::Selector;
use crate::lang::tac::{self, Intrinsic};

impl Selector<'_> {
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        result: Option<tac::Param>,
        args: &[tac::Arg],
    ) {
        match intrinsic {
            // No pass of the back end reorders accesses to memory.
            Intrinsic::Barrier {} => {}
            Intrinsic::Stack { op } => self.stack_operation(op, result, args),
            Intrinsic::Extended { op } => self.extended(op, result, args),
            Intrinsic::MachineCode {} => {
                let callee = tac::Callee::Indirect { address: args[0].value };
                self.call(None, callee, &args[1..], &tac::Passing::default());
            }
            Intrinsic::Atomic { op, cell } => self.atomic(op, cell, result, args),
        }
    }
}
