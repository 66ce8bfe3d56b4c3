//! Constant hoisting: loads a constant of more than 32 bits once, before the loop that uses it.
//!
//!                                           mov k, 0x7ffc000000000000
//!     loop:                             loop:
//!         and a, 0x7ffc000000000000  =>     and a, k
//!         cmp a, 0x7ffc000000000000         cmp a, k
//!
//! Only a move to a register can hold such a constant, so `patch-instructions` would put one before
//! each use. The new variable costs nothing in the loop even if it is spilled, since the instructions
//! then read it from memory. Three-address code cannot do this, because there a constant is an
//! operand like any other. See Muchnick, Advanced Compiler Design and Implementation, section 13.2,
//! on loop-invariant code motion.

use rustc_hash::FxHashMap;

use crate::analysis::{Dominators, Loops};
use crate::framework::Context;
use crate::lang::x86::InstKind::{Binary, Cmov, Cmp, Test};
use crate::lang::x86::{InstKind, Operand, Selected, Size};

#[sic::pass(by_functions, known_as("constant hoisting"))]
pub fn hoist_constants(Selected(mut function): Selected, cx: &Context) -> Selected {
    if !function.insts_mut().any(|inst| wide_operand(&mut inst.kind).is_some()) {
        return Selected(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let frequencies = function.frequencies(&cfg, &loops);
    let (mut variables, mut loads) = (FxHashMap::default(), Vec::new());
    for id in cfg.blocks() {
        let before = loops.innermost(id).and_then(|it| dominators.parent(loops[it].header));
        let Some(before) = before.filter(|&it| frequencies[it] < frequencies[id]) else { continue };
        for inst in &mut function.blocks[id].insts {
            let Some(operand) = wide_operand(&mut inst.kind) else { continue };
            let var = *variables.entry((before, operand.clone())).or_insert_with(|| {
                let var = function.vars.temporary();
                loads.push((before, InstKind::mov(Size::Qword, var, operand.clone())));
                var
            });
            *operand = var.into();
        }
    }
    cx.count("constants hoisted", loads.len());
    for (id, load) in loads {
        let block = &mut function.blocks[id];
        let end = block.first_jump();
        block.insts.insert(end, load.at(block.insts[end].pos));
    }
    Selected(function)
}

/// The operand that would need a move of its own, if the instruction has one.
fn wide_operand(kind: &mut InstKind) -> Option<&mut Operand> {
    match kind {
        Binary { size: Size::Qword, src: operand, .. }
        | Cmov { size: Size::Qword, src: operand, .. }
        | Cmp { size: Size::Qword, right: operand, .. }
        | Test { size: Size::Qword, right: operand, .. } => {
            Some(operand).filter(|it| it.is_wide_imm())
        }
        _ => None,
    }
}
