//! Passes and returns aggregates (structs and unions) by value.
//!
//! Both the caller and the callee keep an aggregate in memory. If it is passed in registers, it is
//! loaded in pieces of up to 8 bytes just before the call or return, and stored again just after.
//! The last piece may have a size such as 3 or 7, and the bytes beyond it belong to another object.
//! So that piece is moved in several smaller parts.

use std::ops::Range;

use super::Lowering;
use crate::lang::x86::Size::Qword;
use crate::lang::x86::{
    Address, Area, BinaryOp, Class, InstKind, Operand, Piece, Route, Shape, ShiftOp, Size, Var,
    X87Op, copy_bytes, parts,
};

impl Lowering {
    /// Makes `var` the address of the function's own copy of an argument.
    pub(super) fn receive_aggregate(&mut self, var: Var, shape: &Shape, route: Route) {
        if matches!(route, Route::Registers(_)) && shape.align <= 8 {
            let lea = self.frame.add_by_value(var);
            self.emit(lea);
            for piece in route.pieces() {
                self.mov(piece.size(), Address::at(var, 0).plus(piece.offset), piece.reg);
            }
            return;
        }
        let copy = match route {
            Route::Stack(offset) => Address::in_frame(Area::Incoming, offset),
            // The copy's size is rounded up, so that each register can be stored whole.
            _ => self.frame.add_object(shape.bytes.next_multiple_of(8), shape.align.max(8)),
        };
        for piece in route.pieces() {
            self.mov(piece.size(), copy.plus(piece.offset), piece.reg);
        }
        self.emit(InstKind::lea(var, copy));
    }

    /// Copies an argument to the stack, or loads it and returns the moves to its registers.
    pub(super) fn pass_aggregate(
        &mut self,
        pointer: Operand,
        shape: &Shape,
        route: Route,
    ) -> Vec<InstKind> {
        let src = self.pointed_at(pointer);
        if let Route::Stack(offset) = route {
            self.copy(Address::in_frame(Area::Outgoing, offset), src, shape.bytes);
        }
        let load = |piece: Piece| InstKind::mov(piece.size(), piece.reg, self.load(piece, src));
        route.pieces().map(load).collect()
    }

    /// Copies an argument to these bytes of the `Outgoing` area, where the callee may change it.
    /// Returns the copy's address.
    pub(super) fn copy_argument(&mut self, pointer: Operand, bytes: Range<u32>) -> Var {
        self.frame.outgoing = self.frame.outgoing.max(bytes.end.next_multiple_of(8));
        let (copy, src) =
            (Address::in_frame(Area::Outgoing, bytes.start), self.pointed_at(pointer));
        self.copy(copy, src, bytes.len() as u32);
        self.lea(copy)
    }

    pub(super) fn return_aggregate(&mut self, pointer: Operand, shape: &Shape) {
        if let Some(dest) = self.result_address.clone() {
            let (into, src) = (self.pointed_at(dest.clone()), self.pointed_at(pointer));
            self.copy(into, src, shape.bytes);
            return self.mov(Qword, self.convention.result(Class::General), dest);
        }
        if self.convention.returns_in_x87(shape) {
            let src = self.pointed_at(pointer);
            return self.emit(X87Op::Load.at(src));
        }
        let route = self.convention.result_route(Qword, Some(shape));
        for kind in self.pass_aggregate(pointer, shape, route) {
            self.emit(kind);
        }
    }

    /// Stores what a call has returned in registers. The callee has stored any other result itself.
    pub(super) fn keep_result(&mut self, pointer: Operand, shape: &Shape) {
        if self.convention.returns_in_x87(shape) {
            let dest = self.pointed_at(pointer);
            return self.emit(X87Op::Store.at(dest));
        }
        let pieces = self.convention.result_route(Qword, Some(shape)).pieces();
        let held: Vec<_> = pieces.map(|it| (it, self.temporary(it.size(), it.reg))).collect();
        for (piece, value) in held {
            let dest = self.pointed_at(pointer.clone());
            self.store(piece, dest, value);
        }
    }

    pub(super) fn pointed_at(&mut self, pointer: Operand) -> Address {
        Address::at(pointer.place().unwrap_or_else(|| self.temporary(Qword, pointer).into()), 0)
    }

    pub(super) fn copy(&mut self, dest: Address, src: Address, bytes: u32) {
        for kind in copy_bytes(dest, src, bytes, &mut self.vars) {
            self.emit(kind);
        }
    }

    fn load(&mut self, piece: Piece, aggregate: Address) -> Var {
        let (size, start) = (piece.size(), aggregate.plus(piece.offset));
        if piece.bytes == size.bytes() || size.is_float() {
            return self.temporary(size, start);
        }
        let whole = self.vars.temporary();
        for (offset, from) in parts(piece.bytes) {
            let part = if offset == 0 { whole } else { self.vars.temporary() };
            let (dest, src) = (part.into(), start.plus(offset).into());
            self.emit(InstKind::Extend { signed: false, from, size, dest, src });
            if offset > 0 {
                self.shift(ShiftOp::Shl, size, part, offset);
                self.emit(InstKind::binary(BinaryOp::Or, size, whole, part));
            }
        }
        whole
    }

    fn store(&mut self, piece: Piece, aggregate: Address, value: Var) {
        let (size, start) = (piece.size(), aggregate.plus(piece.offset));
        if size.is_float() {
            return self.mov(size, start, value);
        }
        let mut shifted = 0;
        for (offset, part) in parts(piece.bytes) {
            if offset > 0 {
                self.shift(ShiftOp::Shr, size, value, offset - shifted);
                shifted = offset;
            }
            self.mov(part, start.plus(offset), value);
        }
    }

    fn shift(&mut self, op: ShiftOp, size: Size, var: Var, bytes: u32) {
        let count = Operand::Imm(8 * i64::from(bytes));
        self.emit(InstKind::Shift { op, size, dest: var.into(), count });
    }
}
