//! Loop-carried store forwarding: passes what one iteration stores to the next, which would load
//! it.
//!
//!     loop:                     t = a[i - 1]
//!         t = a[i - 1]          loop:
//!         u = t + x       =>        u = t + x
//!         a[i] = u                  a[i] = u
//!         i = i + 1                 t = u
//!                                   i = i + 1
//!
//! On the left, each iteration waits for the last one's store to come back from memory. On the
//! right, a parameter of the loop's header carries the value, and only the first iteration's is
//! loaded, in the preheader. That early load must not trap, so it has to be in the header, before
//! any call or check.
//!
//! The two addresses must differ by a constant alone, as `regroup-addresses` leaves them. See
//! Callahan, Carr and Kennedy, "Improving Register Allocation for Subscripted Variables", 1990.

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Builder, Definitions, Expr, ExternAttributes, Function, Inst,
    InstKind, LoopForest, Operand, Param, ScalarEvolution, Ssa,
};

#[sic::pass(by_functions, known_as("loop-carried store forwarding", "predictive commoning"))]
pub fn carry_stores(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in a loop that is looked at.
    #[default(100)]
    size: usize,
) -> Ssa {
    if !function.insts().any(|inst| matches!(inst.kind, InstKind::Store { .. })) {
        return Ssa(function);
    }
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
    let (aliases, definitions) = (
        AliasAnalysis::new(&function, &forest.cfg, &forest.dominators, ExternAttributes::of(cx)),
        Definitions::new(&function),
    );
    for body in forest.small_bodies(&function, size) {
        let header = body[0];
        let Some(latch) = forest.only_latch(header) else { continue };
        if !forest.is_innermost(&body) {
            continue;
        }
        let evolution = ScalarEvolution::new(&function, &forest, &definitions, &body);
        let each = Loop { forest: &forest, definitions: &definitions, evolution, header, latch };
        let insts = function.blocks[header].insts.iter().take_while(|inst| !inst.may_stop());
        let found = |(at, _)| Some((at, each.stored_for(at, &body, &function, &aliases)?));
        for (at, value) in insts.enumerate().filter_map(found).collect::<Vec<_>>() {
            each.carry(at, value, &mut function);
            cx.count("stores carried", 1);
        }
    }
    Ssa(function)
}

struct Loop<'a> {
    forest: &'a LoopForest,
    definitions: &'a Definitions,
    header: BlockId,
    latch: BlockId,
    evolution: ScalarEvolution<'a>,
}

impl Loop<'_> {
    /// The value that each iteration stores where the next one's load, at `at` in the header,
    /// reads.
    fn stored_for(
        &self,
        at: usize,
        body: &[BlockId],
        function: &Function,
        aliases: &AliasAnalysis,
    ) -> Option<Operand> {
        let (inst, earlier) = function.blocks[self.header].insts[..=at].split_last()?;
        let load = inst.access().filter(|_| !inst.has_effect())?;
        let (base, offset) = self.definitions.base_and_offset(load.address);
        let stride = self.evolution.constant_stride(load.address).filter(|&it| it != 0)?;
        let wanted = (base, offset.checked_add(stride)?);
        let read = aliases.footprint(load);
        if earlier.iter().filter_map(|inst| aliases.written_by(inst)).any(|it| it.overlaps(&read)) {
            return None;
        }
        let always = body.iter().filter(|&&id| self.forest.dominators.dominates(id, self.latch));
        let mut insts = always
            .flat_map(|&id| function.blocks[id].insts.iter().enumerate().map(move |it| (id, it)));
        insts.find_map(|(id, (position, inst))| {
            let InstKind::Store { cell, address, value, alias } = inst.kind else { return None };
            (cell == load.cell
                && !matches!(alias, Alias::Fixed {} | Alias::Volatile {})
                && self.definitions.base_and_offset(address) == wanted
                && aliases.is_unclobbered(
                    aliases.footprint(Access { address, ..load }),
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
        let address = self.evolution.after(0, address, &mut out);
        let first = out.load(cell, address, alias);
        function.blocks[self.forest.preheader(self.header)].append_and_pass(
            &mut out.insts,
            first,
            label,
        );
        let next = out.value(param.ty, cell.kept(stored));
        function.blocks[self.latch].append_and_pass(&mut out.insts, next, label);
    }
}
