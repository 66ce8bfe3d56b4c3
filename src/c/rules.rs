//! The rules of C's types: which go together, and what each operator converts its operands to.
//!
//! `check-types` applies them, `make-conversions-explicit` acts on them, and the verifier checks
//! the work of both.

use super::{Arity, BinaryOp, Floating, Integer, Kind, Signature, Tag, Type, UnaryOp};

impl Type {
    pub fn as_integer(self) -> Option<Integer> {
        if let Kind::Integer(which) = self.kind() { Some(which) } else { None }
    }

    pub fn as_floating(self) -> Option<Floating> {
        if let Kind::Floating(which) = self.kind() { Some(which) } else { None }
    }

    pub fn as_record(self) -> Option<Tag> {
        if let Kind::Record(tag) = self.kind() { Some(tag) } else { None }
    }

    pub fn as_function(self) -> Option<&'static Signature> {
        if let Kind::Function(signature) = self.kind() { Some(signature) } else { None }
    }

    /// What it points to, if it is a pointer.
    pub fn target(self) -> Option<Type> {
        if let Kind::Pointer(target) = self.kind() { Some(target) } else { None }
    }

    /// Its element, if it is an array.
    pub fn element(self) -> Option<Type> {
        if let Kind::Array(element, _) = self.kind() { Some(element) } else { None }
    }

    /// What is left when all arrays are taken off it.
    pub fn innermost_element(self) -> Type {
        self.element().map_or(self, Type::innermost_element)
    }

    /// Whether it is `char` with neither `signed` nor `unsigned`, whichever that stands for.
    pub fn is_plain_char(self) -> bool {
        matches!(self.as_integer(), Some(Integer::Char | Integer::PlainUChar))
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind(), Kind::Void)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Integer(_))
    }

    /// Whether it is `__int128`, signed or not.
    pub fn is_int128(self) -> bool {
        matches!(self.kind(), Kind::Integer(Integer::Int128 | Integer::UInt128))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), Kind::Pointer(_))
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self.kind(), Kind::Integer(_) | Kind::Floating(_))
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    /// The type without qualifiers, and an enum's as its integer.
    pub fn bare(self) -> Type {
        self.as_integer().map_or_else(|| self.unqualified(), Type::integer)
    }

    /// The type of an operand of this type: arrays and functions decay to pointers.
    pub fn value(self) -> Type {
        match self.kind() {
            Kind::Array(element, _) => element.pointer(),
            Kind::Function(_) => self.pointer(),
            _ => self.bare(),
        }
    }

    /// Its [value](Type::value) after the integer promotions.
    pub fn promoted(self) -> Type {
        self.as_integer().map_or_else(|| self.value(), |which| Type::integer(which.promoted()))
    }

    /// The type of an argument that no parameter is declared for.
    pub fn promoted_argument(self) -> Type {
        if self.bare() == Type::FLOAT { Type::DOUBLE } else { self.promoted() }
    }

    /// The function that a callee of this type calls.
    pub fn callee(self) -> Option<&'static Signature> {
        self.as_function().or_else(|| self.target()?.as_function())
    }
}

impl Signature {
    /// The type that the argument at `index` is converted to.
    pub fn argument(&self, index: usize, given: Type) -> Type {
        self.params.get(index).map_or_else(|| given.promoted_argument(), |param| param.bare())
    }

    /// Whether a call may have this many arguments.
    pub fn accepts(&self, count: usize) -> bool {
        count == self.params.len() || (count > self.params.len() && self.arity != Arity::Fixed)
    }
}

/// The type that says all that either does, if the two are compatible.
pub fn composite(a: Type, b: Type) -> Option<Type> {
    if a == b {
        return Some(a);
    }
    let merged = match (a.kind(), b.kind()) {
        _ if !a.qualifiers().agree(b.qualifiers()) => return None,
        _ if a.unqualified() == b.unqualified() => a,
        // An enum is compatible with its integer, but not with another enum.
        (Kind::Integer(x), Kind::Integer(y))
            if x == y && a.enum_tag().and(b.enum_tag()).is_none() =>
        {
            a
        }
        (Kind::Pointer(x), Kind::Pointer(y)) => composite(x, y)?.pointer(),
        (Kind::Array(x, m), Kind::Array(y, n)) if m.zip(n).is_none_or(|(m, n)| m == n) => {
            match a.variable_length().or(b.variable_length()).filter(|_| m.or(n).is_none()) {
                Some(length) => composite(x, y)?.variable_array(length),
                None => composite(x, y)?.array(m.or(n)),
            }
        }
        (Kind::Function(x), Kind::Function(y)) => Type::function(composite_signature(x, y)?),
        _ => return None,
    };
    Some(merged.qualified(a.qualifiers().union(b.qualifiers())))
}

