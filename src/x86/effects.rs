//! What each instruction reads (its uses), writes (its definitions) and clobbers.
//!
//! To clobber a register is to leave an unknown value in it, as a call does to the caller-saved
//! ones. Liveness analysis, the register allocators and the verifier all rely on this file.

use super::Reg::{R10, R11, Rax, Rcx, Rdi, Rdx, Rsi};
use super::{
    Arg, BinaryOp, Callee, Class, Convention, InstKind, Invocation, LockedOp, Operand, Place, Reg,
    RegSet, Size, UnaryOp, X87Op,
};

/// What an instruction does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    /// It reads, then writes.
    Update,
    /// It takes the address, and leaves the memory alone.
    Locate,
}

/// One thing that an instruction does to a place or to the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It reads the low bytes. A call or return does not say how many, and counts as reading one.
    Read(Place, Size),
    /// It writes the low bytes, and leaves the rest undefined.
    Write(Place, Size),
    /// It leaves these registers undefined.
    Clobber(RegSet),
    ReadFlags,
    WriteFlags,
    /// It leaves the flags undefined.
    ClobberFlags,
}

/// Calls `$visit` on a reference to each operand, shared or mutable as `$kind` is.
macro_rules! each_operand {
    ($kind:expr, $visit:ident, $($borrow:tt)+) => {{
        use {InstKind::*, Role::*};
        match $kind {
            Mov { size, dest, src } | MulImm { size, dest, src, .. } | Sqrt { size, dest, src }
            | ScanBits { size, dest, src, .. } => {
                $visit(dest, Write, *size);
                $visit(src, Read, *size);
            }
            Extend { from, size, dest, src, .. }
            | Convert { from, size, dest, src }
            | Bitcast { from, size, dest, src } => {
                $visit(dest, Write, *size);
                $visit(src, Read, *from);
            }
            Lea { size, dest, src } => {
                $visit(dest, Write, *size);
                $visit(src, Locate, *size);
            }
            Unary { size, dest, .. } | SwapBytes { size, dest } => $visit(dest, Update, *size),
            Binary { size, dest, src, .. }
            | WithCarry { size, dest, src, .. }
            | Float { size, dest, src, .. }
            | Cmov { size, dest, src, .. } => {
                $visit(dest, Update, *size);
                $visit(src, Read, *size);
            }
            Locked { size, dest, src, .. } => {
                $visit(dest, Update, *size);
                $visit(src, Update, *size);
            }
            Packed { dest, src, .. } => {
                $visit(dest, Update, Size::Oword);
                $visit(src, Read, Size::Oword);
            }
            Shift { size, dest, count, .. } => {
                $visit(dest, Update, *size);
                $visit(count, Read, Size::Byte);
            }
            MulWide { size, src }
            | UmulWide { size, src }
            | Idiv { size, src }
            | Udiv { size, src } => $visit(src, Read, *size),
            Cmp { size, left, right } | Test { size, left, right }
            | TestBit { size, bits: left, position: right } => {
                $visit(left, Read, *size);
                $visit(right, Read, *size);
            }
            X87 { op, memory } => {
                if let Some(memory) = memory {
                    $visit(memory, if op.loads() { Read } else { Write }, op.size());
                }
            }
            Set { dest, .. } => $visit(dest, Write, Size::Byte),
            Push { src } | JumpTable { index: src, .. } | VaStart { list: src } => {
                $visit(src, Read, Size::Qword)
            }
            VaArg { list, result } => {
                let role = result.role_as_result();
                $visit($($borrow)+ result.value, role, result.size);
                $visit(list, Read, Size::Qword);
            }
            Pop { dest } => $visit(dest, Write, Size::Qword),
            Invoke(invocation) | TailInvoke(invocation) => {
                let Invocation { callee, args, result, .. } = $($borrow)+ **invocation;
                if let Some(result) = result {
                    let role = result.role_as_result();
                    $visit($($borrow)+ result.value, role, result.size);
                }
                if let Callee::Indirect { address } = callee {
                    $visit(address, Read, Size::Qword);
                }
                for arg in args {
                    $visit($($borrow)+ arg.value, Read, arg.size);
                }
            }
            Return { result: Some(result) } => $visit($($borrow)+ result.value, Read, result.size),
            Call { callee, .. } | TailJump { callee, .. } => {
                if let Callee::Indirect { address } = callee {
                    $visit(address, Read, Size::Qword);
                }
            }
            SpreadSign { .. } | Jmp { .. } | Jcc { .. } | Trap {} | Ret { .. } => {}
            Return { result: None } | CopyBytes {} | FillBytes {} => {}
            Probe { .. } | ProbeLoop { .. } => {}
        }
    }};
}

