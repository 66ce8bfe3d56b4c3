//! Instructions, and what each reads and writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    BinaryOp, Cond, Effect, Intrinsic, MemoryType, PackedOp, Param, Passing, Shape, Ty, UnaryOp,
    Var,
};
use sic_core::framework::{Pos, Symbol};

/// What an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Operand {
    Var(Var),
    /// A constant of whichever type its place asks for, written as signed.
    Const(i64),
}

impl Operand {
    /// The variable, if it is one.
    #[inline]
    pub fn var(self) -> Option<Var> {
        match self {
            Operand::Var(var) => Some(var),
            Operand::Const(_) => None,
        }
    }

    /// The constant, if it is one.
    #[inline]
    pub fn constant(self) -> Option<i64> {
        match self {
            Operand::Var(_) => None,
            Operand::Const(value) => Some(value),
        }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Operand {
        Operand::Const(value)
    }
}

/// A comparison of two operands of type `ty`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub cond: Cond,
    pub ty: Ty,
    pub left: Operand,
    pub right: Operand,
}

impl Test {
    /// The test `left cond right`. Each side is a variable, a constant or an operand.
    pub fn new(cond: Cond, ty: Ty, left: impl Into<Operand>, right: impl Into<Operand>) -> Test {
        Test { cond, ty, left: left.into(), right: right.into() }
    }

    /// The test that holds when the truth value `value` is true.
    pub fn is_true(value: Operand) -> Test {
        Test { cond: Cond::Ne, ty: Ty::I32, left: value, right: Operand::Const(0) }
    }

    /// The test that holds just when this one does not.
    pub fn negated(self) -> Test {
        Test { cond: self.cond.negated(), ..self }
    }

    /// Whether it holds, if both its operands are constants.
    pub fn outcome(self) -> Option<bool> {
        Some(self.cond.holds(self.ty, self.left.constant()?, self.right.constant()?))
    }
}

/// A computation with no effect, whose result depends on its operands alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Expr {
    Copy {
        operand: Operand,
    },
    Unary {
        op: UnaryOp,
        operand: Operand,
    },
    Binary {
        op: BinaryOp,
        left: Operand,
        right: Operand,
    },
    /// An operator on two vectors.
    Packed {
        op: PackedOp,
        left: Operand,
        right: Operand,
    },
    /// The `I32` 1 if the test holds, else 0.
    Compare {
        test: Test,
    },
    /// `then` if the `I32` `condition` is not 0, else `otherwise`.
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// The address of a function or of data.
    Address {
        symbol: Symbol,
    },
    /// The same for a symbol that another object file or a shared library defines, or may define.
    Outside {
        symbol: Symbol,
    },
    /// The address of one of the function's stack objects.
    Object {
        name: Var,
    },
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Callee {
    Direct { symbol: Symbol },
    Indirect { address: Operand },
    Intrinsic { intrinsic: Intrinsic },
}

impl From<Symbol> for Callee {
    fn from(symbol: Symbol) -> Callee {
        Callee::Direct { symbol }
    }
}

impl From<Operand> for Callee {
    fn from(address: Operand) -> Callee {
        Callee::Indirect { address }
    }
}

/// An argument of a call. It states its type, because a constant has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arg {
    pub ty: Ty,
    pub value: Operand,
}

impl Arg {
    /// An argument of type `I32`.
    pub fn i32(value: impl Into<Operand>) -> Arg {
        Arg { ty: Ty::I32, value: value.into() }
    }

    /// An argument of type `I64`, such as an address.
    pub fn i64(value: impl Into<Operand>) -> Arg {
        Arg { ty: Ty::I64, value: value.into() }
    }
}

/// What a front end promises about the memory that a load or a store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Alias {
    /// It promises nothing, so the access may alias any other.
    Any {},
    /// An alias class, as in type-based alias analysis. A load reads only what was stored with this
    /// class or with `Any`. A store may reuse memory of another class.
    ///
    /// A name such as `int@8` is of a *subclass* of `int`. It counts as that class, except that two
    /// different subclasses do not alias.
    Class { name: Symbol },
    /// The memory is immutable: it is written once, as its object is made, before any load of it.
    /// For a datum, that write is its initial items.
    Fixed {},
    /// The access is itself a side effect, as with C's `volatile`, so it is never removed, merged
    /// or moved.
    Volatile {},
}

