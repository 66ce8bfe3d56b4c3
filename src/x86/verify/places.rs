//! The rules of places: which registers and slots a function may name.

use super::{Stage, each_inst, each_operand};
use crate::{
    Area, Class, Function, InstKind, Operand, Param, Place, Reg, Role, SECOND_SCRATCH, Size, Slot,
    Var,
};
use sic_core::framework::{Table, Verdict};
use sic_core::require;

struct Checker<'a> {
    function: &'a Function,
    stage: Stage,
    needs_second_scratch: bool,
    incoming_bytes: u32,
    vars: Table<Var, Option<(Var, Class)>>,
}

pub(super) fn verify(function: &Function, stage: Stage) -> Verdict {
    let mut needs_second_scratch = false;
    for inst in function.insts() {
        inst.kind.operands(|operand, _, _| {
            needs_second_scratch |= matches!(operand, Operand::Mem(it) if !it.is_encodable());
        });
    }
    let vars = function.vars.table(None);
    let incoming_bytes = function.incoming().stack_bytes;
    let mut checker = Checker { function, stage, needs_second_scratch, incoming_bytes, vars };
    for &Param { var, size, .. } in &function.params {
        let is_taken = matches!(checker.vars.get(var), Some(&Some((known, _))) if known == var);
        require!(!is_taken, "two parameters are named `{var}`");
        checker.var(var, size)?;
    }
    each_inst(function.insts(), |kind| {
        if let InstKind::Mov { size: Size::Qword, src, .. } = kind
            && function.frame.is_resized_by(kind)
        {
            return src
                .places()
                .try_for_each(|place| checker.place(place, Role::Read, Size::Qword));
        }
        if let InstKind::Packed { src: Operand::Slot(slot), .. } = kind {
            let is_aligned = slot.area == Area::Local && function.frame.aligns_locals;
            require!(
                is_aligned && slot.offset.is_multiple_of(16),
                "`{slot}` is not sure to be aligned to 16 bytes"
            );
        }
        each_operand(kind, |operand, role, size| match operand.place() {
            Some(place) => checker.place(place, role, size),
            None => {
                let size = role.address_size(size);
                operand.places().try_for_each(|place| checker.place(place, Role::Read, size))
            }
        })
    })
}

impl Checker<'_> {
    fn place(&mut self, place: Place, role: Role, size: Size) -> Verdict {
        match place {
            Place::Reg(reg) => {
                require!(reg.class() == size.class(), "{reg} cannot hold a {size}");
                self.reg(reg, role)
            }
            Place::Slot(slot) => self.slot(slot, size),
            Place::Var(var) => {
                require!(self.stage < Stage::Slotted, "the virtual register `{var}` is left");
                self.var(var, size)
            }
        }
    }

    fn var(&mut self, var: Var, size: Size) -> Verdict {
        require!(
            self.vars.get(var).is_some(),
            "`{var}` is not from the function's supply of variables"
        );
        let (known, class) = *self.vars[var].get_or_insert((var, size.class()));
        require!(known == var, "`{var}` and `{known}` have the same number");
        require!(class == size.class(), "`{var}` holds both floats and integers");
        Ok(())
    }

    fn reg(&self, reg: Reg, role: Role) -> Verdict {
        let frame = &self.function.frame;
        let is_frame_pointer = reg == Reg::Rbp && frame.frame_pointer;
        if self.stage < Stage::Framed {
            require!(reg != Reg::Rsp, "rsp is reserved: reach the stack through slots");
            require!(!is_frame_pointer, "rbp is reserved as the frame pointer");
        }
        if self.stage < Stage::Patched {
            let scratch = self.function.convention().scratch(reg.class());
            require!(reg != scratch, "{reg} is reserved for patching instructions");
            require!(
                reg != SECOND_SCRATCH || !self.needs_second_scratch,
                "{reg} is reserved, since an address has a base or index that is no real register"
            );
        }
        // `rep movsb` needs these two, and `lower-calls` saves them if they are callee-saved.
        let is_excused = self.stage == Stage::Selected && matches!(reg, Reg::Rsi | Reg::Rdi);
        if role.writes() && !is_excused && self.function.convention().callee_saved.contains(reg) {
            require!(
                is_frame_pointer || frame.saved.contains(reg),
                "{reg} is callee-saved, but the frame does not save it"
            );
        }
        Ok(())
    }

    fn slot(&self, slot: Slot, size: Size) -> Verdict {
        require!(self.stage > Stage::Selected, "there are no slots before calls are lowered");
        let room = match slot.area {
            Area::Local => self.function.frame.locals,
            Area::Incoming => self.incoming_bytes,
            Area::Outgoing => self.function.frame.outgoing,
            Area::Dynamic => 0,
        };
        require!(
            slot.offset.saturating_add(size.bytes()) <= room,
            "the {size} at `{slot}` lies outside its area, which has {room} bytes"
        );
        Ok(())
    }
}
