//! The type of each form of expression, given those of its operands.

use rustc_hash::FxHashSet;

use super::Stage;
use super::types::{Types, expect, stated};
use crate::any::{Expr, ExprKind, FieldValue};
use crate::{BinaryOp, Params, Signature, Type};
use sic_core::framework::{Symbol, Verdict, Violation, commas};
use sic_core::require;

type Typed = Result<Type, Violation>;

impl Types<'_> {
    pub(super) fn expression(&self, expr: &Expr) -> Verdict {
        let ty = stated(expr);
        let actual = self.actual(&expr.kind, ty)?;
        require!(ty == actual, "the expression is `{actual}`, but its `ty` says `{ty}`");
        Ok(())
    }

    /// Some forms take their type from what the expression states, which is `ty`.
    fn actual(&self, kind: &ExprKind, ty: Type) -> Typed {
        use ExprKind::*;
        let declared = self.declared;
        let suits = |suits: bool| known(suits.then_some(ty), || format!("this cannot be `{ty}`"));
        match kind {
            Int { value } => {
                known(ty.holds(*value).then_some(ty), || format!("{value} does not fit in `{ty}`"))
            }
            Bool { .. } => Ok(Type::Bool),
            Str { .. } => Ok(Type::Str),
            Null => suits(ty.is_nullable()),
            Var { name } => Ok(self.vars[*name]),
            Global { name } => known(declared.globals.get(name).copied(), || {
                format!("there is no global `{name}`")
            }),
            Constant { name } => known(declared.constants.get(name).copied(), || {
                format!("there is no constant `{name}`")
            }),
            Function { name } => {
                let Signature { params, .. } = signature(ty)?;
                Ok(Signature { params, result: declared.result_of(*name, params)? }.ty())
            }
            Unary { op, operand } => {
                let ty = stated(operand);
                known(op.takes(ty).then_some(ty), || format!("`{op}` does not take `{ty}`"))
            }
            Binary { op, left, right, .. } => self.binary(*op, left, right),
            Logical { left, right, .. } => all_are([&**left, right], Type::Bool),
            Choose { cond, then, otherwise } => {
                expect(cond, Type::Bool)?;
                suits(matches!(ty, Type::Bool | Type::Str))?;
                all_are([&**then, otherwise], ty)
            }
            Cast { operand, to } => {
                let from = stated(operand);
                require!(from.is_scalar() && to.is_integer(), "`{from}` cannot become `{to}`");
                Ok(*to)
            }
            Call { function, args } => declared.result_of(*function, types(args)),
            Method { receiver, function, args, .. } => match self.field(receiver, *function) {
                Ok(field) => apply(field, args),
                Err(_) => {
                    declared.result_of(*function, types([&**receiver].into_iter().chain(args)))
                }
            },
            Apply { callee, args, .. } | RawApply { callee, args } => apply(stated(callee), args),
            Lambda { params, result, .. } => {
                Ok(Type::function(params.iter().map(|param| param.ty), *result))
            }
            Closure { function, values } => {
                let &(captures, ty) = known(declared.closures.get(function), || {
                    format!("no closure has the code `{function}`")
                })?;
                given(captures, values, "the code captures").map(|()| ty)
            }
            Field { object, field, .. } | RawField { object, field } => self.field(object, *field),
            Index { array, index, .. } | RawIndex { array, index } => {
                expect(index, Type::Int).and_then(|()| element(stated(array)))
            }
            Length { array } | RawLength { array } => element(stated(array)).map(|_| Type::Int),
            New { name, fields } => self.new_struct(*name, fields),
            NewArray { element, length } | RawNewArray { element, length } => {
                expect(length, Type::Int).map(|()| Type::array(*element))
            }
            Array { elements } => all_are(elements, element(ty)?).map(Type::array),
            NewBox { value } => Ok(Type::boxed(stated(value))),
            Unbox { cell } => match stated(cell) {
                Type::Box { content } => Ok(*content),
                other => Err(Violation::new(format!("`{other}` is no box"))),
            },
            Allocate => suits(matches!(ty, Type::Struct { .. } | Type::Box { .. })),
            AllocateArray { length } => {
                expect(length, Type::Int).and_then(|()| element(ty)).map(Type::array)
            }
            Memory { base, index, .. } => {
                require!(stated(base).is_reference(), "the base is no reference");
                all_are(index.as_deref(), Type::Int).and_then(|_| suits(ty != Type::Void))
            }
            Reserve { bytes, .. } => {
                expect(bytes, Type::Long).and_then(|()| suits(ty.is_reference()))
            }
            Address { function } => self.defined(*function).map(|()| Type::Long),
            StaticClosure { function } => self.defined(*function).and(signature(ty)).map(|_| ty),
            CallAddress { code, args } => {
                require!(args.iter().all(|arg| stated(arg) != Type::Void), "an argument is `void`");
                expect(code, Type::Long).map(|()| ty)
            }
            Char { .. } | Contested { .. } => unreachable!("no typed language has this form"),
        }
    }

    pub(super) fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Typed {
        let (ty, stage) = (stated(left), self.declared.stage);
        let takes = op.takes(ty) && (ty != Type::Str || stage < Stage::Primitive);
        require!(takes, "`{op}` does not take `{ty}`");
        expect(right, if op.is_shift() { Type::Int } else { ty })?;
        // Later passes are free to put that `null` in a variable.
        if matches!(ty, Type::Function { .. }) && stage <= Stage::Returning {
            let has_null = left.kind == ExprKind::Null || right.kind == ExprKind::Null;
            require!(has_null, "a function is compared only with `null`");
        }
        Ok(op.result_ty(ty))
    }

    fn field(&self, object: &Expr, field: Symbol) -> Typed {
        let ty = stated(object);
        let found = match ty {
            Type::Struct { name } => self.declared.fields.get(&(name, field)).copied(),
            _ => None,
        };
        known(found, || format!("`{ty}` has no field `{field}`"))
    }

    fn new_struct(&self, name: Symbol, fields: &[FieldValue]) -> Typed {
        let mut seen = FxHashSet::default();
        for FieldValue { name: field, value, .. } in fields {
            let ty = self.declared.fields.get(&(name, *field));
            expect(value, *known(ty, || format!("`{name}` has no field `{field}`"))?)?;
            require!(seen.insert(field), "the field `{field}` is given twice");
        }
        require!(self.declared.structs.get(&name) == Some(&seen.len()), "a field is not given");
        Ok(Type::Struct { name })
    }

    fn defined(&self, function: Symbol) -> Verdict {
        require!(self.declared.defined.contains(&function), "there is no function `{function}`");
        Ok(())
    }
}

fn known<T>(found: Option<T>, complaint: impl FnOnce() -> String) -> Result<T, Violation> {
    found.ok_or_else(|| Violation::new(complaint()))
}

fn types<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Params {
    exprs.into_iter().map(stated).collect()
}

fn all_are<'a>(exprs: impl IntoIterator<Item = &'a Expr>, ty: Type) -> Typed {
    exprs.into_iter().try_for_each(|expr| expect(expr, ty)).map(|()| ty)
}

fn element(ty: Type) -> Typed {
    known(ty.element(), || format!("`{ty}` has no elements"))
}

fn signature(ty: Type) -> Result<Signature, Violation> {
    known(Signature::of(ty), || format!("`{ty}` is no function type"))
}

fn apply(callee: Type, args: &[Expr]) -> Typed {
    let Signature { params, result } = signature(callee)?;
    given(params, args, "the function takes").map(|()| result)
}

fn given(wanted: Params, values: &[Expr], subject: &str) -> Verdict {
    let found = types(values);
    let show = |list: Params| commas(list.iter());
    require!(found == wanted, "{subject} ({}), but is given ({})", show(wanted), show(found));
    Ok(())
}
