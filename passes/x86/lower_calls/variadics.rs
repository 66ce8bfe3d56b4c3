//! Lowers `va_start` and `va_arg` for System V.
//!
//! Variadic arguments are passed like any others, so the callee cannot tell which registers hold
//! one. It stores every argument register that its parameters do not use in a register save area. A
//! `va_list` then repeats the caller's choices at run time: the next argument is in the save area
//! if enough registers are unread, and otherwise on the stack. See the System V ABI for AMD64,
//! section 3.5.7.

use super::Lowering;
use crate::lang::x86::Operand::Imm;
use crate::lang::x86::Size::{Double, Dword, Qword};
use crate::lang::x86::{
    Address, Area, Arg, BinaryOp, Class, Cond, InstKind, Operand, Piece, Route, STACK_ALIGNMENT,
    Size, Var, va_list,
};

impl Lowering {
    pub(super) fn save_registers(&mut self) {
        let saved = self.frame.add_object(va_list::REG_SAVE_AREA_BYTES, STACK_ALIGNMENT);
        for (class, size) in [(Class::General, Qword), (Class::Vector, Double)] {
            let offsets = (self.first_unread(class)..).step_by(va_list::row(class).step as usize);
            for (&reg, offset) in self.incoming.free(class).iter().zip(offsets) {
                self.mov(size, saved.plus(offset), reg);
            }
        }
        self.saved_registers = Some(saved);
    }

    /// The offset of the first saved register of a class that no parameter has taken.
    fn first_unread(&self, class: Class) -> u32 {
        let row = va_list::row(class);
        row.start + row.step * self.incoming.taken(class)
    }

    pub(super) fn start_list(&mut self, list: Operand) {
        let list = self.pointed_at(list);
        for class in Class::ALL {
            let offset = Imm(self.first_unread(class).into());
            self.mov(Dword, list.plus(va_list::row(class).field), offset);
        }
        let stack = Address::in_frame(Area::Incoming, self.incoming.stack_bytes);
        let saved = self.saved_registers.expect("only a variadic function starts a list");
        for (field, address) in
            [(va_list::OVERFLOW_ARG_AREA, stack), (va_list::REG_SAVE_AREA, saved)]
        {
            let pointer = self.lea(address);
            self.mov(Qword, list.plus(field), pointer);
        }
    }

    /// Works out both places where the argument may be, and chooses with `cmov`.
    pub(super) fn next_argument(&mut self, list: Operand, Arg { size, value, shape }: Arg) {
        let list = self.pointed_at(list);
        let route = self.convention.placer(None).place(size, shape.as_ref());
        let (bytes, align) = shape.as_ref().map_or((size.bytes(), 8), |it| (it.bytes, it.align));

        let old_stack = self.temporary(Qword, list.plus(va_list::OVERFLOW_ARG_AREA));
        let on_stack = self.aligned(old_stack, align);
        let new_stack = self.lea(Address::at(on_stack, 0).plus(bytes.next_multiple_of(8)));
        // Each part of the argument: its offset, its size, and where it is.
        let mut sources = vec![(0, bytes, on_stack)];
        if let Route::Registers(_) = route {
            self.compare_with_room(list, route);
            self.if_room(Qword, new_stack, old_stack);
            let find = |it: Piece| (it.offset, it.bytes, self.find(list, it, on_stack));
            sources = route.pieces().map(find).collect();
        }
        self.mov(Qword, list.plus(va_list::OVERFLOW_ARG_AREA), new_stack);

        for (offset, bytes, source) in sources {
            if shape.is_some() {
                let dest = self.pointed_at(value.clone()).plus(offset);
                self.copy(dest, Address::at(source, 0), bytes);
            } else {
                self.mov(size, value.clone(), Address::at(source, 0));
            }
        }
    }

    /// Sets the flags for `if_room`: whether enough saved registers of both classes are unread.
    fn compare_with_room(&mut self, list: Address, route: Route) {
        // This becomes negative if too few registers of either class are left.
        let shortage = self.temporary(Dword, Imm(0));
        for class in Class::ALL {
            let row = va_list::row(class);
            let needed = route.pieces().filter(|piece| piece.reg.class() == class).count() as u32;
            if needed > 0 {
                let left = self.temporary(Dword, Imm((row.end - row.step * needed).into()));
                self.emit(InstKind::binary(BinaryOp::Sub, Dword, left, list.plus(row.field)));
                self.emit(InstKind::binary(BinaryOp::Or, Dword, shortage, left));
            }
        }
        self.emit(InstKind::Cmp { size: Dword, left: shortage.into(), right: Imm(0) });
    }

    fn if_room(&mut self, size: Size, dest: Var, src: Var) {
        self.emit(InstKind::Cmov { cond: Cond::Ge, size, dest: dest.into(), src: src.into() });
    }

    /// The address of a piece. If the piece is in the register save area, the list advances past
    /// it. The code leaves the flags unchanged.
    fn find(&mut self, list: Address, piece: Piece, on_stack: Var) -> Var {
        let row = va_list::row(piece.reg.class());
        let offset = self.vars.temporary();
        let (dest, src) = (offset.into(), list.plus(row.field).into());
        self.emit(InstKind::Extend { signed: false, from: Dword, size: Qword, dest, src });
        let saved = self.temporary(Qword, list.plus(va_list::REG_SAVE_AREA));
        let in_register = self.lea(Address { index: Some(offset.into()), ..Address::at(saved, 0) });
        let found = self.lea(Address::at(on_stack, 0).plus(piece.offset));
        self.if_room(Qword, found, in_register);

        let next = self.lea(Address::at(offset, 0).plus(row.step));
        self.if_room(Qword, offset, next);
        self.mov(Dword, list.plus(row.field), offset);
        found
    }

    fn aligned(&mut self, pointer: Var, align: u32) -> Var {
        if align <= 8 {
            return pointer;
        }
        let aligned = self.lea(Address::at(pointer, 0).plus(align - 1));
        self.emit(InstKind::binary(BinaryOp::And, Qword, aligned, Imm(-i64::from(align))));
        aligned
    }

    pub(super) fn lea(&mut self, address: Address) -> Var {
        let pointer = self.vars.temporary();
        self.emit(InstKind::lea(pointer, address));
        pointer
    }
}
