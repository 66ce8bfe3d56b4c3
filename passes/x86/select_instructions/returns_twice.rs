//! Keeps in memory each variable that is live across a call that may return twice.
//!
//!                                  store [kept], n
//!     r = call setjmp(p)     =>    r = call setjmp(p)
//!     ... n ...                    n = load [kept]
//!                                  ... n ...
//!
//! The second return comes from anywhere later, by an edge that the control-flow graph lacks. By
//! then `n` may have seemed dead, and its register or its slot may have gone to another variable.
//! But `kept` is a stack object that nothing else writes. Afterwards no variable is live across the
//! call, so no register allocator needs to know of such calls.

use std::collections::BTreeSet;
use std::mem::take;

use crate::framework::{Numbered, Supply};
use crate::lang::tac::{
    Alias, Attribute, Builder, ExternAttributes, Function, Inst, InstKind, Object, Param, Var,
};

pub fn save_variables(function: &mut Function, externs: &ExternAttributes) {
    let returns_twice = |inst: &Inst| externs.callee_has(inst, Attribute::ReturnsTwice);
    if !function.insts().any(returns_twice) {
        return;
    }
    let (cfg, variables) = (function.cfg(), variables(function));
    let liveness = function.liveness(&cfg);
    let Function { blocks, vars, objects, .. } = function;
    for id in cfg.blocks() {
        let block = &mut blocks[id];
        let mut live: BTreeSet<_> = liveness.live_out(id).iter().map(|&it| it as usize).collect();
        block.end.operands(|operand| live.extend(operand.var().map(Var::index)));
        let mut backwards = Vec::new();
        for inst in take(&mut block.insts).into_iter().rev() {
            if let Some((dest, _)) = inst.result() {
                live.remove(&dest.index());
            }
            let across = returns_twice(&inst).then(|| live.clone());
            inst.operands(|operand| live.extend(operand.var().map(Var::index)));
            match across {
                Some(across) => {
                    let across = across.into_iter().filter_map(|index| variables[index]);
                    backwards.extend(with_saves(inst, across, vars, objects).into_iter().rev());
                }
                None => backwards.push(inst),
            }
        }
        block.insts.extend(backwards.into_iter().rev());
    }
}

/// Each variable with its type, by its index.
fn variables(function: &Function) -> Vec<Option<Param>> {
    let mut variables = vec![None; function.vars.bound()];
    let results = function.insts().filter_map(Inst::result).map(|(var, ty)| Param { var, ty });
    for variable in results.chain(function.params.iter().copied()) {
        variables[variable.var.index()] = Some(variable);
    }
    variables
}

/// The call, between a store and a load of each variable in `live`.
fn with_saves(
    call: Inst,
    live: impl Iterator<Item = Param>,
    vars: &mut Supply<Var>,
    objects: &mut Vec<Object>,
) -> Vec<Inst> {
    let (mut out, mut kept) = (Builder::new(vars), Vec::new());
    out.pos = call.pos;
    for Param { var, ty } in live {
        let (name, cell) = (out.vars().fresh_like(var), ty.cell());
        let bytes = cell.bytes() as u32;
        objects.push(Object { name, bytes, align: bytes, lifetime: None });
        let address = out.object_address(name);
        out.store(cell, address, var.into(), Alias::Volatile {});
        kept.push((var, name, cell));
    }
    out.insts.push(call);
    for (dest, name, cell) in kept {
        let address = out.object_address(name);
        out.push(InstKind::Load { dest, cell, address, alias: Alias::Volatile {} });
    }
    out.insts
}
