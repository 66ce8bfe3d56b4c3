//! Selects instructions for the intrinsics that work on the stack.
//!
//!                                         lea top, [outgoing]
//!     p = call @allocate-stack(n)   =>    sub top, n            ; rounded up to 16
//!                                         mov rsp, top
//!                                         lea p, [dynamic]
//!
//! The `Outgoing` area always starts at `rsp`, where callees look for their arguments. So it moves
//! down, and the new memory lies just above it. The rest of the frame is reached from the frame
//! pointer, which stays still. See Appel, Modern Compiler Implementation, chapter 6.

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::{self, Intrinsic, StackOp};
use crate::lang::x86::BinaryOp::{Add, And, Sub};
use crate::lang::x86::Operand::Imm;
use crate::lang::x86::Size::Qword;
use crate::lang::x86::{
    Address, Area, Cond, Frame, InstKind, Operand, PAGE_BYTES, Reg, STACK_ALIGNMENT,
};
use crate::symbol;

/// A frame that holds nothing yet, and is of the kind that the function's intrinsics need.
pub fn empty_frame(function: &tac::Function) -> Frame {
    let mut frame = Frame::default();
    for intrinsic in function.insts().filter_map(tac::Inst::intrinsic) {
        if let Intrinsic::Stack { op } = intrinsic {
            frame.frame_pointer = true;
            frame.is_dynamic |= matches!(op, StackOp::Allocate | StackOp::Restore);
        }
    }
    Frame { aligns_locals: frame.is_dynamic, ..frame }
}

/// The address that `rsp` holds.
fn stack_top() -> Address {
    Address::in_frame(Area::Outgoing, 0)
}

/// The address that lies this many bytes below the function's arguments on the stack.
fn below_arguments(bytes: i32) -> Address {
    Address { offset: -bytes, ..Address::in_frame(Area::Incoming, 0) }
}

impl Selector<'_> {
    pub fn stack_operation(&mut self, op: StackOp, result: Option<tac::Param>, args: &[tac::Arg]) {
        let dest = result.map_or_else(|| self.vars.temporary(), |result| result.var);
        match op {
            StackOp::Allocate => {
                self.lower_stack(plain(args[0].value));
                self.emit(InstKind::lea(dest, Address::in_frame(Area::Dynamic, 0)));
            }
            StackOp::Save => self.emit(InstKind::lea(dest, stack_top())),
            StackOp::Restore => self.mov(Qword, Reg::Rsp, plain(args[0].value)),
            StackOp::KeepFrame => {}
            StackOp::FrameAddress => self.emit(InstKind::lea(dest, below_arguments(16))),
            StackOp::ReturnAddress => self.mov(Qword, dest, below_arguments(8)),
        }
    }

    /// Lowers `rsp` by at least `bytes`. It goes a page at a time and reads each, so that an
    /// overflow hits the guard page below the stack, and never the memory beyond.
    fn lower_stack(&mut self, bytes: Operand) {
        let (page, alignment) = (Imm(PAGE_BYTES.into()), i64::from(STACK_ALIGNMENT));
        let (rest, top) = (self.temporary(Qword, bytes), self.vars.temporary());
        self.emit(InstKind::binary(Add, Qword, rest, Imm(alignment - 1)));
        self.emit(InstKind::binary(And, Qword, rest, Imm(-alignment)));
        self.emit(InstKind::lea(top, stack_top()));
        let [probe, next_page, last_page] =
            [symbol!("probe"), symbol!("next_page"), symbol!("last_page")]
                .map(|name| self.labels.fresh(name));
        self.emit(InstKind::jump(probe));

        self.open(probe);
        self.temporary(Qword, stack_top().into());
        self.emit(InstKind::Cmp { size: Qword, left: rest.into(), right: page.clone() });
        self.emit(InstKind::jump_if(Cond::Below, last_page));
        self.emit(InstKind::jump(next_page));

        self.open(next_page);
        self.emit(InstKind::binary(Sub, Qword, rest, page.clone()));
        self.emit(InstKind::binary(Sub, Qword, top, page));
        self.mov(Qword, Reg::Rsp, top);
        self.emit(InstKind::jump(probe));

        self.open(last_page);
        self.emit(InstKind::binary(Sub, Qword, top, rest));
        self.mov(Qword, Reg::Rsp, top);
    }
}
