//! The instructions.

use std::slice;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Address, Cond, Label, LaneOp, Operand, PAGE_BYTES, PackedOp, Reg, RegSet, SCRATCH, Shape, Size,
    X87Op,
};
use sic_core::framework::{Pos, Symbol};

/// An instruction, and the place in the source that it comes from.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inst {
    pub kind: InstKind,
    #[serde(default)]
    pub pos: Pos,
}

/// What an instruction does. `size` is what it works on: an integer, unless a form says otherwise.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum InstKind {
    /// `dest = src`, of any size.
    Mov { size: Size, dest: Operand, src: Operand },
    /// `movsx` or `movzx`: widens `from` bytes of `src` to `size`.
    Extend { signed: bool, from: Size, size: Size, dest: Operand, src: Operand },
    /// `dest` = the address of `src`, a `Mem`, which is not read. Size 4 or 8.
    Lea { size: Size, dest: Operand, src: Operand },
    /// `dest = op dest`.
    Unary { op: UnaryOp, size: Size, dest: Operand },
    /// `dest = dest op src`.
    Binary { op: BinaryOp, size: Size, dest: Operand, src: Operand },
    /// Shifts `dest` by `count`: an `Imm` below the width, or rcx.
    Shift { op: ShiftOp, size: Size, dest: Operand, count: Operand },
    /// `adc`, or else `sbb`: adds `src` and the carry flag to `dest`, or subtracts them. It leaves
    /// the flags undefined. Size 4 or 8.
    WithCarry { adds: bool, size: Size, dest: Operand, src: Operand },
    /// `bsr`, or else `tzcnt`: `dest` = the position of the highest or the lowest bit that is set
    /// in `src`, which is not 0. A processor that lacks `tzcnt` runs it as `bsf`, with the same
    /// result. Size 4 or 8.
    ScanBits { highest: bool, size: Size, dest: Operand, src: Operand },
    /// `bswap`: reverses the order of the bytes of `dest`. It keeps the flags. Size 4 or 8.
    SwapBytes { size: Size, dest: Operand },
    /// `bt`: sets the flags so that `Below` holds if `bits` has a 1 at `position`, which is taken
    /// modulo the width. Only `Below` and `AboveEq` may follow. Size 4 or 8.
    TestBit { size: Size, bits: Operand, position: Operand },
    /// `imul` with three operands: `dest = src * factor`. Size 4 or 8.
    MulImm { size: Size, dest: Operand, src: Operand, factor: i32 },
    /// `imul` with one operand: `rdx:rax = rax * src`, signed. Size 4 or 8.
    MulWide { size: Size, src: Operand },
    /// `mul`: the same, unsigned.
    UmulWide { size: Size, src: Operand },
    /// `cdq` or `cqo`: fills rdx with the sign of rax. Size 4 or 8.
    SpreadSign { size: Size },
    /// Divides `rdx:rax` by `src`, signed: the quotient to rax, the remainder to rdx. Size 4 or 8.
    Idiv { size: Size, src: Operand },
    /// `div`: the same, unsigned.
    Udiv { size: Size, src: Operand },
    /// `dest = dest op src`, on floats.
    Float { op: FloatOp, size: Size, dest: Operand, src: Operand },
    /// `dest = dest op src`, on vectors. It keeps the flags.
    Packed { op: PackedOp, dest: Operand, src: Operand },
    /// `dest` = the square root of `src`, a float.
    Sqrt { size: Size, dest: Operand, src: Operand },
    /// Converts a number between a float and the other float, or a signed integer of size 4 or 8.
    Convert { from: Size, size: Size, dest: Operand, src: Operand },
    /// `movd` or `movq`: moves the bits between a float and the integer of its width, or between
    /// a qword and the low half of a vector, whose high half it clears.
    Bitcast { from: Size, size: Size, dest: Operand, src: Operand },
    /// An instruction on the stack of the x87. A load or a store has a `memory`, which is a `Mem`.
    X87 { op: X87Op, memory: Option<Operand> },
    /// `rep movsb`: copies rcx bytes from the address in rsi to that in rdi, and changes all three.
    CopyBytes {},
    /// `rep stosb`: writes al to rcx bytes from the address in rdi, and changes rcx and rdi.
    FillBytes {},
    /// Changes `dest`, a `Mem`, in a step that no other processor can come into.
    Locked { op: LockedOp, size: Size, dest: Operand, src: Operand },
    /// Sets the flags so that a condition compares `left` with `right`. Floats compare as unsigned
    /// integers do, but if either is NaN then `Eq`, `Below` and `Parity` all hold.
    Cmp { size: Size, left: Operand, right: Operand },
    /// Sets the flags so that a condition compares `left & right` with 0.
    Test { size: Size, left: Operand, right: Operand },
    /// Sets one byte of `dest` to 1 if the condition holds, else to 0.
    Set { cond: Cond, dest: Operand },
    /// `dest = src` if the condition holds. Size 4 or 8.
    Cmov { cond: Cond, size: Size, dest: Operand, src: Operand },
    /// Pushes 8 bytes. From `x86-framed` on.
    Push { src: Operand },
    /// Pops 8 bytes. From `x86-framed` on.
    Pop { dest: Operand },
    /// Touches each page of the `bytes` below `rsp`, from the top, by a call to [`PROBE`](super::PROBE).
    /// It destroys rax, r10 and r11. From `x86-framed` on, in a function for Windows.
    Probe { bytes: u32 },
    /// A loop that lowers `rsp` a page at a time, and touches each, until `rsp` equals r11. It
    /// follows `lea r11, [rsp - bytes]`, where `bytes` is a multiple of a page. From `x86-framed`
    /// on, in a function that is not for Windows.
    ProbeLoop { bytes: u32 },
    /// Goes to a block.
    Jmp {
        target: Label,
        #[serde(default)]
        reach: Option<Reach>,
    },
    /// Goes to a block if the condition holds.
    Jcc {
        cond: Cond,
        target: Label,
        #[serde(default)]
        reach: Option<Reach>,
    },
    /// Goes to the block at position `index` of `targets`, by way of r11. `index` is a real
    /// register, all 8 bytes of it.
    JumpTable { index: Operand, targets: Vec<Label> },
    /// `ud2`, which marks code that is unreachable.
    Trap {},
    /// A call that does not say where its arguments are passed. Only in `x86-selected`.
    Invoke(Box<Invocation>),
    /// A tail call: the same, but the callee returns to this function's caller. It has no `result`.
    TailInvoke(Box<Invocation>),
    /// A return that does not say where its result is passed. Only in `x86-selected`.
    Return { result: Option<Arg> },
    /// Makes the list at the address `list` start at the first variadic argument. Only in
    /// `x86-selected`.
    VaStart { list: Operand },
    /// Takes the next argument from the list at the address `list`. Only in `x86-selected`.
    VaArg { list: Operand, result: Box<Arg> },
    /// Calls a function, whose arguments are in `reads` and in `Outgoing` slots.
    Call { callee: Callee, reads: RegSet },
    /// Jumps to a function, whose arguments are in `reads` and in `Incoming` slots.
    TailJump { callee: Callee, reads: RegSet },
    /// Returns. `reads` holds the result, if there is one.
    Ret { reads: RegSet },
}

