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
    let mut pointers = passed_addresses(function);
    if pointers.is_empty() {
        return Vec::new();
    }
    // For each object, the variable that gets its address, if there is only one.
    let mut holders: FxHashMap<Var, Option<Var>> = FxHashMap::default();
    let mut writes = function.vars.table(0_u32);
    function.params.iter().for_each(|param| writes[param.var] += 1);
    for inst in function.insts() {
        inst.result().into_iter().for_each(|(dest, _)| writes[dest] += 1);
        if let InstKind::Assign { dest, value: Expr::Object { name }, .. } = inst.kind {
            holders.entry(name).and_modify(|holder| *holder = None).or_insert(Some(dest));
        } else if let Some(access) = inst.access().filter(|it| it.alias == Alias::Volatile {}) {
            pointers.remove(&access.address);
        }
    }

    let mut taken = Vec::new();
    function.objects.retain(|&object| {
        let is_small = object.bytes <= BY_VALUE_BYTES && object.align <= 8;
        let holder = holders.get(&object.name).copied().flatten().filter(|&holder| {
            is_small
                && object.lifetime.is_none()
                && writes[holder] == 1
                && pointers.contains(&holder.into())
        });
        taken.extend(holder.map(|holder| (object, holder)));
        holder.is_none()
    });
    let holders: FxHashSet<Var> = taken.iter().map(|&(_, holder)| holder).collect();
    let is_kept = |inst: &Inst| inst.result().is_none_or(|(dest, _)| !holders.contains(&dest));
    function.blocks.iter_mut().for_each(|block| block.insts.retain(is_kept));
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
