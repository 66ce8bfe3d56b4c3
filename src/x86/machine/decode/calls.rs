//! Decodes what `x86-selected` leaves abstract: parameters, calls, returns and variadic arguments.

use super::Decoder;
use crate::Size::{Double, Dword, Qword};
use crate::machine::{Action, Location, NextArgument, Op, Pointer, Register};
use crate::{
    Address, Area, Arg, Class, InstKind, Invocation, Operand, Param, RegSet, Route, Shape, X87Op,
    va_list,
};
use sic_core::framework::Violation;

type Decoding<T = ()> = Result<T, Violation>;

impl Decoder<'_, '_> {
    /// Builds a frame with all that the calls will need, and fetches the parameters.
    pub(super) fn abstract_entry(&mut self) -> Decoding {
        let (function, convention) = (self.function, self.program.convention);
        for inst in function.insts() {
            if let InstKind::Invoke(invocation) = &inst.kind {
                let needed = invocation.placed(convention).stack_bytes;
                let needed = invocation.copies(convention).last().map_or(needed, |copy| copy.end);
                self.frame.outgoing = self.frame.outgoing.max(needed.next_multiple_of(8));
            }
        }
        self.frame.saved = function.written_callee_saved();
        // Each aggregate is copied to an object, unless the caller has done that.
        let is_own = |shape: &&Shape| !convention.passes_copy(shape);
        let shapes = function.params.iter().filter_map(|param| param.shape.as_ref()).filter(is_own);
        let copies: Vec<_> = shapes.map(|it| self.frame.add_object(it.bytes, it.align)).collect();
        if function.variadic && !convention.has_shadow_space() {
            self.saved_registers = self.frame.add_object(va_list::REG_SAVE_AREA_BYTES, 8);
        }
        self.implied_prologue();

        let mut placer = convention.placer(function.result_shape.as_ref());
        if let Some(reg) = placer.result_address {
            let kept = self.new_virtual();
            self.emit(Op::new(Action::Mov, Qword, Location::Virtual(kept), reg.into()));
            self.result_address = Some(Location::Virtual(kept));
        }
        let mut copies = copies.into_iter();
        for Param { var, size, shape } in &function.params {
            let route = placer.place(*size, shape.as_ref());
            let Some((shape, copy)) =
                shape.as_ref().filter(is_own).and_then(|it| Some((it, copies.next()?)))
            else {
                self.inst(&InstKind::mov(*size, *var, route.place(Area::Incoming)))?;
                continue;
            };
            self.inst(&InstKind::lea(*var, copy))?;
            self.aggregate(&(*var).into(), shape, route, Area::Incoming, Way::In)?;
        }
        if function.variadic && convention.has_shadow_space() {
            let offsets = (placer.next_argument_offset()..).step_by(8);
            return placer.free(Class::General).iter().zip(offsets).try_for_each(
                |(&reg, offset)| {
                    self.inst(&InstKind::mov(Qword, Address::in_frame(Area::Incoming, offset), reg))
                },
            );
        }
        for (class, size) in [(Class::General, Qword), (Class::Vector, Double)] {
            let free = placer.free(class).iter().filter(|_| function.variadic);
            for (&reg, position) in free.zip(placer.taken(class)..) {
                let place = self.saved_registers.plus(saved_offset(class, position));
                self.inst(&InstKind::mov(size, place, reg))?;
            }
        }
        Ok(())
    }

    pub(super) fn invoke(&mut self, invocation: &Invocation) -> Decoding {
        let reads = self.pass(invocation, Area::Outgoing)?;
        self.transfer(Action::Call(reads), &invocation.callee)?;
        let Some(Arg { size, value, shape }) = &invocation.result else { return Ok(()) };
        match (shape, self.program.convention.result_route(*size, shape.as_ref())) {
            (_, Route::Stack(_)) => Ok(()),
            (Some(shape), _) if self.program.convention.returns_in_x87(shape) => {
                self.x87(X87Op::Store, value)
            }
            (Some(shape), route) => self.aggregate(value, shape, route, Area::Outgoing, Way::In),
            (None, route) => {
                self.two(Action::Mov, *size, value, &route.place(Area::Outgoing).into())
            }
        }
    }

    /// Moves arguments to their places, and returns the registers that it filled.
    pub(super) fn pass(&mut self, invocation: &Invocation, area: Area) -> Decoding<RegSet> {
        let convention = self.program.convention;
        let mut placer = convention.placer(invocation.result_shape());
        if let Some((reg, result)) = placer.result_address.zip(invocation.result.as_ref()) {
            self.two(Action::Mov, Qword, &reg.into(), &result.value)?;
        }
        let mut copies = invocation.copies(convention).into_iter();
        for Arg { size, value, shape } in &invocation.args {
            let route = placer.place(*size, shape.as_ref());
            match shape {
                Some(shape) if convention.passes_copy(shape) => {
                    let start = copies.next().expect("each has a place").start;
                    self.aggregate(value, shape, Route::Stack(start), Area::Outgoing, Way::Out)?;
                    let copy = Address::in_frame(Area::Outgoing, start);
                    self.inst(&InstKind::lea(route.place(area), copy))?;
                }
                Some(shape) => self.aggregate(value, shape, route, area, Way::Out)?,
                None => self.two(Action::Mov, *size, &route.place(area).into(), value)?,
            }
            if let Some((integer_register, kind)) =
                route.copy_to_integer_register(*size, convention).filter(|_| invocation.variadic)
            {
                self.inst(&kind)?;
                placer.registers |= integer_register;
            }
        }
        let Some(reg) = convention.float_count.filter(|_| invocation.variadic) else {
            return Ok(placer.registers);
        };
        self.inst(&InstKind::mov(Dword, reg, Operand::Imm(placer.taken(Class::Vector).into())))?;
        Ok(placer.registers | reg)
    }

