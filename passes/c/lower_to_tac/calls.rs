//! Calls, and the reading of a variadic function's arguments.

use super::Lowering;
use super::expression::NOTHING;
use super::symbols::Definition;
use super::types::{fits_variable, is_aggregate, lower_type, passing, shape};
use crate::lang::c::low::{Expr, ExprKind, Global};
use crate::lang::c::{Arity, Flag, Type};
use crate::lang::tac::{Arg, Callee, Effect, InstKind, Intrinsic, Operand, Param, Passing, Ty};

impl Lowering<'_, '_> {
    pub fn call(&mut self, callee: &Expr, given: &[Expr], result: Type) -> Operand {
        let signature = callee.ty.callee().expect("a callee is a function");
        let global = self.named_function(callee);
        let symbol = global.map(|it| it.symbol);
        let never_returns = global.is_some_and(|it| it.flags.has(Flag::NoReturn));
        let definition = symbol.map(|symbol| &self.symbols.definitions[&symbol]);
        let fixed = match (signature.arity, definition) {
            (Arity::Variadic, _) => Some(signature.params.len()),
            (Arity::Fixed, _) | (_, Some(Definition::Function { .. })) => None,
            (Arity::Unknown, _) => Some(given.len()),
        };
        let passing = passing(given.iter().map(|arg| arg.ty), result, fixed, self.layouts);
        let is_outside = matches!(definition, Some(Definition::OutsideFunction));
        let is_direct =
            is_outside || definition.is_some_and(|it| it.admits(given, result, &passing));
        let callee = match symbol.filter(|_| is_direct) {
            Some(symbol) => match Intrinsic::from_symbol(symbol) {
                Some(intrinsic) => Callee::Intrinsic { intrinsic },
                None => Callee::Direct { symbol },
            },
            None => Callee::Indirect { address: self.value(callee) },
        };
        let args: Vec<Arg> = given
            .iter()
            .map(|arg| Arg { ty: lower_type(arg.ty), value: self.value(arg) })
            .collect();
        let known = symbol
            .filter(|_| is_outside)
            .and_then(|symbol| self.library_call(symbol, given, &args, result));
        let value = known.unwrap_or_else(|| self.plain_call(callee, args, passing, result));
        if never_returns {
            self.code.unreachable();
        }
        value
    }

    pub fn plain_call(
        &mut self,
        callee: Callee,
        mut args: Vec<Arg>,
        passing: Passing,
        result: Type,
    ) -> Operand {
        // An intrinsic takes an aggregate where it lies, so nothing is copied for it.
        let passing =
            if let Callee::Intrinsic { .. } = callee { Passing::default() } else { passing };
        let (callee, passing, effect) = (self.fenced_callee(callee), passing.boxed(), Effect::Any);
        if fits_variable(result) {
            let ty = lower_type(result);
            let value = self.code.define(|var| InstKind::Call {
                result: Some(Param { var, ty }),
                callee,
                args,
                passing,
                effect,
                tail: false,
            });
            return self.narrowed(value, result);
        }
        let object = is_aggregate(result).then(|| self.temporary_object(result));
        args.extend(object.map(|value| Arg { ty: Ty::I64, value }));
        self.code.push(InstKind::Call { result: None, callee, args, passing, effect, tail: false });
        object.unwrap_or(NOTHING)
    }

    /// The function that `callee` names, if it is not a pointer that must be read.
    fn named_function(&self, callee: &Expr) -> Option<&Global> {
        match &callee.kind {
            ExprKind::Var { name } => {
                callee.ty.as_function().and(self.symbols.by_name.get(name)).copied()
            }
            ExprKind::Convert { operand: inner } | ExprKind::AddressOf { place: inner } => {
                inner.ty.as_function().and_then(|_| self.named_function(inner))
            }
            _ => None,
        }
    }

    pub fn next_argument(&mut self, list: &Expr, of: Type) -> Operand {
        let list = self.value(list);
        let Some(shape) = shape(of, self.layouts) else {
            return self.code.define(|dest| InstKind::VaArg { dest, ty: lower_type(of), list });
        };
        let dest = self.temporary_object(of);
        self.code.push(InstKind::VaArgBytes { dest, shape: Box::new(shape), list });
        dest
    }
}

impl Definition {
    /// Whether a call agrees with this definition. With no prototype, or through a cast, it may not.
    fn admits(&self, args: &[Expr], wanted: Type, given: &Passing) -> bool {
        let Definition::Function { params, result, passing } = self else { return false };
        let types =
            args.iter().map(|arg| lower_type(arg.ty)).take(given.fixed.unwrap_or(usize::MAX));
        given.fixed == passing.fixed
            && types.eq(params.iter().copied())
            && (0..params.len()).all(|position| given.shape(position) == passing.shape(position))
            && given.result == passing.result
            && (wanted.is_void() || *result == Some(lower_type(wanted)))
    }
}