impl Role {
    /// Whether the operand changes.
    pub fn writes(self) -> bool {
        matches!(self, Role::Write | Role::Update)
    }

    /// How much of an address's base and index matters, in an operand of this role and size.
    pub fn address_size(self, size: Size) -> Size {
        if self == Role::Locate { size } else { Size::Qword }
    }
}

impl Arg {
    fn role_as_result(&self) -> Role {
        if self.shape.is_some() { Role::Read } else { Role::Write }
    }
}

impl InstKind {
    /// Visits each operand with its role and size, in the order that assembly writes them.
    #[inline]
    pub fn operands<'a>(&'a self, mut visit: impl FnMut(&'a Operand, Role, Size)) {
        each_operand!(self, visit, &)
    }

    /// Visits each operand, for replacing.
    #[inline]
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Operand, Role, Size)) {
        each_operand!(self, visit, &mut)
    }

    /// Visits each place that its operands name.
    #[inline]
    pub fn places(&self, mut visit: impl FnMut(Place)) {
        self.operands(|operand, _, _| operand.visit_places(&mut visit));
    }

    /// Replaces each place that its operands name.
    pub fn map_places(&mut self, mut replace: impl FnMut(Place) -> Place) {
        self.operands_mut(|operand, _, _| operand.map_places(&mut replace));
    }

    /// Visits all that it does to places and flags: first reads, then clobbers, then writes.
    ///
    /// What it does to other memory is told by its [operands](InstKind::operands). The moves of
    /// `rsp` by pushes, pops, calls and returns are left out.
    #[inline]
    pub fn effects(&self, convention: &Convention, mut visit: impl FnMut(Effect)) {
        let (reads, writes) = self.implied_registers(convention);
        let mut written = None;
        let is_zeroing = self.is_zeroing();
        self.operands(|operand, role, size| match operand.place() {
            Some(place) => {
                if role != Role::Write && !is_zeroing {
                    visit(Effect::Read(place, size));
                }
                if role.writes() {
                    written = Some(Effect::Write(place, size));
                }
            }
            None => {
                let size = role.address_size(size);
                operand.visit_places(|place| visit(Effect::Read(place, size)));
            }
        });
        if let Some((regs, size)) = reads {
            regs.iter().for_each(|reg| visit(Effect::Read(reg.into(), size)));
        }
        if matches!(self, InstKind::FillBytes {}) {
            visit(Effect::Read(Rax.into(), Size::Byte));
        }
        if let Some(effect) = self.flag_effect() {
            visit(effect);
        }
        if matches!(self, InstKind::WithCarry { .. }) {
            visit(Effect::ClobberFlags);
        }
        if matches!(self, InstKind::Invoke(_) | InstKind::Call { .. }) {
            let results = writes.map_or(RegSet::EMPTY, |(regs, _)| regs);
            visit(Effect::Clobber(convention.caller_saved() - results));
        }
        if let Some((regs, size)) = writes {
            let whole = |reg: Reg| if reg.class() == Class::Vector { Size::Double } else { size };
            regs.iter().for_each(|reg| visit(Effect::Write(reg.into(), whole(reg))));
        }
        if let Some(effect) = written {
            visit(effect);
        }
    }

    /// The real registers that it reads, and those that it writes or clobbers.
    pub fn real_registers(&self, convention: &Convention) -> (RegSet, RegSet) {
        let (mut reads, mut writes) = (RegSet::EMPTY, RegSet::EMPTY);
        self.effects(convention, |effect| match effect {
            Effect::Read(Place::Reg(reg), _) => reads |= reg,
            Effect::Write(Place::Reg(reg), _) => writes |= reg,
            Effect::Clobber(regs) => writes |= regs,
            _ => {}
        });
        (reads, writes)
    }

    /// Its implicit operands: the registers that it reads, and those that it writes, without naming
    /// them. `idiv` has rax and rdx, for example.
    #[inline]
    fn implied_registers(&self, convention: &Convention) -> (Implied, Implied) {
        let both = RegSet::of(&[Rax, Rdx]);
        let updated = |regs| (Some((regs, Size::Qword)), Some((regs, Size::Qword)));
        match *self {
            InstKind::CopyBytes {} => updated(RegSet::of(&[Rcx, Rsi, Rdi])),
            InstKind::FillBytes {} => updated(RegSet::of(&[Rcx, Rdi])),
            InstKind::MulWide { size, .. } | InstKind::UmulWide { size, .. } => {
                (Some((Rax.into(), size)), Some((both, size)))
            }
            InstKind::Locked { op: LockedOp::CompareExchange, size, .. } => {
                (Some((Rax.into(), size)), Some((Rax.into(), size)))
            }
            InstKind::Probe { .. } => (None, Some((RegSet::of(&[Rax, R10, R11]), Size::Qword))),
            InstKind::ProbeLoop { .. } => (Some((R11.into(), Size::Qword)), None),
            InstKind::SpreadSign { size } => (Some((Rax.into(), size)), Some((Rdx.into(), size))),
            InstKind::Idiv { size, .. } | InstKind::Udiv { size, .. } => {
                (Some((both, size)), Some((both, size)))
            }
            InstKind::Call { reads, .. } => {
                (Some((reads, Size::Byte)), Some((convention.result_registers(), Size::Qword)))
            }
            InstKind::TailJump { reads, .. } | InstKind::Ret { reads } => {
                (Some((reads, Size::Byte)), None)
            }
            _ => (None, None),
        }
    }

    /// Whether it writes or clobbers the flags.
    pub fn changes_flags(&self) -> bool {
        matches!(self.flag_effect(), Some(Effect::WriteFlags | Effect::ClobberFlags))
            || matches!(self, InstKind::WithCarry { .. })
    }

    /// The first of its [effects](InstKind::effects) that concerns the flags. Only `WithCarry` has
    /// a second: it reads them, and then clobbers them.
    #[inline]
    pub fn flag_effect(&self) -> Option<Effect> {
        use InstKind::*;
        match self {
            Set { .. } | Cmov { .. } | Jcc { .. } | WithCarry { .. } => Some(Effect::ReadFlags),
            Unary { op: UnaryOp::Not, .. } | SwapBytes { .. } => None,
            TestBit { .. } => Some(Effect::WriteFlags),
            X87 { op, .. } => (*op == X87Op::Compare).then_some(Effect::WriteFlags),
            Locked { .. } | ScanBits { .. } => Some(Effect::ClobberFlags),
            Binary { op: BinaryOp::Imul, .. } | MulImm { .. } | MulWide { .. } | Idiv { .. } => {
                Some(Effect::ClobberFlags)
            }
            UmulWide { .. } | Udiv { .. } | VaArg { .. } | ProbeLoop { .. } => {
                Some(Effect::ClobberFlags)
            }
            Shift { .. } | Invoke(_) | Call { .. } | Probe { .. } => Some(Effect::ClobberFlags),
            Unary { .. } | Binary { .. } | Cmp { .. } | Test { .. } => Some(Effect::WriteFlags),
            Mov { .. } | Extend { .. } | Lea { .. } | SpreadSign { .. } => None,
            Float { .. } | Packed { .. } | Sqrt { .. } | Convert { .. } | Bitcast { .. } => None,
            CopyBytes {} | FillBytes {} | VaStart { .. } => None,
            Push { .. } | Pop { .. } | Jmp { .. } | JumpTable { .. } | Trap {} => None,
            TailInvoke(_) | Return { .. } | TailJump { .. } | Ret { .. } => None,
        }
    }
}

/// Some registers, and how much of each.
type Implied = Option<(RegSet, Size)>;
