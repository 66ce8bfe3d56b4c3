//! Sets apart the small stack objects that are passed or returned by value.
//!
//! Each is reached through one variable, and never by its offset in the frame. So
//! `promote-aggregates` can later see every use of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::tac::{
    Alias, Expr, Function, Inst, InstKind, Object, Operand, Param, Terminator, Ty, Var,
};
use crate::lang::x86::BY_VALUE_BYTES;

/// Takes those objects out of the function, and returns each with the variable for its address.
/// The function gets these variables as further parameters, so that nothing is known of them.
pub fn take_objects(function: &mut Function) -> Vec<(Object, Var)> {
    let passed = passed_addresses(function);
    if passed.is_empty() {
        return Vec::new();
    }
    let mut writes = function.vars.table(0_u32);
    function.params.iter().for_each(|param| writes[param.var] += 1);
    function.insts().filter_map(Inst::result).for_each(|(dest, _)| writes[dest] += 1);
    let accesses = function.insts().filter_map(Inst::access);
    let volatile: FxHashSet<Operand> =
        accesses.filter(|it| it.alias == Alias::Volatile {}).map(|it| it.address).collect();
    // For each object, the variables that get its address.
    let mut holders: FxHashMap<Var, Vec<Var>> = FxHashMap::default();
    for inst in function.insts() {
        if let InstKind::Assign { dest, value: Expr::Object { name }, .. } = inst.kind {
            holders.entry(name).or_default().push(dest);
        }
    }

    let (mut taken, mut pointers) = (Vec::new(), function.vars.table(None));
    function.objects.retain(|&object| {
        let holders = holders.remove(&object.name).unwrap_or_default();
        let is_taken = object.bytes <= BY_VALUE_BYTES
            && object.align <= 8
            && object.lifetime.is_none()
            && holders.iter().any(|&it| passed.contains(&it.into()))
            && holders.iter().all(|&it| writes[it] == 1 && !volatile.contains(&it.into()));
        if is_taken {
            taken.push((object, holders[0]));
            holders.iter().for_each(|&it| pointers[it] = Some(holders[0].into()));
        }
        !is_taken
    });
    for block in &mut function.blocks {
        block.insts.retain(|inst| inst.result().is_none_or(|(dest, _)| pointers[dest].is_none()));
        block.operands_mut(|operand| operand.substitute(&pointers));
    }
    function.params.extend(taken.iter().map(|&(_, var)| Param { var, ty: Ty::I64 }));
    taken
}

/// The operands that are the address of an aggregate argument or result.
fn passed_addresses(function: &Function) -> FxHashSet<Operand> {
    let mut addresses = FxHashSet::default();
    for block in &function.blocks {
        for inst in &block.insts {
            if let InstKind::Call { args, passing: Some(passing), .. } = &inst.kind {
                let (args, result) = passing.split(args);
                let shaped = args.iter().zip(&passing.shapes).filter(|(_, shape)| shape.is_some());
                addresses.extend(shaped.map(|(arg, _)| arg.value).chain(result));
            }
        }
        if let (Terminator::Return { value }, Some(_)) = (&block.end, &function.passing.result) {
            addresses.extend(value);
        }
    }
    addresses
}
