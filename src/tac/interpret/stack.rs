//! What each [`StackOp`] does. An allocation is an object of its own, with bounds that are checked.

use super::{Machine, Outcome};
use crate::runtime::Bits;
use crate::{Arg, StackOp};
use sic_core::framework::{Ending, Violation};

impl Machine<'_, '_> {
    pub(super) fn stack_operation(&mut self, op: StackOp, args: &[Arg]) -> Outcome<Option<Bits>> {
        match op {
            StackOp::Allocate => {
                let bytes = self.need(args[0].value, "the size of an allocation")?;
                if bytes < 0 {
                    return Err(Violation::new("it allocates a negative number of bytes").into());
                }
                Ok(Some(Bits::known(self.push(bytes as u64, 16)?)))
            }
            // A mark is the number of objects on the stack.
            StackOp::Save => Ok(Some(Bits::known(self.stacked.len() as u64))),
            StackOp::Restore => {
                let mark = self.need(args[0].value, "the stack pointer")? as usize;
                if !(self.frame.first_allocated..=self.stacked.len()).contains(&mark) {
                    return Err(Violation::new("it restores the stack to no valid mark").into());
                }
                self.stacked.drain(mark..).for_each(|address| self.memory.end_scope(address));
                Ok(None)
            }
            StackOp::KeepFrame => Ok(None),
            StackOp::FrameAddress => Err(Ending::Unsupported("the address of a frame".into())),
            StackOp::ReturnAddress => Err(Ending::Unsupported("a return address".into())),
        }
    }
}
