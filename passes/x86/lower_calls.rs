//! Applies the calling convention at every call, return and function entry.
//!
//!                                      mov edi, a
//!     invoke f(a, 2) -> t      =>      mov esi, 2
//!                                      call f {rsi, rdi}
//!                                      mov t, eax
//!
//! Arguments move to their registers. Those for which no register is left go to slots at the bottom
//! of the frame, where the callee expects them. They are stored there rather than pushed, so `rsp`
//! does not change between the prologue and the epilogue. A function first copies its own
//! parameters to virtual registers. So no move here overwrites the source of another, and their
//! order does not matter.
//!
//! The [`Convention`] says where each value is passed. This file handles scalars. The files beside
//! it handle aggregates, and variadic functions for System V and for Windows. See Appel, Modern
//! Compiler Implementation, chapter 6.

mod aggregates;
mod shadow_space;
mod variadics;

use std::mem::take;

use crate::framework::{Pos, Supply};
use crate::lang::x86::{
    Address, Area, Arg, Callee, Class, Convention, Frame, Function, Inst, InstKind, Invocation,
    Lowered, Operand, Param, Placer, Reg, RegSet, Route, Selected, Size, Var,
};

#[sic::pass(by_functions, known_as("call lowering", "calling convention lowering", "ABI lowering"))]
pub fn lower_calls(
    Selected(mut function): Selected,
    /// Whether rbp points at the frame. If not, it is one more register to allocate.
    #[default(true)]
    frame_pointer: bool,
) -> Lowered {
    let keeps_frame = function.frame.frame_pointer;
    let frame_pointer = frame_pointer || keeps_frame;
    let mut lowering = Lowering {
        convention: function.convention(),
        incoming: function.incoming(),
        result_address: None,
        saved_registers: None,
        frame: Frame { frame_pointer, ..take(&mut function.frame) },
        vars: take(&mut function.vars),
        insts: Vec::new(),
        pos: function.pos,
    };
    lowering.enter(&function, keeps_frame);
    for block in &mut function.blocks {
        lowering.insts.reserve(block.insts.len());
        block.insts.drain(..).for_each(|inst| lowering.inst(inst));
        block.insts = take(&mut lowering.insts);
    }
    (function.frame, function.vars) = (lowering.frame, lowering.vars);
    // Long copies use rsi and rdi, which are callee-saved on Windows.
    if lowering.convention.callee_saved.contains(Reg::Rdi) {
        function.frame.saved = function.written_callee_saved();
    }
    Lowered(function)
}

struct Lowering {
    convention: &'static Convention,
    /// The registers and stack that the function's own parameters take.
    incoming: Placer,
    /// The address at which the caller wants the result, if that is returned in memory.
    result_address: Option<Operand>,
    /// The register save area of a variadic function.
    saved_registers: Option<Address>,
    frame: Frame,
    vars: Supply<Var>,
    insts: Vec<Inst>,
    pos: Pos,
}

impl Lowering {
    fn emit(&mut self, kind: InstKind) {
        self.insts.push(kind.at(self.pos));
    }

    fn mov(&mut self, size: Size, dest: impl Into<Operand>, src: impl Into<Operand>) {
        self.emit(InstKind::mov(size, dest, src));
    }

    /// A new virtual register that holds `value`.
    fn temporary(&mut self, size: Size, value: impl Into<Operand>) -> Var {
        let var = self.vars.temporary();
        self.mov(size, var, value);
        var
    }

    /// Copies the parameters to virtual registers, at the function's entry.
    fn enter(&mut self, function: &Function, keeps_frame: bool) {
        let mut placer = self.convention.placer(function.result_shape.as_ref());
        if let Some(reg) = placer.result_address {
            // A call that returns twice may need it after a virtual register would seem dead.
            let place: Operand = match keeps_frame {
                true => self.frame.add_object(8, 8).into(),
                false => self.vars.temporary().into(),
            };
            self.mov(Size::Qword, place.clone(), reg);
            self.result_address = Some(place);
        }
        for Param { var, size, shape } in &function.params {
            let route = placer.place(*size, shape.as_ref());
            match shape.as_ref().filter(|shape| !self.convention.passes_copy(shape)) {
                None => self.mov(*size, *var, route.place(Area::Incoming)),
                Some(shape) => self.receive_aggregate(*var, shape, route),
            }
        }
        if function.variadic && self.convention.has_shadow_space() {
            self.store_in_shadow_space();
        } else if function.variadic {
            self.save_registers();
        }
    }

