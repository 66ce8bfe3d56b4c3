//! The rules of types: every operand has the type that its place asks for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::aggregates;
use crate::{
    Arg, Bindings, Callee, Expr, Function, Globals, InstKind, Intrinsic, Label, Operand, Param,
    Passing, Signature, Target, Terminator, Test, Ty, Var,
};
use sic_core::analysis::BlockId;
use sic_core::framework::{Symbol, Table, Verdict, Violation};
use sic_core::require;

/// What a function can name beyond itself.
pub(super) struct Symbols {
    declared: FxHashSet<Symbol>,
    outside_data: FxHashSet<Symbol>,
    bindings: Bindings,
    /// Every function, and its signature if that is known.
    signatures: FxHashMap<Symbol, Option<Signature>>,
}

impl Symbols {
    pub(super) fn new(globals: &Globals, functions: &[&Function]) -> Result<Symbols, Violation> {
        let declared = globals.verify(functions.iter().map(|function| function.symbol))?;
        let externs = globals.externs.iter().map(|it| (it.symbol, it.signature()));
        let defined = functions.iter().map(|it| (it.symbol, Some(it.signature())));
        let outside_data = globals.outside_data.iter().copied().collect();
        let (bindings, signatures) = (Bindings::of(globals), externs.chain(defined).collect());
        Ok(Symbols { declared, outside_data, bindings, signatures })
    }
}

struct Checker<'a> {
    function: &'a Function,
    symbols: &'a Symbols,
    block_ids: Table<Label, BlockId>,
    vars: Table<Var, Option<Param>>,
    objects: FxHashSet<Var>,
}

pub(super) fn verify(function: &Function, symbols: &Symbols) -> Verdict {
    let (block_ids, vars) = (function.block_ids(), function.vars.table(None));
    let objects = aggregates::frame(function)?;
    let mut checker = Checker { function, symbols, block_ids, vars, objects };
    function.params.iter().map(|param| param.ty).chain(function.result).try_for_each(scalar)?;
    for &param in &function.params {
        require!(
            checker.vars.get(param.var) != Some(&Some(param)),
            "two parameters are named `{}`",
            param.var
        );
        checker.define(param)?;
    }
    for block in &function.blocks {
        block.params.iter().try_for_each(|&param| checker.define(param))?;
        for inst in &block.insts {
            let defined =
                inst.result().map_or(Ok(()), |(var, ty)| checker.define(Param { var, ty }));
            defined.map_err(|violation| violation.at(inst, inst.pos))?;
        }
    }
    for block in &function.blocks {
        for inst in &block.insts {
            checker.inst(&inst.kind).map_err(|violation| violation.at(inst, inst.pos))?;
        }
        checker
            .terminator(&block.end)
            .map_err(|violation| violation.at(&block.end, block.end_pos))?;
    }
    Ok(())
}

fn scalar(ty: Ty) -> Verdict {
    require!(ty != Ty::V128, "a vector cannot be used here");
    Ok(())
}