/// An operation on one operand. `Not` keeps the flags; `Inc` and `Dec` set all but the carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum UnaryOp {
    Neg,
    Not,
    Inc,
    Dec,
}

/// An operation on two operands. `Imul` has size 4 or 8, and leaves the flags undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum BinaryOp {
    Add,
    Sub,
    Imul,
    And,
    Or,
    Xor,
}

/// An operation on two floats, which keeps the flags. `Min` is `dest < src ? dest : src`, and `Max`
/// has `>`. `And` and `Xor` work on the bits: they take an `Imm`, or the real register `dest` again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    And,
    Xor,
}

/// The byte before an instruction that makes it atomic, which assembly writes as `lock`.
pub const LOCK_PREFIX: u8 = 0xf0;

/// An atomic operation on memory. All leave the flags undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum LockedOp {
    /// `xchg`: `dest` and `src` change places.
    Exchange,
    /// `lock xadd`: adds `src` to `dest`, and leaves in `src` what `dest` held.
    ExchangeAdd,
    /// `lock cmpxchg`: stores `src` if `dest` equals rax, and leaves in rax what `dest` held.
    CompareExchange,
}

/// A shift. `Sar` keeps the sign, and `Rol` puts the bits that leave on the left back in on the right.
/// All leave the flags undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ShiftOp {
    Shl,
    Shr,
    Sar,
    Rol,
}

/// How far a jump can go: `Short` by a distance of one byte, `Near` by one of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Reach {
    Short,
    Near,
}

/// What a call calls.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Callee {
    Direct { symbol: Symbol },
    Indirect { address: Operand },
}

/// A call with its arguments and result.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invocation {
    pub callee: Callee,
    pub args: Vec<Arg>,
    /// The virtual register that takes the result, if it is wanted.
    pub result: Option<Arg>,
    /// Whether the callee may take more arguments than it declares.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub variadic: bool,
}

/// An argument or result, with its size: 4 or 8, or a float's.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arg {
    pub size: Size,
    pub value: Operand,
    /// If there is a shape, an aggregate is passed, and `value` is its address. So for the result
    /// of a call, `value` is then read, and not written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
}

impl Arg {
    /// An argument that is not an aggregate.
    pub fn new(size: Size, value: impl Into<Operand>) -> Arg {
        Arg { size, value: value.into(), shape: None }
    }
}

impl InstKind {
    /// The instruction `mov dest, src`.
    pub fn mov(size: Size, dest: impl Into<Operand>, src: impl Into<Operand>) -> InstKind {
        InstKind::Mov { size, dest: dest.into(), src: src.into() }
    }