fn composite_signature(a: &Signature, b: &Signature) -> Option<Signature> {
    let result = composite(a.result, b.result)?;
    let (a, b) = if a.arity == Arity::Unknown { (b, a) } else { (a, b) };
    let params = if b.arity == Arity::Unknown {
        // A call without the prototype must pass just what one with it would.
        let survives = |param: &Type| param.bare() == param.promoted_argument();
        (a.arity != Arity::Variadic && a.params.iter().all(survives)).then(|| a.params.clone())?
    } else if a.arity == b.arity && a.params.len() == b.params.len() {
        a.params.iter().zip(&b.params).map(|(&x, &y)| composite(x, y)).collect::<Option<_>>()?
    } else {
        return None;
    };
    Some(Signature { result, params, arity: a.arity })
}

pub fn are_compatible(a: Type, b: Type) -> bool {
    composite(a, b).is_some()
}

/// Whether a cast can take a value of one type to the other.
pub fn can_convert(from: Type, to: Type) -> bool {
    match (from.value().kind(), to.kind()) {
        (_, Kind::Void) => true,
        (Kind::Pointer(_), Kind::Floating(_)) | (Kind::Floating(_), Kind::Pointer(_)) => false,
        _ => from.value().is_scalar() && to.is_scalar(),
    }
}

/// The type that the usual arithmetic conversions bring both to.
pub fn common(a: Type, b: Type) -> Option<Type> {
    match (a.kind(), b.kind()) {
        (Kind::Integer(a), Kind::Integer(b)) => Some(Type::integer(a.common(b))),
        _ if !a.is_arithmetic() || !b.is_arithmetic() => None,
        _ => a.as_floating().max(b.as_floating()).map(Type::floating),
    }
}

/// What a unary operator converts its operand to, and the type of its result.
pub fn unary(op: UnaryOp, operand: Type) -> Option<(Type, Type)> {
    let promoted = operand.promoted();
    match op {
        UnaryOp::Not => promoted.is_scalar().then_some((operand.value(), Type::INT)),
        UnaryOp::Complement | UnaryOp::Likely | UnaryOp::Unlikely => {
            promoted.is_integer().then_some((promoted, promoted))
        }
        UnaryOp::Plus | UnaryOp::Negate => promoted.is_arithmetic().then_some((promoted, promoted)),
    }
}

/// What a binary operator converts its operands to, and the type of its result.
#[derive(Clone, Copy, Debug)]
pub struct Typing {
    pub left: Type,
    pub right: Type,
    pub result: Type,
}

/// How `left op right` is worked out. What pointers may point to is for the caller to check.
pub fn binary(op: BinaryOp, left: Type, right: Type) -> Option<Typing> {
    use BinaryOp::*;
    let (left, right) = (left.value(), right.value());
    let (operands, result) = match (op, left.is_pointer(), right.is_pointer()) {
        (Add | Sub, true, false) if right.is_integer() => {
            return Some(Typing { left, right: Type::LONG, result: left });
        }
        (Sub, true, true) => (left, Type::LONG),
        (_, true, true) if op.is_comparison() => (left, Type::INT),
        _ if op.is_comparison() => (common(left, right)?, Type::INT),
        (Add | Sub | Mul | Div, ..) => common(left, right).map(|ty| (ty, ty))?,
        _ if !left.is_integer() || !right.is_integer() => return None,
        (ShiftLeft | ShiftRight, ..) => (left.promoted(), left.promoted()),
        _ => common(left, right).map(|ty| (ty, ty))?,
    };
    Some(Typing { left: operands, right: operands, result })
}
