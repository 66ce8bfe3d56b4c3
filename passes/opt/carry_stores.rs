//! Hands what one round of a loop stores to the next round, which would load it.
//!
//! In `a[i] = a[i - 1] + x`, each round waits for the last one's store to come back from memory. A
//! parameter of the loop carries the value instead, and only the first round's is loaded, before
//! the loop. So that this is harmless, the load must start the loop, before any call or check.
//!
//! The two addresses must differ by a constant alone, as `regroup-addresses` leaves them.

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass};
use crate::lang::tac::{
    Access, Alias, Builder, Definitions, Expr, ExternAttributes, Function, Induction, Inst,
    InstKind, Nest, Operand, Param, Ssa, Ty, Writes,
};

#[sic::pass]
pub struct CarryStores {
    /// The most instructions and blocks in a loop that is looked at.
    #[default(100)]
    size: usize,
}

impl FunctionPass for CarryStores {
    const NAME: &str = "carry-stores";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        if !function.insts().any(|inst| matches!(inst.kind, InstKind::Store { .. })) {
            return Ssa(function);
        }
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let (writes, definitions) = (
            Writes::new(&function, &nest.cfg, &nest.dominators, ExternAttributes::of(cx)),
            Definitions::new(&function),
        );
        for body in nest.small_bodies(&function, self.size) {
            let header = body[0];
            let ([latch], true) =
                (&nest.latches(header).collect::<Vec<_>>()[..], nest.is_innermost(&body))
            else {
                continue;
            };
            let induction = Induction::new(&function, &nest, &definitions, header);
            let each =
                Loop { nest: &nest, definitions: &definitions, induction, header, latch: *latch };
            let insts = function.blocks[header].insts.iter().take_while(|inst| !inst.may_stop());
            let found = |(at, _)| Some((at, each.stored_for(at, &body, &function, &writes)?));
            for (at, value) in insts.enumerate().filter_map(found).collect::<Vec<_>>() {
                each.carry(at, value, &mut function);
                cx.count("stores carried", 1);
            }
        }
        Ssa(function)
    }
}

struct Loop<'a> {
    nest: &'a Nest,
    definitions: &'a Definitions,
    header: BlockId,
    latch: BlockId,
    induction: Induction<'a>,
}

impl Loop<'_> {
    /// The value that each round stores where the next one's load, at `at` in the header, reads.
    fn stored_for(
        &self,
        at: usize,
        body: &[BlockId],
        function: &Function,
        writes: &Writes,
    ) -> Option<Operand> {
        let (inst, earlier) = function.blocks[self.header].insts[..=at].split_last()?;
        let load = inst.access().filter(|_| !inst.has_effect())?;
        let (base, offset) = self.definitions.base_and_offset(load.address);
        let stride = self.induction.stride(load.address)?.constant.filter(|&it| it != 0)?;
        let wanted = (base, offset.checked_add(stride)?);
        let read = writes.footprint(load);
        if earlier.iter().filter_map(|inst| writes.written_by(inst)).any(|it| it.overlaps(&read)) {
            return None;
        }
        let always = body.iter().filter(|&&id| self.nest.dominators.dominates(id, self.latch));
        let mut insts = always
            .flat_map(|&id| function.blocks[id].insts.iter().enumerate().map(move |it| (id, it)));
        insts.find_map(|(id, (position, inst))| {
            let InstKind::Store { cell, address, value, alias } = inst.kind else { return None };
            (cell == load.cell
                && !matches!(alias, Alias::Fixed {} | Alias::Volatile {})
                && self.definitions.base_and_offset(address) == wanted
                && writes.spare(
                    writes.footprint(Access { address, ..load }),
                    (id, position),
                    (self.latch, usize::MAX),
                ))
            .then_some(value)
        })
    }

    fn carry(&self, at: usize, stored: Operand, function: &mut Function) {
        let header = &mut function.blocks[self.header];
        let Inst { kind: InstKind::Load { dest, cell, address, alias }, pos } = header.insts[at]
        else {
            unreachable!("only a load is given a store")
        };
        let (label, param) =
            (header.label, Param { var: function.vars.fresh_like(dest), ty: cell.ty() });
        header.params.push(param);
        header.insts[at] =
            Inst::assign(dest, param.ty, Expr::Copy { operand: param.var.into() }, pos);

        let mut out = Builder::new(&mut function.vars);
        out.pos = pos;
        let address = self.induction.after(0, address, Ty::I64, &mut out);
        let first = out.load(cell, address, alias);
        function.blocks[self.nest.preheader(self.header)].hand_on(&mut out.insts, first, label);
        let next = out.value(param.ty, cell.kept(stored));
        function.blocks[self.latch].hand_on(&mut out.insts, next, label);
    }
}