impl Alias {
    /// The [class](Alias::Class) of this name.
    pub fn class(name: impl Into<Symbol>) -> Alias {
        Alias::Class { name: name.into() }
    }

    /// The subclass of this class that has this number.
    pub fn subclass(self, number: u64) -> Alias {
        match self {
            Alias::Class { name } => Alias::class(Symbol::new(&format!("{name}@{number}"))),
            _ => self,
        }
    }

    /// The name of its class, without any subclass.
    pub fn class_name(self) -> Option<&'static str> {
        let Alias::Class { name } = self else { return None };
        name.as_str().split('@').next()
    }

    /// Whether an access with this promise and one with `other` never alias.
    pub fn excludes(self, other: Alias) -> bool {
        match (self, other) {
            (Alias::Class { name: ours }, Alias::Class { name: theirs }) => {
                let is_within = |inner: Symbol, outer: Symbol| {
                    let rest = inner.as_str().strip_prefix(outer.as_str());
                    rest.is_some_and(|rest| rest.starts_with('@'))
                };
                ours != theirs && !is_within(ours, theirs) && !is_within(theirs, ours)
            }
            (Alias::Class { .. }, Alias::Fixed {}) | (Alias::Fixed {}, Alias::Class { .. }) => true,
            _ => false,
        }
    }
}

impl Default for Alias {
    fn default() -> Alias {
        Alias::Any {}
    }
}

/// An instruction, and the place in the source that it comes from.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inst {
    pub kind: InstKind,
    #[serde(default)]
    pub pos: Pos,
}

/// What an instruction does.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum InstKind {
    Assign {
        dest: Var,
        ty: Ty,
        value: Expr,
    },
    Load {
        dest: Var,
        cell: MemoryType,
        address: Operand,
        #[serde(default)]
        alias: Alias,
    },
    Store {
        cell: MemoryType,
        address: Operand,
        value: Operand,
        #[serde(default)]
        alias: Alias,
    },
    /// A call. It may leave out `result` even if the callee has one.
    Call {
        result: Option<Param>,
        callee: Callee,
        args: Vec<Arg>,
        /// How aggregates and variadic arguments are passed, or `None` if the call has neither.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        passing: Option<Box<Passing>>,
        /// The most that the callee does. Only `ssa` may promise less than `Any`.
        #[serde(default, skip_serializing_if = "Effect::is_any")]
        effect: Effect,
        /// Whether it is a guaranteed tail call: the callee takes the place of this function on
        /// the stack. The block must then return the call's result at once.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        tail: bool,
    },
    /// Copies memory. The two ranges are the same, or do not overlap.
    CopyBytes {
        dest: Operand,
        src: Operand,
        bytes: u32,
    },
    ZeroBytes {
        dest: Operand,
        bytes: u32,
    },
    /// Makes the 24 bytes at `list`, or on Windows 8, a `va_list` of the arguments after the
    /// function's parameters.
    VaStart {
        list: Operand,
    },
    /// Takes the next argument from a `va_list`.
    VaArg {
        dest: Var,
        ty: Ty,
        list: Operand,
    },
    /// Takes the next argument, an aggregate, and puts it at the address `dest`.
    VaArgBytes {
        dest: Operand,
        shape: Box<Shape>,
        list: Operand,
    },
    /// Ends the program with the runtime error `error` unless the test holds.
    Check {
        test: Test,
        error: Symbol,
    },
    /// Ends the program with "division by zero" or "division overflow" if `Div` has no result.
    CheckDivision {
        ty: Ty,
        dividend: Operand,
        divisor: Operand,
    },
}

