//! The expressions that can be written as well as read.

use super::expressions::stated;
use super::{Translator, find};
use crate::any::{Expr, ExprKind};
use crate::interpret::code::{Access, Check, Format, Lvalue, Op};
use crate::print::excerpt;
use crate::{Local, Type};
use sic_core::framework::{Symbol, Violation};
use sic_core::require;

/// An lvalue, and the type of what it holds.
type Found = Result<(Lvalue, Type), Violation>;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    Write,
}

impl<'a> Translator<'a> {
    /// Adds the operations that push the operands of an lvalue. Its checks come with its use.
    pub(super) fn lvalue(&mut self, expr: &'a Expr, purpose: Purpose) -> Found {
        match &expr.kind {
            ExprKind::Var { name } => self.variable(*name),
            ExprKind::Global { name } => {
                let (position, ty) = find(&self.globals, *name, "global")?;
                Ok((Lvalue::Global(position), ty))
            }
            ExprKind::Field { object, field, op_span } => {
                let object = self.value(object)?;
                self.field(object, *field, Check::At(op_span.start))
            }
            ExprKind::RawField { object, field } => {
                let object = self.value(object)?;
                self.field(object, *field, Check::Raw)
            }
            ExprKind::Index { array, index, op_span } => {
                self.element(array, index, Check::At(op_span.start), purpose)
            }
            ExprKind::RawIndex { array, index } => self.element(array, index, Check::Raw, purpose),
            ExprKind::Unbox { cell } => match self.value(cell)? {
                Type::Box { content } => Ok((boxed(*content), *content)),
                other => Err(Violation::new(format!("{other} is not a box"))),
            },
            ExprKind::Memory { base, offset, index, class } => {
                self.reference(base)?;
                match index {
                    Some(index) => self.expect(index, Type::Int)?,
                    None => self.emit(Op::Push(0)),
                }
                let ty = stated(expr)?;
                let access = Access { offset: *offset, format: Format::of(ty), class: *class };
                Ok((Lvalue::Bytes(access), ty))
            }
            _ => Err(Violation::new(format!("`{}` cannot be written", excerpt(expr)))),
        }
    }

    pub(super) fn variable(&mut self, name: Local) -> Found {
        let (slot, variable) = self.scope.resolve(name)?;
        if !variable.is_shared {
            return Ok((Lvalue::Slot(slot), variable.ty));
        }
        self.emit(Op::Load(Lvalue::Slot(slot)));
        Ok((boxed(variable.ty), variable.ty))
    }

    /// A field of the value of type `object` that is on the stack.
    pub(super) fn field(&self, object: Type, field: Symbol, check: Check) -> Found {
        let fields = match object {
            Type::Struct { name } => self.structs.get(&name),
            _ => None,
        };
        let fields = fields.ok_or_else(|| Violation::new(format!("{object} is not a struct")))?;
        let (position, ty) = find(fields, field, "field")?;
        Ok((Lvalue::Word(position, Format::of(ty), check), ty))
    }

    fn element(
        &mut self,
        array: &'a Expr,
        index: &'a Expr,
        check: Check,
        purpose: Purpose,
    ) -> Found {
        let sequence = self.value(array)?;
        require!(sequence != Type::Str || purpose == Purpose::Read, "a `str` cannot be written");
        self.expect(index, Type::Int)?;
        let ty = element_of(sequence)?;
        Ok((Lvalue::Element(Format::of(ty), check), ty))
    }
}

fn boxed(content: Type) -> Lvalue {
    Lvalue::Word(0, Format::of(content), Check::Raw)
}

pub fn element_of(sequence: Type) -> Result<Type, Violation> {
    sequence.element().ok_or_else(|| Violation::new(format!("{sequence} has no elements")))
}
