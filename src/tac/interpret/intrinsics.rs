//! What each [`Intrinsic`] does.

use super::{Machine, Outcome};
use crate::runtime::Bits;
use crate::{Arg, Intrinsic};
use sic_core::framework::Ending;

impl Machine<'_, '_> {
    /// Runs an intrinsic, and gives its result if it has one.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Arg],
    ) -> Outcome<Option<Bits>> {
        match intrinsic {
            Intrinsic::Barrier {} => Ok(None),
            Intrinsic::Stack { op } => self.stack_operation(op, args),
            Intrinsic::Extended { op } => self.extended(op, args),
            Intrinsic::MachineCode {} => Err(Ending::Unsupported("inline assembly".to_owned())),
            Intrinsic::Atomic { op, cell } => self.atomic(op, cell, args),
        }
    }
}
