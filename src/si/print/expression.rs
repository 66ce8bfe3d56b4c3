//! The text of expressions, with no more parentheses than they need.

use std::fmt::{self, Display, Formatter};

use super::{Annotation, Body, Braced, List};
use crate::Type;
use crate::any::{Expr, ExprKind, FieldValue};
use sic_core::framework::Quoted;

/// The precedences above those of the binary operators.
const CAST: u8 = 100;
const PREFIX: u8 = 101;
const POSTFIX: u8 = 102;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        use ExprKind::*;
        let ty = self.ty.unwrap_or(Type::Unknown);
        let tight = |expr| Operand(expr, POSTFIX);
        match &self.kind {
            Int { value } => write!(f, "{value}"),
            Bool { value } => write!(f, "{value}"),
            Char { value } => Quoted('\'', &[*value]).fmt(f),
            Str { value } => value.fmt(f),
            Null => write!(f, "null"),
            Var { name } => name.fmt(f),
            Global { name } | Constant { name } | Function { name } => name.fmt(f),
            // Without the parentheses, the sign would be read back as part of the literal.
            Unary { op, operand } if matches!(operand.kind, Int { .. }) => {
                write!(f, "{op}({operand})")
            }
            Unary { op, operand } => write!(f, "{op}{}", Operand(operand, PREFIX)),
            Binary { op, left, right, .. } => infix(left, op, op.precedence(), right, f),
            Logical { op, left, right } => infix(left, op, op.precedence(), right, f),
            Cast { operand, to } => write!(f, "{} as {to}", Operand(operand, CAST)),
            Choose { cond, then, otherwise } => {
                write!(f, "{} ? {} : {otherwise}", Operand(cond, 1), Operand(then, 1))
            }
            Call { function, args } => write!(f, "{function}({})", List(args)),
            Method { receiver, function, args, .. } => {
                write!(f, "{}.{function}({})", tight(receiver), List(args))
            }
            Contested { variable, call } => write!(f, "{call} /* or {variable} */"),
            Apply { callee, args, .. } => match callee.kind {
                // These would be read back as a call by name.
                Var { .. } | Global { .. } | Field { .. } => {
                    write!(f, "({callee})({})", List(args))
                }
                _ => write!(f, "{}({})", tight(callee), List(args)),
            },
            Lambda { params, result, body, .. } => {
                write!(f, "fn({}){} {}", List(params), Annotation::result(*result), Body(body))
            }
            Field { object, field, .. } => write!(f, "{}.{field}", tight(object)),
            Index { array, index, .. } => write!(f, "{}[{index}]", tight(array)),
            Length { array } => write!(f, "len({array})"),
            New { name, fields } => write!(f, "new {name} {}", Braced(fields)),
            NewArray { element, length } => write!(f, "new [{element}]({length})"),
            Array { elements } => write!(f, "[{}]", List(elements)),
            NewBox { value } => write!(f, "box({value})"),
            Unbox { cell } => write!(f, "*{}", Operand(cell, PREFIX)),
            Closure { function, values } => write!(f, "closure {function}[{}]", List(values)),
            RawField { object, field } => write!(f, "raw {object}.{field}"),
            RawIndex { array, index } => write!(f, "raw {array}[{index}]"),
            RawLength { array } => write!(f, "raw len({array})"),
            RawApply { callee, args } => write!(f, "raw ({callee})({})", List(args)),
            RawNewArray { element, length } => write!(f, "raw new [{element}]({length})"),
            Allocate => write!(f, "allocate {ty}"),
            AllocateArray { length } => write!(f, "allocate {ty}({length})"),
            Memory { base, offset, index, class } => {
                write!(f, "memory({base} + {offset}")?;
                index.iter().try_for_each(|index| write!(f, " + {} * {index}", ty.bytes()))?;
                write!(f, ", {})", class.map_or("fixed", |class| class.as_str()))
            }
            Reserve { bytes, scanned: true } => write!(f, "reserve({bytes}, scanned)"),
            Reserve { bytes, scanned: false } => write!(f, "reserve({bytes})"),
            Address { function } => write!(f, "&{function}"),
            StaticClosure { function } => write!(f, "static closure {function}"),
            CallAddress { code, args } => write!(f, "(*{code})({})", List(args)),
        }
    }
}

fn infix(left: &Expr, op: &dyn Display, level: u8, right: &Expr, f: &mut Formatter) -> fmt::Result {
    write!(f, "{} {op} {}", Operand(left, level), Operand(right, level + 1))
}

impl Display for FieldValue {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.value)
    }
}

/// An expression in a context that needs parentheses around any operator below this precedence.
struct Operand<'a>(&'a Expr, u8);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Operand(expr, least) = *self;
        let precedence = match expr.kind {
            ExprKind::Choose { .. } => 0,
            ExprKind::Logical { op, .. } => op.precedence(),
            ExprKind::Binary { op, .. } => op.precedence(),
            ExprKind::Cast { .. } => CAST,
            ExprKind::Unary { .. } | ExprKind::Unbox { .. } | ExprKind::Int { value: ..0 } => {
                PREFIX
            }
            _ => POSTFIX,
        };
        if precedence < least { write!(f, "({expr})") } else { expr.fmt(f) }
    }
}