    pub(super) fn return_result(&mut self, Arg { size, value, shape }: &Arg) -> Decoding {
        let convention = self.program.convention;
        let reg = convention.result(size.class());
        match (shape, self.result_address) {
            (None, _) => self.two(Action::Mov, *size, &reg.into(), value)?,
            (Some(shape), Some(address)) => {
                self.emit(Op::new(Action::Mov, Qword, reg.into(), address));
                let (dest, src) = (Pointer::at(reg, 0), self.pointed_at(value)?);
                self.move_bytes(Location::Memory(dest), Location::Memory(src), shape.bytes);
            }
            (Some(shape), None) if convention.returns_in_x87(shape) => {
                self.x87(X87Op::Load, value)?;
            }
            (Some(shape), None) => {
                let route = convention.result_route(*size, Some(shape));
                self.aggregate(value, shape, route, Area::Outgoing, Way::Out)?;
            }
        }
        self.inst(&InstKind::Ret { reads: convention.returned_in(Some(*size), shape.as_ref()) })
    }

    pub(super) fn start_list(&mut self, list: &Operand) -> Decoding {
        let (list, incoming) = (self.pointed_at(list)?, self.function.incoming());
        let field = |offset: u32| Location::Memory(Pointer { offset: offset.into(), ..list });
        if self.program.convention.has_shadow_space() {
            let first = Address::in_frame(Area::Incoming, incoming.next_argument_offset());
            let first = self.operand(&first.into(), Qword)?;
            self.emit(Op::new(Action::Lea, Qword, field(0), first));
            return Ok(());
        }
        for class in Class::ALL {
            let offset = Location::Constant(saved_offset(class, incoming.taken(class)).into());
            self.emit(Op::new(Action::Mov, Dword, field(va_list::row(class).field), offset));
        }
        let stack = Address::in_frame(Area::Incoming, incoming.stack_bytes);
        for (offset, address) in
            [(va_list::OVERFLOW_ARG_AREA, stack), (va_list::REG_SAVE_AREA, self.saved_registers)]
        {
            let address = self.operand(&address.into(), Qword)?;
            self.emit(Op::new(Action::Lea, Qword, field(offset), address));
        }
        Ok(())
    }

    pub(super) fn next_argument(&mut self, list: &Operand, result: &Arg) -> Decoding {
        let Arg { size, value, shape } = result;
        let route = self.program.convention.placer(None).place(*size, shape.as_ref());
        let (dest, bytes, align) = match shape {
            Some(shape) => (Location::Memory(self.pointed_at(value)?), shape.bytes, shape.align),
            None => (self.operand(value, Qword)?, size.bytes(), 8),
        };
        let action = Action::VaArg(self.program.next_arguments.len() as u32);
        let is_copy = shape.as_ref().is_some_and(|it| self.program.convention.passes_copy(it));
        self.program.next_arguments.push(NextArgument { route, bytes, align, is_copy });
        let list = self.operand(list, Qword)?;
        self.emit(Op::new(action, Qword, dest, list));
        Ok(())
    }

    /// Moves the aggregate that `pointer` points at to where it is passed, or from there.
    fn aggregate(
        &mut self,
        pointer: &Operand,
        shape: &Shape,
        route: Route,
        area: Area,
        way: Way,
    ) -> Decoding {
        let pointer = self.pointed_at(pointer)?;
        let mut parts: Vec<_> =
            route.pieces().map(|it| (it.offset, it.reg.into(), it.bytes)).collect();
        if let Route::Stack(offset) = route {
            let on_stack = self.operand(&Address::in_frame(area, offset).into(), Qword)?;
            parts.push((0, on_stack, shape.bytes));
        }
        for (offset, passed, bytes) in parts {
            let own = Location::Memory(Pointer { offset: offset.into(), ..pointer });
            match way {
                Way::In => self.move_bytes(own, passed, bytes),
                Way::Out => self.move_bytes(passed, own, bytes),
            }
        }
        Ok(())
    }

    /// Loads or stores what `pointer` points at.
    fn x87(&mut self, op: X87Op, pointer: &Operand) -> Decoding {
        let memory = Location::Memory(self.pointed_at(pointer)?);
        self.emit(Op::on(Action::X87(op), Qword, memory));
        Ok(())
    }

    fn pointed_at(&mut self, pointer: &Operand) -> Decoding<Pointer> {
        let (temporary, pointer) = (Register::TEMPORARIES[0], self.operand(pointer, Qword)?);
        self.emit(Op::new(Action::Mov, Qword, Location::Register(temporary), pointer));
        Ok(Pointer::at(temporary, 0))
    }

    fn move_bytes(&mut self, dest: Location, src: Location, bytes: u32) {
        self.emit(Op::new(Action::MoveBytes(bytes), Qword, dest, src));
    }
}

#[derive(Clone, Copy)]
enum Way {
    In,
    Out,
}

fn saved_offset(class: Class, position: u32) -> u32 {
    va_list::row(class).start + va_list::row(class).step * position
}