/// Calls `$visit` on a reference to each operand of an [`Expr`], shared or mutable as it is.
macro_rules! each_expr_operand {
    ($expr:expr, $visit:ident) => {
        match $expr {
            Expr::Copy { operand } | Expr::Unary { operand, .. } => $visit(operand),
            Expr::Binary { left, right, .. }
            | Expr::Packed { left, right, .. }
            | Expr::Compare { test: Test { left, right, .. } } => {
                $visit(left);
                $visit(right);
            }
            Expr::Select { condition, then, otherwise } => {
                $visit(condition);
                $visit(then);
                $visit(otherwise);
            }
            Expr::Address { .. } | Expr::Outside { .. } | Expr::Object { .. } => {}
        }
    };
}

/// The same for an [`InstKind`].
macro_rules! each_inst_operand {
    ($kind:expr, $visit:ident) => {
        match $kind {
            InstKind::Assign { value, .. } => each_expr_operand!(value, $visit),
            InstKind::Load { address, .. }
            | InstKind::ZeroBytes { dest: address, .. }
            | InstKind::VaStart { list: address }
            | InstKind::VaArg { list: address, .. } => $visit(address),
            InstKind::Store { address: first, value: second, .. }
            | InstKind::CopyBytes { dest: first, src: second, .. }
            | InstKind::VaArgBytes { dest: first, list: second, .. }
            | InstKind::Check { test: Test { left: first, right: second, .. }, .. }
            | InstKind::CheckDivision { dividend: first, divisor: second, .. } => {
                $visit(first);
                $visit(second);
            }
            InstKind::Call { callee, args, .. } => {
                if let Callee::Indirect { address } = callee {
                    $visit(address);
                }
                for Arg { value, .. } in args {
                    $visit(value);
                }
            }
        }
    };
}

impl InstKind {
    /// A call that passes only scalars, and promises nothing.
    pub fn call(result: Option<Param>, callee: Callee, args: Vec<Arg>) -> InstKind {
        InstKind::Call { result, callee, args, passing: None, effect: Effect::Any, tail: false }
    }

    /// The same as a guaranteed tail call. A `Return` of its `result` must follow it.
    pub fn tail_call(result: Option<Param>, callee: Callee, args: Vec<Arg>) -> InstKind {
        InstKind::Call { result, callee, args, passing: None, effect: Effect::Any, tail: true }
    }
}

impl Inst {
    /// The instruction `dest: ty = value`.
    pub fn assign(dest: Var, ty: Ty, value: Expr, pos: Pos) -> Inst {
        Inst { kind: InstKind::Assign { dest, ty, value }, pos }
    }

    /// The variable that it writes, and that variable's type.
    #[inline]
    pub fn result(&self) -> Option<(Var, Ty)> {
        match self.kind {
            InstKind::Assign { dest, ty, .. } | InstKind::VaArg { dest, ty, .. } => {
                Some((dest, ty))
            }
            InstKind::Load { dest, cell, .. } => Some((dest, cell.ty())),
            InstKind::Call { result, .. } => result.map(|result| (result.var, result.ty)),
            _ => None,
        }
    }

    /// The variable that it writes, for renaming.
    #[inline]
    pub fn dest_mut(&mut self) -> Option<&mut Var> {
        match &mut self.kind {
            InstKind::Assign { dest, .. }
            | InstKind::Load { dest, .. }
            | InstKind::VaArg { dest, .. } => Some(dest),
            InstKind::Call { result, .. } => result.as_mut().map(|result| &mut result.var),
            _ => None,
        }
    }

    /// Whether it must run even if nothing reads its result.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match self.kind {
            InstKind::Assign { .. } => false,
            InstKind::Load { alias, .. } => alias == Alias::Volatile {},
            _ => true,
        }
    }

    /// Visits each operand that it reads.
    #[inline]
    pub fn operands(&self, mut visit: impl FnMut(&Operand)) {
        each_inst_operand!(&self.kind, visit)
    }

    /// Visits each operand that it reads, for replacing.
    #[inline]
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        each_inst_operand!(&mut self.kind, visit)
    }
}
