//! Rewrites the instructions that the processor cannot encode.
//!
//!     add local[0], local[4]     =>     mov r11d, local[4]
//!                                       add local[0], r11d
//!
//! Earlier passes put any operand anywhere. But an x86 instruction has at most one operand in
//! memory, builds an address from registers alone, and takes an immediate in only a few positions.
//! An operand that does not fit goes through a scratch register, which the allocators leave free:
//! r11 for an integer, xmm15 (on Windows xmm5) for a float, and r10 for an address. Only moves and
//! `lea` are added, so the flags are unchanged.
//!
//! See Siek, Essentials of Compilation, chapter 2.

use std::mem::replace;

use crate::framework::Pos;
use crate::lang::x86::InstKind::{
    Binary, Bitcast, Call, Cmov, Cmp, Convert, Extend, Float, Idiv, Lea, Mov, MulImm, MulWide,
    Packed, ScanBits, Sqrt, SwapBytes, Test, TestBit, Udiv, UmulWide, WithCarry,
};
use crate::lang::x86::{
    Address, Aligned, BinaryOp, Callee, Class, Convention, Inst, InstKind, Operand, Patched, Place,
    SCRATCH, SECOND_SCRATCH, Size,
};

#[sic::pass(by_functions, known_as("instruction fix-up", "operand legalisation"))]
pub fn patch_instructions(Aligned(mut function): Aligned) -> Patched {
    let mut patcher =
        Patcher { convention: function.convention(), insts: Vec::new(), pos: Pos::NONE };
    for block in &mut function.blocks {
        for mut inst in block.insts.drain(..) {
            let store = patcher.patch(&mut inst);
            patcher.insts.push(inst);
            if let Some(store) = store {
                patcher.emit(store);
            }
        }
        block.insts.reserve_exact(patcher.insts.len());
        block.insts.append(&mut patcher.insts);
    }
    Patched(function)
}

struct Patcher {
    convention: &'static Convention,
    insts: Vec<Inst>,
    pos: Pos,
}

impl Patcher {
    fn emit(&mut self, kind: InstKind) {
        self.insts.push(kind.at(self.pos));
    }

    /// Emits what must come before an instruction, and changes its operands. Returns the store that
    /// must follow it, if any.
    fn patch(&mut self, Inst { kind, pos }: &mut Inst) -> Option<InstKind> {
        self.pos = *pos;
        kind.operands_mut(|operand, role, size| {
            if let Operand::Mem(address) = operand {
                self.address(address, role.address_size(size));
            }
        });
        make_plain_move(kind);
        let store = self.redirect_result(kind);
        self.load_source(kind);
        store
    }

    /// Brings the base and index into registers, and leaves the first scratch register free.
    fn address(&mut self, address: &mut Address, size: Size) {
        let same = address.base == address.index;
        let mut free = [SECOND_SCRATCH, SCRATCH].into_iter();
        let mut load = |place| match place {
            Place::Slot(_) => {
                let reg = free.next().expect("an address has two places");
                self.emit(InstKind::mov(size, reg, place));
                reg.into()
            }
            _ => place,
        };
        address.base = address.base.map(&mut load);
        address.index = if same { address.base } else { address.index.map(&mut load) };
        if address.index == Some(SCRATCH.into()) {
            let src = replace(address, Address::at(SECOND_SCRATCH, 0)).into();
            self.emit(Lea { size, dest: SECOND_SCRATCH.into(), src });
        }
    }

