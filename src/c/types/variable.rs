//! Variable-length arrays (VLAs), and the variably modified types that are derived from them.
//!
//! The length of such an array is evaluated once, where the type is written, and is kept in a local
//! of its own. The type names that local:
//!
//! ```text
//! double a[n + 1][3];    =>    __length.1 = n + 1;  double a[__length.1][3];
//! ```
//!
//! In every other way it is an array of unknown length, which is compatible with one of any length.
//! See the C17 standard, 6.7.6.2.

use super::{Key, Kind, Type, basic};
use crate::typed::{Expr, ExprKind, Function};
use crate::{BinaryOp, Ident};
use sic_core::framework::{Name, Span};
use sic_core::symbol;

impl Ident {
    /// The name of a local that holds a length, which is a `long`.
    pub fn length(number: u32) -> Ident {
        Ident(Name { text: symbol!("__length"), number })
    }

    pub fn is_length(self) -> bool {
        self == Ident::length(self.0.number)
    }
}

impl Function {
    /// Whether any of the types in it may be variably modified.
    pub fn has_variable_lengths(&self) -> bool {
        self.locals.iter().any(|local| local.name.is_length())
    }
}

impl Type {
    /// An array of as many of this type as the local `length` says.
    pub fn variable_array(self, length: Ident) -> Type {
        Type::intern(Key { length: Some(length), ..basic(Kind::Array(self, None)).key })
    }

    /// The local that holds its length, if it is an array that has one.
    pub fn variable_length(self) -> Option<Ident> {
        self.0.key.length
    }

    /// Whether it is a variable-length array, or is derived from one, as a pointer to one is.
    pub fn is_variably_modified(self) -> bool {
        self.0.is_variably_modified
    }

    /// Whether its size is known only as the program runs.
    pub fn has_variable_size(self) -> bool {
        match self.kind() {
            Kind::Array(element, Some(_)) => element.has_variable_size(),
            _ => self.variable_length().is_some(),
        }
    }

    /// What is left when all arrays of variable size are taken off it.
    pub fn fixed_element(self) -> Type {
        self.element().filter(|_| self.has_variable_size()).map_or(self, Type::fixed_element)
    }

    /// If its size is variable, a `long` that says how many [fixed
    /// elements](Type::fixed_element) it holds.
    pub fn element_count(self, span: Span) -> Option<Expr> {
        let length = match (self.kind(), self.variable_length()) {
            (_, Some(name)) => Expr { kind: ExprKind::Var { name }, ty: Type::LONG, span },
            (Kind::Array(_, Some(length)), _) if self.has_variable_size() => {
                Expr::int(length as i64, Type::LONG, span)
            }
            _ => return None,
        };
        Some(match self.element()?.element_count(span) {
            Some(each) => length.combined(BinaryOp::Mul, each),
            None => length,
        })
    }

    /// The same type with each variable length left unknown, as a function's callers see it.
    pub fn without_variable_lengths(self) -> Type {
        match self.element().filter(|_| self.variable_length().is_some()) {
            Some(element) => element.without_variable_lengths().array(None),
            None if self.is_variably_modified() => self.with_inner(Type::without_variable_lengths),
            None => self,
        }
    }
}
