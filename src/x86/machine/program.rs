//! The machine's own form of a program, in which every name is already a number.

use std::fmt;
use std::ops::Range;

use super::{Condition, IntegerOp, SseOp};
use crate::{
    BinaryOp, Class, Convention, FloatOp, Function, Inst, PackedOp, Reg, RegSet, Route, ShiftOp,
    Size, UnaryOp, Var,
};
use sic_core::framework::{Span, Symbol};
use sic_tac::TailCallBuffer;
use sic_tac::runtime::{self, Service};

/// The position of an instruction in [`Program::ops`].
pub type Pc = u32;

/// As in X86lite, code starts at this address, and every instruction counts as 8 bytes.
pub const CODE_START: u64 = 0x40_0000;

/// X86lite has memory from [`CODE_START`] up to this address, whatever its code and data take.
pub const X86LITE_END: u64 = 0x41_0000;

/// The return address of the entry, as in X86lite. No instruction is there.
pub const EXIT_ADDRESS: u64 = 0xf_dead;

/// The data of NASM lies below 2 GiB, as in a static executable, so that its addresses fit
/// in immediates.
pub const DATA_START: u64 = 0x1000_0000;

/// The address of an instruction.
pub fn address_of(pc: Pc) -> u64 {
    CODE_START + 8 * u64::from(pc)
}

/// A program that is ready to run.
pub struct Program<'a> {
    /// The instructions. The last one never falls through.
    pub ops: Vec<Op>,
    /// Where each instruction comes from.
    pub sites: Vec<Site<'a>>,
    pub procedures: Vec<Procedure>,
    pub entry: Pc,
    /// Whether the entry is where a process starts, with `rsp` a multiple of 16, and no function.
    pub starts_process: bool,
    /// Whether it was compiled from C: its entry takes arguments, and it may read what it has not
    /// written, except in slots.
    pub is_c: bool,
    /// Whether its code [relies](crate::Frame::zero_extends) on a write of 4 bytes to clear the rest
    /// of a register.
    pub zero_extends: bool,
    /// Whether a jump to [`EXIT_ADDRESS`] ends the run, as a return to it does.
    pub is_x86lite: bool,
    /// Where the stack lies, if it is what the code and data leave of X86lite's memory. Otherwise it
    /// lies apart, below [`STACK_TOP`](super::STACK_TOP), as it must under strict rules.
    pub small_stack: Option<Range<u64>>,
    /// The targets of each [`Action::JumpTable`].
    pub tables: Vec<Vec<Pc>>,
    /// What each [`Action::VaArg`] takes.
    pub next_arguments: Vec<NextArgument>,
    /// Where the runtime's routine for tail calls makes its call, if the program imports it.
    pub(super) tail_call_site: Option<Pc>,
    pub rules: Rules,
    pub convention: &'static Convention,
}

/// How strict the machine is. Each level adds rules to the one before, except that the last also
/// relaxes those on frames.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Rules {
    /// Only what the processor refuses is a fault. Registers, flags and the stack start at zero.
    Processor,
    /// Calls keep the convention, and nothing undefined is used.
    Convention,
    /// As the x86 languages have it, a narrow write leaves the rest of a register undefined.
    Language,
    /// Frames are not final, so calls may be misaligned, and the stack may outgrow a real one.
    ImpliedFrames,
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub action: Action,
    pub size: Size,
    /// The operands, in Intel's order. A jump's first is the address that it goes to.
    pub first: Location,
    pub second: Location,
}

/// What an instruction does. Most are those of [`InstKind`](crate::InstKind).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Mov,
    Extend {
        signed: bool,
        from: Size,
    },
    Lea,
    Exchange,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Shift(ShiftOp),
    MulImm(i32),
    MulWide {
        signed: bool,
    },
    Divide {
        signed: bool,
    },
    SpreadSign,
    Cmp,
    Test,
    Float(FloatOp),
    Sqrt,
    Convert {
        from: Size,
    },
    CompareFloats,
    /// These three write all 16 bytes of a vector register, whatever their size says.
    Packed(PackedOp),
    MoveVector {
        aligned: bool,
    },
    /// Moves to the low bytes, and clears the rest.
    MoveClearing {
        from: Size,
    },
    /// Its size is that of the source, if that is no vector register. The byte is its constant.
    Sse(SseOp, u8),
    Integer(IntegerOp),
    X87(crate::X87Op),
    CopyBytes,
    FillBytes,
    /// `movs`, or else `stos`, on elements of any size, with or without `rep`.
    Elements {
        copies: bool,
        repeats: bool,
    },
    /// Moves this many bytes of an aggregate, of which a register holds up to 8.
    MoveBytes(u32),
    /// These two have a position in one of the program's lists.
    VaArg(u32),
    JumpTable(u32),
    Set(Condition),
    Cmov(Condition),
    Push,
    Pop,
    Leave,
    /// Touches each page of the bytes below `rsp` that `rax` counts.
    Probe,
    Nop,
    Jump,
    JumpIf(Condition),
    /// These three have the registers that carry arguments or a result.
    Call(RegSet),
    TailJump(RegSet),
    Ret(RegSet),
    Trap,
    Syscall,
    /// The whole of a function that is defined outside the program, with its return.
    Runtime,
    /// What lies after the last instruction of a section of code.
    End,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Register(Register),
    /// The second byte of a register, such as `ah`.
    HighByte(Register),
    /// A virtual register, by its position among those of its function. A vector takes two.
    Virtual(u32),
    Constant(i64),
    Memory(Pointer),
}

