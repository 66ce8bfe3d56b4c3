//! The operations that a tree is translated to.

use super::Value;
use super::arithmetic::Integer;
use crate::any::Stmt;
use crate::{BinaryOp, Bytes, Local, Type, UnaryOp};
use sic_core::framework::{Pos, Span, Symbol};
use sic_tac::runtime::Service;

/// A whole program, ready to run.
#[derive(Default)]
pub struct Code<'a> {
    /// The operations of the program's start, and then those of every constant and routine.
    pub ops: Vec<Op>,
    pub routines: Vec<Routine>,
    /// The position of each constant's first operation.
    pub constants: Vec<usize>,
    pub globals: usize,
    pub statics: Vec<Static>,
    /// Each statement and its function, by the position of its first operation.
    pub origins: Vec<(usize, &'a Stmt, Symbol)>,
}

/// A function, or the code of a closure. Its first slots are its parameters, then its captures.
pub struct Routine {
    pub name: Symbol,
    pub params: Vec<Type>,
    pub result: Type,
    pub captures: usize,
    /// The position of its first operation.
    pub start: usize,
}

/// An object that is there before the program starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Static {
    Str(Bytes),
    /// A closure with no captures, of the routine at this position.
    Closure(usize),
}

/// One step. It takes its operands from the top of a stack, and leaves its result there.
///
/// Variables are on the same stack: a `let` leaves its value where it is until its block ends. A
/// slot is a position on the stack, counted from the first argument of the call.
#[derive(Clone, Copy)]
pub enum Op {
    Push(Value),
    /// Pushes a reference to the static object at this position.
    Static(usize),
    /// Pushes the constant at this position. The first time, it runs that constant's operations.
    Constant(usize),
    /// Ends the operations of the constant at this position.
    Define(usize),
    /// Pushes a copy of this many values from the top.
    Copy(usize),
    /// Drops this many values.
    Drop(usize),
    /// Pops the operands of an lvalue, and pushes what it holds.
    Load(Lvalue),
    /// Pops a value and then the operands of an lvalue, and writes there.
    Store(Lvalue),

    Unary(UnaryOp, Integer),
    Binary(BinaryOp, Integer, Pos),
    Cast(Integer),

    Jump(usize),
    /// Pops a condition, and jumps if it is false.
    JumpUnless(usize),
    /// With a counter and its bound on top, pushes the counter and advances it, or else jumps.
    Count(usize),
    /// Calls the routine at this position.
    Call(usize),
    /// Calls the closure under the arguments, which must have this type.
    Apply(Type, Check),
    /// Calls the address under the arguments, which must be that of a routine of this type.
    CallAddress(Type),
    Runtime(&'static Service),
    /// Lets raw stores write to the array on top of the stack, which has such elements, or is null.
    Adopt(Type),
    /// Pops a `bool` and prints it, and then this.
    PrintBool(&'static str),
    /// Calls a C function.
    Foreign(Symbol),
    /// Leaves a routine that has a result of this type.
    Return(Type),
    /// The closing brace of a routine that should have returned a result by now.
    FallOff(Symbol, Span),
    Exit,

    /// Pushes a new object of this many words, all zero.
    Allocate(usize),
    /// Pops a value, and pushes a new object of one word that holds it.
    Enclose,
    /// Pops a length, and pushes a new array of zeros.
    AllocateArray(Format, Check),
    /// Pops a `str`, and writes it all over the array that is then on top.
    Fill,
    /// Pops a size, and pushes new bytes.
    Reserve {
        scanned: bool,
    },
    /// Pops an array or a `str`, and pushes its length.
    Length(Check),
    /// Checks the reference on top, and leaves it there.
    CheckNull(Check),
    /// Pops a length and an index.
    CheckIndex(Pos),
    /// Pops a length.
    CheckLength(Pos),

    /// Tells the trace that the statement at this position of the origins begins. Like the next
    /// operation, it is there only in a run that is traced.
    TraceStatement(usize),
    /// Tells the trace that a variable gets the value in this slot, or else the one on top.
    TraceValue(Local, Type, Option<u32>),
}

/// Something that can be read and written.
#[derive(Clone, Copy)]
pub enum Lvalue {
    Slot(usize),
    Global(usize),
    /// A word of a struct, a box or a closure, which is its operand.
    Word(usize, Format, Check),
    /// Its operands are an array and an index.
    Element(Format, Check),
    /// Its operands are a base and an index.
    Bytes(Access),
}

impl Lvalue {
    pub fn operands(self) -> usize {
        match self {
            Lvalue::Slot(_) | Lvalue::Global(_) => 0,
            Lvalue::Word(..) => 1,
            Lvalue::Element(..) | Lvalue::Bytes(_) => 2,
        }
    }
}

/// What a `Memory` node says beside its operands.
#[derive(Clone, Copy)]
pub struct Access {
    pub offset: u32,
    pub format: Format,
    pub class: Option<Symbol>,
}

/// What it means when an operand is null, out of bounds or negative.
#[derive(Clone, Copy)]
pub enum Check {
    /// A runtime error, at this source location.
    At(Pos),
    /// Nothing: the program should have ruled it out.
    Raw,
}

/// How a value lies in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Number(Integer),
    Reference,
    /// A reference that cannot be null, and so has no meaning until it is written.
    NeverNull,
}

impl Format {
    pub fn of(ty: Type) -> Format {
        match ty {
            Type::Str | Type::Box { .. } => Format::NeverNull,
            Type::Array { .. } | Type::Struct { .. } | Type::Function { .. } => Format::Reference,
            _ => Format::Number(Integer::of(ty)),
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Format::Number(integer) => integer.bits() as usize / 8,
            Format::Reference | Format::NeverNull => 8,
        }
    }
}

/// Routines have addresses from here, where no object has one.
const FIRST_ADDRESS: Value = 0x5500_0000_0000;

/// The address of the routine at this position.
pub fn address_of(routine: usize) -> Value {
    FIRST_ADDRESS + routine as Value
}

impl Code<'_> {
    pub fn routine_at(&self, address: Value) -> Option<&Routine> {
        self.routines.get(address.wrapping_sub(FIRST_ADDRESS) as usize)
    }
}
