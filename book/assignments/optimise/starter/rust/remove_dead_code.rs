//! Dead-code elimination (DCE): removes the instructions and block parameters whose values nothing
//! needs.
//!
//! It reads and writes the nodes that propagate_constants.rs lists. `inst.operands(|operand| …)`
//! visits what an instruction reads, and `block.end.targets_mut()` the jumps out of a block.

use sic::framework::{Context, FunctionPass};
use sic::lang::tac::{Function, Ssa};

#[sic::pass]
pub struct RemoveDeadCode;

impl FunctionPass for RemoveDeadCode {
    const NAME: &str = "remove-dead-code";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, _: &Context) -> Ssa {
        clean(&mut function);
        Ssa(function)
    }
}

fn clean(_function: &mut Function) {
    // TODO: mark the variables that an effect, a branch or a return depends on.
    // TODO: remove the other assignments and block parameters, with their arguments.
}
