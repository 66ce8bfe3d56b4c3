//! Scalar replacement of aggregates (SROA, mem2reg): keeps an object that does not escape in
//! variables.
//!
//!     p = &object point          x = a
//!     store [p], a         =>    y = b
//!     store [p + 4], b           t = y
//!     t = load [p + 4]
//!
//! Each field becomes a variable that starts at 0, and the function is then put back into SSA form.
//! For an object with a single field, such as a C variable whose address was taken, this is LLVM's
//! mem2reg.
//!
//! The object is on the stack, or comes from an extern with the attribute `Allocator`. Escape
//! analysis must show that its address is only used to load and store at constant offsets: it is
//! never passed, stored, compared or given to a jump. So of all the objects that one allocation
//! makes, the function sees only the latest.
//!
//! A copy of a whole object is first split into a load and a store for each field. So this removes
//! most small structs, a variable that an inlined call pointed to, and a closure whose calls have
//! been inlined. See Muchnick, "Advanced Compiler Design and Implementation", chapter 12.

mod copies;
mod fields;

use std::mem::take;

use fields::{Field, partition};
use rustc_hash::FxHashMap;

use crate::framework::Context;
use crate::lang::tac::{
    Builder, ExternAttributes, Function, Inst, InstKind, MemoryType, Operand, PointsTo, Root, Ssa,
    Usage, Var,
};

/// The largest object that is promoted, in bytes. Each of its fields will want a register.
const MAX_BYTES: i64 = 256;

#[sic::pass(
    by_functions,
    known_as("SROA", "scalar replacement of aggregates", "mem2reg", "escape analysis")
)]
pub fn promote_objects(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    copies::split(&mut function, cx);
    let externs = ExternAttributes::of(cx);
    let stacked = function.objects.iter().map(|it| (it.name, Operand::Const(it.bytes.into())));
    let allocated = function.insts().filter_map(|inst| externs.allocation(inst));
    let sizes: Vec<_> = stacked.chain(allocated).collect();
    if sizes.is_empty() {
        return Ssa(function);
    }
    let points_to = PointsTo::new(&function, &function.cfg(), externs);
    let mut fields = FxHashMap::default();
    for (name, accesses) in candidates(&function, sizes, &points_to) {
        fields.extend(partition(accesses, &mut function.vars).map(|parts| (name, parts)));
    }
    cx.count("objects promoted", fields.len());
    if fields.is_empty() {
        return Ssa(function);
    }

    let promoted = Promoted { fields, points_to };
    let mut out = Builder::new(&mut function.vars);
    out.pos = function.pos;
    function.objects.retain(|object| !promoted.clear(object.name, &mut out));
    for block in &mut function.blocks {
        for inst in take(&mut block.insts) {
            promoted.rewrite(inst, externs, &mut out);
        }
        block.insts = take(&mut out.insts);
    }
    function.construct_ssa();
    Ssa(function)
}

/// The small objects that are only loaded and stored, within their bounds. Each comes with the
/// offset and the memory type of every access.
fn candidates(
    function: &Function,
    sizes: Vec<(Var, Operand)>,
    points_to: &PointsTo,
) -> Vec<(Var, Vec<(i64, MemoryType)>)> {
    let mut candidates = FxHashMap::default();
    for &(name, bytes) in &sizes {
        if let (Operand::Const(bytes @ 0..=MAX_BYTES), Usage::Fields) =
            (bytes, points_to.usage(Root::Local(name)))
        {
            candidates.insert(name, (bytes, Vec::new()));
        }
    }
    for inst in function.insts() {
        for (address, length) in inst.byte_ranges() {
            let Some((name, offset)) = points_to.field(address) else { continue };
            match (candidates.get_mut(&name), inst.access()) {
                (Some((bytes, accesses)), Some(access))
                    if (0..=*bytes - i64::from(length)).contains(&offset) =>
                {
                    accesses.push((offset, access.cell));
                }
                _ => _ = candidates.remove(&name),
            }
        }
    }
    sizes.into_iter().filter_map(|(name, _)| Some((name, candidates.remove(&name)?.1))).collect()
}

/// The objects that are promoted.
struct Promoted {
    fields: FxHashMap<Var, Vec<Field>>,
    points_to: PointsTo,
}

impl Promoted {
    /// Sets the fields of `name` to 0 if it is promoted, and says whether it is.
    fn clear(&self, name: Var, out: &mut Builder) -> bool {
        let Some(fields) = self.fields.get(&name) else { return false };
        fields.iter().for_each(|field| out.copy(field.var, field.cell.ty(), Operand::Const(0)));
        true
    }

    /// The fields of the promoted object that `address` points into, and how far it does.
    fn locate(&self, address: Operand) -> Option<(&[Field], i64)> {
        let (name, offset) = self.points_to.field(address)?;
        Some((self.fields.get(&name)?, offset))
    }

    fn rewrite(&self, inst: Inst, externs: &ExternAttributes, out: &mut Builder) {
        out.pos = inst.pos;
        if externs.allocation(&inst).is_some_and(|(name, _)| self.clear(name, out)) {
            return;
        }
        let place = inst.access().and_then(|access| self.locate(access.address));
        let place = place.map(|(fields, offset)| {
            (fields[fields.partition_point(|field| field.offset <= offset) - 1], offset)
        });
        match (&inst.kind, place) {
            (&InstKind::Load { dest, cell, .. }, Some((field, offset))) => {
                let value = field.read(offset, cell, out);
                out.push(InstKind::Assign { dest, ty: cell.ty(), value });
            }
            (&InstKind::Store { cell, value, .. }, Some((field, offset))) => {
                let value = field.written(offset, cell, value, out);
                out.push(InstKind::Assign { dest: field.var, ty: field.cell.ty(), value });
            }
            (&InstKind::Assign { dest, .. }, _) if self.locate(dest.into()).is_some() => {}
            _ => out.insts.push(inst),
        }
    }
}