    fn inst(&mut self, Inst { kind, pos }: Inst) {
        self.pos = pos;
        match kind {
            InstKind::Invoke(invocation) => {
                let Placer { registers: reads, stack_bytes, .. } =
                    self.pass(&invocation, Area::Outgoing);
                self.frame.outgoing = self.frame.outgoing.max(stack_bytes);
                self.emit(InstKind::Call { callee: invocation.callee, reads });
                match invocation.result {
                    Some(Arg { size, value, shape: None }) => {
                        self.mov(size, value, self.convention.result(size.class()));
                    }
                    Some(Arg { value, shape: Some(shape), .. }) => self.keep_result(value, &shape),
                    None => {}
                }
            }
            InstKind::TailInvoke(invocation) => {
                let reads = self.pass(&invocation, Area::Incoming).registers;
                let mut callee = invocation.callee;
                // The epilogue runs before the jump. It frees the slots and restores the
                // callee-saved registers, so the target's address must be in neither.
                if let Callee::Indirect { address } = &mut callee {
                    let reg = self.convention.result(Class::General);
                    self.mov(Size::Qword, reg, std::mem::replace(address, reg.into()));
                }
                self.emit(InstKind::TailJump { callee, reads });
            }
            InstKind::Return { result: Some(Arg { size, value, shape }) } => {
                let reads = self.convention.returned_in(Some(size), shape.as_ref());
                match shape {
                    None => self.mov(size, self.convention.result(size.class()), value),
                    Some(shape) => self.return_aggregate(value, &shape),
                }
                self.emit(InstKind::Ret { reads });
            }
            InstKind::Return { result: None } => self.emit(InstKind::Ret { reads: RegSet::EMPTY }),
            InstKind::VaStart { list } if self.convention.has_shadow_space() => {
                self.start_pointer_list(list)
            }
            InstKind::VaArg { list, result } if self.convention.has_shadow_space() => {
                self.next_from_pointer_list(list, *result);
            }
            InstKind::VaStart { list } => self.start_list(list),
            InstKind::VaArg { list, result } => self.next_argument(list, *result),
            other => self.emit(other),
        }
    }

    /// Moves the arguments to where they are passed, and returns the registers and stack that they
    /// take.
    fn pass(&mut self, invocation: &Invocation, area: Area) -> Placer {
        let mut placer = self.convention.placer(invocation.result_shape());
        // Those on the stack go first, while the argument registers are still free for other values.
        let mut later = Vec::new();
        if let Some((reg, result)) = placer.result_address.zip(invocation.result.as_ref()) {
            later.push(InstKind::mov(Size::Qword, reg, result.value.clone()));
        }
        let mut copies = invocation.copies(self.convention).into_iter();
        for Arg { size, value, shape } in &invocation.args {
            let (route, mut value) = (placer.place(*size, shape.as_ref()), value.clone());
            let mut shape = shape.as_ref();
            if shape.take_if(|shape| self.convention.passes_copy(shape)).is_some() {
                value = self.copy_argument(value, copies.next().expect("each has a place")).into();
            }
            match (shape, route) {
                (Some(shape), _) => later.extend(self.pass_aggregate(value, shape, route)),
                (None, Route::Stack(_)) => self.mov(*size, route.place(area), value),
                (None, _) => later.push(InstKind::mov(*size, route.place(area), value)),
            }
            if invocation.variadic
                && let Some((integer_register, kind)) =
                    route.copy_to_integer_register(*size, self.convention)
            {
                later.push(kind);
                placer.registers |= integer_register;
            }
        }
        for kind in later {
            self.emit(kind);
        }
        if let Some(reg) = self.convention.float_count.filter(|_| invocation.variadic) {
            self.mov(Size::Dword, reg, Operand::Imm(placer.taken(Class::Vector).into()));
            placer.registers |= reg;
        }
        placer
    }
}