/// A real register, or one of three that only the machine has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Register(u8);

/// The address `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub base: Register,
    pub index: Register,
    pub scale: u8,
    /// Whether it is known to be a slot, which no object of the program overlaps.
    pub is_slot: bool,
    pub offset: i64,
}

/// Where an instruction comes from.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub text: Text<'a>,
    pub span: Span,
    /// Its position in [`Program::procedures`].
    pub procedure: u32,
}

/// An instruction as its author knows it. It is formatted only for a message.
#[derive(Clone, Copy)]
pub enum Text<'a> {
    Inst(&'a Inst),
    Written(&'a str),
}

/// A function of the program or of the runtime.
pub struct Procedure {
    /// Its name in the source.
    pub name: Symbol,
    pub entry: Pc,
    /// How many virtual registers it has.
    pub virtuals: usize,
    /// The variable that each of those stands for. The machine adds a few of its own, which have none.
    pub variables: Vec<Option<Var>>,
    /// Assembly text does not tell it.
    pub signature: Option<Signature>,
    pub service: Option<&'static Service>,
}

/// What a function takes and gives.
pub struct Signature {
    /// The size and route of each parameter that is not an aggregate.
    pub params: Vec<Option<(Size, Route)>>,
    /// The bytes of its arguments on the stack, unless it is variadic.
    pub stack_bytes: Option<u32>,
    /// The size of a result that is not an aggregate.
    pub result: Option<Size>,
}

/// A variadic argument: its route if it came first, its size, and its alignment.
pub struct NextArgument {
    pub route: Route,
    pub bytes: u32,
    pub align: u32,
    /// Whether what was passed is the address of a copy.
    pub is_copy: bool,
}

impl From<&Function> for Signature {
    fn from(function: &Function) -> Signature {
        let mut placer = function.convention().placer(function.result_shape.as_ref());
        let params = function.params.iter().map(|param| {
            let route = placer.place(param.size, param.shape.as_ref());
            param.shape.is_none().then_some((param.size, route))
        });
        Signature {
            params: params.collect(),
            stack_bytes: (!function.variadic).then_some(placer.stack_bytes),
            result: function.result.filter(|_| function.result_shape.is_none()),
        }
    }
}

impl<'a> Program<'a> {
    /// A program with no instructions yet.
    pub fn new(rules: Rules, convention: &'static Convention) -> Program<'a> {
        Program {
            ops: Vec::new(),
            sites: Vec::new(),
            procedures: Vec::new(),
            entry: 0,
            starts_process: false,
            is_c: false,
            zero_extends: false,
            is_x86lite: false,
            small_stack: None,
            tables: Vec::new(),
            next_arguments: Vec::new(),
            tail_call_site: None,
            rules,
            convention,
        }
    }

    /// Whether any instruction names a vector register.
    pub(super) fn has_floats(&self) -> bool {
        let is_vector = |location| match location {
            Location::Register(it) => {
                Reg::ALL.get(it.index()).map(|it| it.class()) == Some(Class::Vector)
            }
            _ => false,
        };
        self.ops.iter().any(|op| is_vector(op.first) || is_vector(op.second))
    }

    /// The position that the next instruction will have.
    pub fn end(&self) -> Pc {
        self.ops.len() as Pc
    }

    /// Starts a function. The instructions that follow belong to it.
    pub fn open(&mut self, name: Symbol, signature: Option<Signature>) {
        let entry = self.end();
        let (virtuals, variables) = Default::default();
        self.procedures.push(Procedure {
            name,
            entry,
            virtuals,
            variables,
            signature,
            service: None,
        });
    }

    /// Adds an instruction to the function that was opened last.
    pub fn push(&mut self, op: Op, text: Text<'a>, span: Span) {
        self.ops.push(op);
        self.sites.push(Site { text, span, procedure: self.procedures.len() as u32 - 1 });
    }

    /// Adds the functions that are defined elsewhere, as one instruction each, in this order.
    pub fn import_all(&mut self, symbols: impl Iterator<Item = Symbol> + Clone) {
        symbols.clone().for_each(|symbol| self.import(symbol));
        if symbols.into_iter().any(|symbol| symbol.as_str() == TailCallBuffer::ROUTINE) {
            self.add_tail_call_site();
        }
    }

    /// Adds a function that is defined elsewhere. It runs if the runtime or the C library has it.
    pub fn import(&mut self, symbol: Symbol) {
        let service = runtime::service(symbol.as_str());
        let signature = service.map(|service| {
            let mut placer = self.convention.placer(None);
            let params = service.params.iter().map(|&ty| Size::from(ty));
            Signature {
                params: params.map(|size| Some((size, placer.place(size, None)))).collect(),
                stack_bytes: Some(placer.stack_bytes),
                result: service.result.map(Size::from),
            }
        });
        self.open(symbol, signature);
        self.procedures.last_mut().expect("it was just opened").service = service;
        self.push(Op::bare(Action::Runtime), Text::Written(symbol.as_str()), Span::default());
    }

    /// The function that holds an instruction.
    pub fn procedure_at(&self, pc: Pc) -> &Procedure {
        &self.procedures[self.sites[pc as usize].procedure as usize]
    }

    /// The instruction at an address.
    #[inline]
    pub fn instruction_at(&self, address: u64) -> Option<Pc> {
        let offset = address.wrapping_sub(CODE_START);
        (offset.is_multiple_of(8) && offset / 8 < self.ops.len() as u64)
            .then_some((offset / 8) as Pc)
    }
}

impl Rules {
    /// Whether the convention and undefined values are checked.
    pub fn are_strict(self) -> bool {
        self != Rules::Processor
    }

    /// Whether frames are checked as they will be on a real stack.
    pub fn have_real_frames(self) -> bool {
        matches!(self, Rules::Convention | Rules::Language)
    }
}

impl Op {
    /// An instruction with two operands.
    pub fn new(action: Action, size: Size, first: Location, second: Location) -> Op {
        Op { action, size, first, second }
    }

    /// An instruction with one operand.
    pub fn on(action: Action, size: Size, first: Location) -> Op {
        Op::new(action, size, first, Location::Constant(0))
    }

    /// An instruction with no operand.
    pub fn bare(action: Action) -> Op {
        Op::on(action, Size::Qword, Location::Constant(0))
    }

    /// Whether it writes its first operand, if that is no constant.
    pub fn writes_first(&self) -> bool {
        use Action::*;
        let compares = matches!(self.action, Cmp | Test | CompareFloats)
            || self.action == Integer(IntegerOp::TestBit(None));
        let jumps = matches!(self.action, Jump | JumpIf(_) | JumpTable(_) | Call(_) | TailJump(_));
        !compares && !jumps && !matches!(self.action, MulWide { .. } | Divide { .. } | Push)
    }

    /// Its first operand, if that is a register that it writes.
    pub fn destination(&self) -> Option<Reg> {
        let Location::Register(register) = self.first else { return None };
        Reg::ALL.get(register.index()).copied().filter(|_| self.writes_first())
    }
}

impl Register {
    /// How many there are, rounded up so that an index needs no check.
    pub(super) const COUNT: usize = 64;
    /// Always zero, for an address with no base or no index.
    pub const ZERO: Register = Register(32);
    /// Where a base and an index go that are not in real registers.
    pub(super) const TEMPORARIES: [Register; 2] = [Register(33), Register(34)];

    /// The upper 8 bytes of a vector register.
    pub(super) fn upper(self) -> Register {
        Register(self.0 + 32)
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.0) % Register::COUNT
    }
}

impl From<Reg> for Register {
    fn from(reg: Reg) -> Register {
        Register(reg as u8)
    }
}

impl From<Reg> for Location {
    fn from(reg: Reg) -> Location {
        Location::Register(reg.into())
    }
}

impl Pointer {
    /// The address `base + offset`.
    pub fn at(base: impl Into<Register>, offset: i64) -> Pointer {
        Pointer { base: base.into(), index: Register::ZERO, scale: 1, is_slot: false, offset }
    }

    /// The same, for a slot.
    pub fn slot(base: Reg, offset: i64) -> Pointer {
        Pointer { is_slot: true, ..Pointer::at(base, offset) }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Text::Inst(inst) => inst.fmt(f),
            Text::Written(text) => {
                f.write_str(&text.split_whitespace().collect::<Vec<_>>().join(" "))
            }
        }
    }
}