impl Checker<'_> {
    fn define(&mut self, Param { var, ty }: Param) -> Verdict {
        require!(
            self.vars.get(var).is_some(),
            "`{var}` is not from the function's supply of variables"
        );
        require!(!self.objects.contains(&var), "`{var}` is both a variable and an object");
        let known = *self.vars[var].get_or_insert(Param { var, ty });
        require!(known.var == var, "`{var}` and `{}` have the same number", known.var);
        require!(known.ty == ty, "`{var}` is {ty} here, but {} elsewhere", known.ty);
        Ok(())
    }

    fn operand(&self, operand: Operand, wanted: Ty) -> Verdict {
        match operand {
            Operand::Const(value) => {
                require!(wanted.wrap(value) == value, "{value} does not fit in a signed {wanted}");
            }
            Operand::Var(var) => {
                let known = self.vars.get(var).copied().flatten().filter(|known| known.var == var);
                let Some(Param { ty, .. }) = known else {
                    return Err(Violation::new(format!("`{var}` is never assigned")));
                };
                require!(ty == wanted, "`{var}` is {ty}, but {wanted} is needed");
            }
        }
        Ok(())
    }

    fn test(&self, test: &Test) -> Verdict {
        let Test { cond, ty, .. } = test;
        scalar(*ty)?;
        require!(cond.is_float() == ty.is_float(), "`{cond}` cannot compare an {ty}");
        self.operand(test.left, test.ty)?;
        self.operand(test.right, test.ty)
    }

    fn inst(&self, inst: &InstKind) -> Verdict {
        match inst {
            InstKind::Assign { ty, value, .. } => self.expr(*value, *ty),
            InstKind::Load { address, .. } | InstKind::ZeroBytes { dest: address, .. } => {
                self.operand(*address, Ty::I64)
            }
            InstKind::VaArg { ty, list, .. } => scalar(*ty).and(self.operand(*list, Ty::I64)),
            InstKind::Store { cell, address, value, .. } => {
                self.operand(*address, Ty::I64)?;
                self.operand(*value, cell.ty())
            }
            InstKind::Call { result, callee, args, passing, .. } => {
                self.call(*result, *callee, args, Passing::of(passing))
            }
            InstKind::CopyBytes { dest, src, .. } => {
                self.operand(*dest, Ty::I64)?;
                self.operand(*src, Ty::I64)
            }
            InstKind::VaStart { list } => {
                require!(self.function.passing.fixed.is_some(), "the function is not variadic");
                self.operand(*list, Ty::I64)
            }
            InstKind::VaArgBytes { dest, shape, list } => {
                aggregates::shape(shape)?;
                self.operand(*dest, Ty::I64)?;
                self.operand(*list, Ty::I64)
            }
            InstKind::Check { test, .. } => self.test(test),
            InstKind::CheckDivision { ty, dividend, divisor } => {
                scalar(*ty)?;
                require!(!ty.is_float(), "a division of floats needs no check");
                self.operand(*dividend, *ty)?;
                self.operand(*divisor, *ty)
            }
        }
    }

    fn expr(&self, expr: Expr, ty: Ty) -> Verdict {
        match expr {
            Expr::Copy { operand } => self.operand(operand, ty),
            Expr::Unary { op, operand } => match op.operand_ty(ty) {
                Some(wanted) => self.operand(operand, wanted),
                None => Err(Violation::new(format!("`{op}` cannot give an {ty}"))),
            },
            Expr::Binary { op, left, right } => {
                scalar(ty)?;
                require!(op.is_float() == ty.is_float(), "`{op}` cannot give an {ty}");
                self.operand(left, ty)?;
                self.operand(right, op.right_ty(ty))
            }
            Expr::Packed { op, left, right } => {
                require!(op.exists(), "there is no operator `{op}`");
                require!(ty == Ty::V128, "`{op}` cannot give an {ty}");
                self.operand(left, ty)?;
                self.operand(right, ty)
            }
            Expr::Compare { test } => {
                require!(ty == Ty::I32, "a comparison gives an i32, not an {ty}");
                self.test(&test)
            }
            Expr::Select { condition, then, otherwise } => {
                scalar(ty)?;
                self.operand(condition, Ty::I32)?;
                self.operand(then, ty)?;
                self.operand(otherwise, ty)
            }
            Expr::Address { .. } | Expr::Outside { .. } | Expr::Object { .. } if ty != Ty::I64 => {
                Err(Violation::new(format!("an address is an i64, not an {ty}")))
            }
            Expr::Address { symbol } if self.symbols.outside_data.contains(&symbol) => Err(
                Violation::new(format!("`{symbol}` is outside data, so its address is `Outside`")),
            ),
            Expr::Address { symbol } if self.symbols.bindings.get(symbol).is_left_to_linker() => {
                Err(Violation::new(format!(
                    "the linker decides what `{symbol}` means, so its address is `Outside`"
                )))
            }
            Expr::Address { symbol } | Expr::Outside { symbol } => {
                require!(self.symbols.declared.contains(&symbol), "`{symbol}` is not declared");
                Ok(())
            }
            Expr::Object { name } => {
                require!(self.objects.contains(&name), "the function has no object `{name}`");
                Ok(())
            }
        }
    }

    fn call(
        &self,
        result: Option<Param>,
        callee: Callee,
        args: &[Arg],
        passing: &Passing,
    ) -> Verdict {
        args.iter().map(|arg| arg.ty).chain(result.map(|it| it.ty)).try_for_each(scalar)?;
        args.iter().try_for_each(|arg| self.operand(arg.value, arg.ty))?;
        let (passed, into) = passing.split(args);
        aggregates::passing(passing, &passed.iter().map(|arg| arg.ty).collect::<Vec<_>>())?;
        if passing.result.is_some() {
            let has_address = into.is_some() && args[passed.len()].ty == Ty::I64;
            require!(
                has_address && result.is_none(),
                "an aggregate result needs an address, and no variable"
            );
        }
        match callee {
            Callee::Indirect { address } => self.operand(address, Ty::I64),
            Callee::Intrinsic { intrinsic } => {
                require!(Intrinsic::all().contains(&intrinsic), "there is no `@{intrinsic}`");
                intrinsic.signature().admits(result, args, passing)
            }
            Callee::Direct { symbol } => match self.symbols.signatures.get(&symbol) {
                Some(Some(signature)) => signature.admits(result, args, passing),
                Some(None) => Ok(()),
                None => Err(Violation::new(format!("there is no function `{symbol}`"))),
            },
        }
    }

    fn terminator(&self, end: &Terminator) -> Verdict {
        match (end, self.function.result) {
            (Terminator::Branch { test, .. }, _) => self.test(test)?,
            (Terminator::Switch { value, ty, cases, .. }, _) => {
                scalar(*ty)?;
                require!(!ty.is_float(), "a switch cannot compare an {ty}");
                require!(cases.is_sorted_by(|a, b| a.0 < b.0), "the cases do not ascend");
                cases.iter().try_for_each(|case| self.operand(Operand::Const(case.0), *ty))?;
                self.operand(*value, *ty)?;
            }
            (Terminator::Return { value: Some(value) }, Some(ty)) => self.operand(*value, ty)?,
            (Terminator::Return { value }, result) => {
                require!(value.is_none(), "the function returns nothing, but this gives a value");
                require!(result.is_none(), "the function returns a value, but this gives none");
            }
            (Terminator::Jump { .. } | Terminator::Unreachable {}, _) => {}
        }
        for Target { label, args } in end.targets() {
            let params = &self.function.blocks[self.block_ids[*label]].params;
            require!(
                args.len() == params.len(),
                "`{label}` takes {} arguments, not {}",
                params.len(),
                args.len()
            );
            args.iter().zip(params).try_for_each(|(&arg, param)| self.operand(arg, param.ty))?;
        }
        Ok(())
    }
}