    /// The instruction `op dest, src`.
    pub fn binary(
        op: BinaryOp,
        size: Size,
        dest: impl Into<Operand>,
        src: impl Into<Operand>,
    ) -> InstKind {
        InstKind::Binary { op, size, dest: dest.into(), src: src.into() }
    }

    /// The instruction `lea dest, [address]`, of 8 bytes.
    pub fn lea(dest: impl Into<Operand>, address: Address) -> InstKind {
        InstKind::Lea { size: Size::Qword, dest: dest.into(), src: address.into() }
    }

    /// The instruction `jmp target`.
    pub fn jump(target: Label) -> InstKind {
        InstKind::Jmp { target, reach: None }
    }

    /// The instruction that goes to `target` if `cond` holds.
    pub fn jump_if(cond: Cond, target: Label) -> InstKind {
        InstKind::Jcc { cond, target, reach: None }
    }

    /// The instructions that lower `rsp` by a page, and touch that page.
    pub fn probe_page() -> [InstKind; 2] {
        [
            InstKind::binary(BinaryOp::Sub, Size::Qword, Reg::Rsp, Operand::Imm(PAGE_BYTES.into())),
            InstKind::mov(Size::Qword, Address::at(Reg::Rsp, 0), Operand::Imm(0)),
        ]
    }

    /// The instruction that comes before a `ProbeLoop` over this many bytes.
    pub fn probe_loop_start(bytes: u32) -> InstKind {
        InstKind::lea(SCRATCH, Address::at(Reg::Rsp, (bytes as i32).wrapping_neg()))
    }

    /// What a `ProbeLoop` repeats until the comparison finds its operands equal.
    pub fn probe_loop_body() -> [InstKind; 3] {
        let [lower, touch] = InstKind::probe_page();
        let (left, right) = (Reg::Rsp.into(), SCRATCH.into());
        [lower, touch, InstKind::Cmp { size: Size::Qword, left, right }]
    }

    /// This instruction, compiled from `pos`.
    #[inline]
    pub fn at(self, pos: Pos) -> Inst {
        Inst { kind: self, pos }
    }

    /// The block that it may jump to, if it is a `Jmp` or `Jcc`.
    #[inline]
    pub fn target(&self) -> Option<Label> {
        match *self {
            InstKind::Jmp { target, .. } | InstKind::Jcc { target, .. } => Some(target),
            _ => None,
        }
    }

    /// Every block that it may jump to.
    #[inline]
    pub fn targets(&self) -> &[Label] {
        match self {
            InstKind::Jmp { target, .. } | InstKind::Jcc { target, .. } => slice::from_ref(target),
            InstKind::JumpTable { targets, .. } => targets,
            _ => &[],
        }
    }

    /// The same, for changing.
    pub fn targets_mut(&mut self) -> &mut [Label] {
        match self {
            InstKind::Jmp { target, .. } | InstKind::Jcc { target, .. } => slice::from_mut(target),
            InstKind::JumpTable { targets, .. } => targets,
            _ => &mut [],
        }
    }

    /// The block that it may jump to and the jump's reach, for changing.
    #[inline]
    pub fn jump_mut(&mut self) -> Option<(&mut Label, &mut Option<Reach>)> {
        match self {
            InstKind::Jmp { target, reach } | InstKind::Jcc { target, reach, .. } => {
                Some((target, reach))
            }
            _ => None,
        }
    }

    /// Whether control never goes on to the next instruction.
    pub fn ends_block(&self) -> bool {
        use InstKind::*;
        self.leaves() || matches!(self, Jmp { .. } | JumpTable { .. } | Trap {})
    }

    /// Whether it leaves the function: it is a return, or a tail call.
    pub fn leaves(&self) -> bool {
        use InstKind::*;
        matches!(self, TailInvoke(_) | Return { .. } | TailJump { .. } | Ret { .. })
    }

    /// Whether it is `xor x, x`, which gives 0 whatever `x` held.
    #[inline]
    pub fn is_zeroing(&self) -> bool {
        match self {
            InstKind::Binary { op: BinaryOp::Xor, dest, src, .. }
            | InstKind::Float { op: FloatOp::Xor, dest, src, .. } => dest == src,
            InstKind::Packed { op, dest: dest @ Operand::Reg(_), src } => {
                op.op == LaneOp::Xor && dest == src
            }
            _ => false,
        }
    }

    /// The size of the result, if it doubles the width of al, ax or eax in place and keeps the
    /// sign. Those three have short forms: `cbw`, `cwde` and `cdqe`.
    pub fn widens_rax_to(&self) -> Option<Size> {
        const RAX: Operand = Operand::Reg(Reg::Rax);
        let InstKind::Extend { signed: true, from, size, dest, src } = self else { return None };
        (*dest == RAX && *src == RAX && size.bytes() == 2 * from.bytes()).then_some(*size)
    }

    /// Whether it moves a place to itself.
    #[inline]
    pub fn is_self_move(&self) -> bool {
        matches!(self, InstKind::Mov { dest, src, .. } if dest == src)
    }
}