    /// Makes an instruction that cannot write to memory write to the scratch register. Returns the
    /// store that must follow it.
    fn redirect_result(&mut self, kind: &mut InstKind) -> Option<InstKind> {
        let is_zeroing = kind.is_zeroing();
        let (size, dest) = match kind {
            Extend { size, dest, .. }
            | Lea { size, dest, .. }
            | MulImm { size, dest, .. }
            | ScanBits { size, dest, .. }
            | Sqrt { size, dest, .. }
            | Convert { size, dest, .. }
                if dest.is_in_memory() =>
            {
                (size, dest)
            }
            Bitcast { size: size @ Size::Oword, dest, .. } if dest.is_in_memory() => (size, dest),
            Packed { dest, .. } if dest.is_in_memory() => {
                let scratch = self.convention.scratch(Class::Vector);
                self.emit(InstKind::mov(Size::Oword, scratch, dest.clone()));
                (&mut Size::Oword, dest)
            }
            InstKind::Locked { size, src, .. } if src.is_in_memory() => {
                self.emit(InstKind::mov(*size, SCRATCH, src.clone()));
                (size, src)
            }
            SwapBytes { size, dest } if dest.is_in_memory() => {
                self.emit(InstKind::mov(*size, SCRATCH, dest.clone()));
                (size, dest)
            }
            Float { size, dest, .. } if dest.is_in_memory() => {
                self.emit(InstKind::mov(*size, self.convention.float_scratch, dest.clone()));
                (size, dest)
            }
            // The scratch register starts as the source, so the operands change places.
            Binary { op: BinaryOp::Imul, size, dest, src } if dest.is_in_memory() => {
                self.emit(InstKind::mov(*size, SCRATCH, replace(src, dest.clone())));
                (size, dest)
            }
            Cmov { cond, size, dest, src } if dest.is_in_memory() => {
                self.emit(InstKind::mov(*size, SCRATCH, replace(src, dest.clone())));
                *cond = cond.negated();
                (size, dest)
            }
            // The slot may hold nothing yet, so it must not be read.
            Binary { size, dest, src, .. } if is_zeroing && dest.is_in_memory() => {
                *src = SCRATCH.into();
                (size, dest)
            }
            _ => return None,
        };
        let scratch = self.convention.scratch(size.class());
        Some(InstKind::mov(*size, replace(dest, scratch.into()), scratch))
    }

    /// Loads an operand into the scratch register, if the instruction cannot read it as it is.
    fn load_source(&mut self, kind: &mut InstKind) {
        let clashes = |first: &Operand, second: &Operand| {
            second.is_wide_imm() || (first.is_in_memory() && second.is_in_memory())
        };
        let (size, operand) = match kind {
            Mov { dest: Operand::Reg(_), .. } => return,
            // In memory, `bt` would go on to the next word instead of wrapping around.
            TestBit { size, bits, position } => {
                for (operand, scratch) in [(bits, SCRATCH), (position, SECOND_SCRATCH)] {
                    if !matches!(operand, Operand::Reg(_)) {
                        self.emit(InstKind::mov(*size, scratch, replace(operand, scratch.into())));
                    }
                }
                return;
            }
            Mov { size: Size::Oword, src, .. } if src.is_imm() => (Size::Oword, src),
            Bitcast { from, src, .. } if !matches!(src, Operand::Reg(_)) => (*from, src),
            Cmp { size, left: Operand::Reg(_), .. } if size.is_float() => return,
            Cmp { size, left, .. } if size.is_float() => (*size, left),
            Cmp { size, left, .. } | Test { size, left, .. } if left.is_imm() => (*size, left),
            Mov { size, dest: first, src: second }
            | Binary { size, dest: first, src: second, .. }
            | WithCarry { size, dest: first, src: second, .. }
            | Cmp { size, left: first, right: second }
            | Test { size, left: first, right: second }
                if clashes(first, second) =>
            {
                (*size, second)
            }
            Extend { from: size, src, .. }
            | ScanBits { size, src, .. }
            | MulImm { size, src, .. }
            | MulWide { size, src }
            | UmulWide { size, src }
            | Idiv { size, src }
            | Udiv { size, src }
            | Convert { from: size @ (Size::Dword | Size::Qword), src, .. }
            | Cmov { size, src, .. }
                if src.is_imm() =>
            {
                (*size, src)
            }
            Call { callee: Callee::Indirect { address }, .. } if address.is_imm() => {
                (Size::Qword, address)
            }
            _ => return,
        };
        let scratch = self.convention.scratch(size.class());
        self.emit(InstKind::mov(size, scratch, replace(operand, scratch.into())));
    }
}

/// Simplifies a move or a bitcast with an operand outside the registers. Bits in memory are neither
/// a float nor an integer, so whichever move suits the other operand will do.
fn make_plain_move(kind: &mut InstKind) {
    let is_register = |operand: &Operand| matches!(operand, Operand::Reg(_));
    match kind {
        Mov { size, dest, src } if !is_register(dest) && !is_register(src) => {
            *size = size.integer()
        }
        // No move clears the high half of a vector.
        Bitcast { from, size, dest, src } if *size != Size::Oword => {
            let size = match (is_register(dest), is_register(src)) {
                (true, true) => return,
                (true, false) => *size,
                (false, true) if *from == Size::Oword => Size::Double,
                (false, true) => *from,
                (false, false) => size.integer(),
            };
            *kind = InstKind::mov(size, dest.clone(), src.clone());
        }
        _ => {}
    }
}
