//! Edits of functions, and of their calls to match.

use super::walk::{self, Calls, Substitute};
use super::{Choice, is_literal, placeholder};
use crate::tree::{call, eval, function, int, let_, out, return_};
use sic_core::framework::Symbol;
use sic_si::surface::{
    self, Block, Expr, ExprKind, Function, Program, Stmt, StmtKind, Visit, VisitMut,
};
use sic_si::{MAIN, Type};

/// Removes a function. Its first argument, or else a literal, stands in for each call.
pub fn remove(program: &mut Program, choice: &mut Choice) {
    let options = others(program).flat_map(|position| [(position, true), (position, false)]);
    let Some((position, keeps_argument)) = choice.among(options) else { return };
    let Function { name, result, .. } = program.functions.remove(position);
    replace_calls(program, name, |args| match args.first() {
        Some(first) if keeps_argument => first.clone(),
        _ => placeholder(result),
    });
}

/// Removes a function, and reads input in place of each call. A literal would let the optimiser fold
/// the code around it, and the fault with it, but `read_int()` is still a call with an unknown result.
pub fn replace_by_input(program: &mut Program, choice: &mut Choice) {
    let options =
        others(program).filter(|&position| program.functions[position].result == Type::Int);
    let Some(position) = choice.among(options) else { return };
    let name = program.functions.remove(position).name;
    replace_calls(program, name, |_| call("read_int", Vec::new()));
}

/// Removes a parameter. A literal stands in for it: one that a call passes, if there is one.
pub fn remove_parameter(program: &mut Program, choice: &mut Choice) {
    let Some((position, index)) = choice.among(parameters(program)) else { return };
    let mut passed = None;
    edit_arguments(program, position, |args| {
        passed = Some(args.remove(index)).filter(is_literal).or(passed.take());
    });
    let function = &mut program.functions[position];
    let param = function.params.remove(index);
    let value = passed.unwrap_or_else(|| placeholder(param.ty));
    Substitute { values: vec![(param.name, value)] }.visit_block_mut(&mut function.body);
}

/// Makes a parameter an `int`, which frees the struct that its type may name.
pub fn retype_parameter(program: &mut Program, choice: &mut Choice) {
    let Some((position, index)) = choice.among(parameters(program)) else { return };
    program.functions[position].params[index].ty = Type::Int;
    edit_arguments(program, position, |args| args[index] = int(0));
}

/// Makes a function void.
pub fn remove_result(program: &mut Program, choice: &mut Choice) {
    let Some(position) = choice.among(others(program)) else { return };
    let function = &mut program.functions[position];
    function.result = Type::Void;
    replace_returns(&mut function.body, &|_| return_(None));
}

/// Removes a function that only returns an expression, and writes that in place of each call.
pub fn inline_result(program: &mut Program, choice: &mut Choice) {
    let options =
        others(program).filter_map(|position| match &program.functions[position].body[..] {
            [Stmt { kind: StmtKind::Return { value: Some(value) }, .. }] => Some((position, value)),
            _ => None,
        });
    let Some((position, result)) = choice.among(options) else { return };
    let result = result.clone();
    let Function { name, params, .. } = program.functions.remove(position);
    replace_calls(program, name, |args| {
        let values = params.iter().map(|param| param.name).zip(args.iter().cloned()).collect();
        let mut result = result.clone();
        Substitute { values }.visit_expr_mut(&mut result);
        result
    });
}

/// Removes a function, and puts its body in place of a statement that calls it.
pub fn inline_body(program: &mut Program, choice: &mut Choice) {
    let options = others(program).flat_map(|position| [(position, true), (position, false)]);
    let Some((position, keeps_returns)) = choice.among(options) else { return };
    let Function { name, params, mut body, result, .. } = program.functions.remove(position);
    if !keeps_returns {
        let show = if result == Type::Int { out } else { eval };
        replace_returns(&mut body, &|value| show(value.unwrap_or_else(|| int(0))));
    }
    let mut body = Some(body);
    walk::blocks(program, |block| {
        let site = block.iter().enumerate().find_map(|(index, stmt)| {
            let mut calls = Calls::default();
            walk::own_expressions(stmt).into_iter().for_each(|head| calls.visit_expr(head));
            let (_, args) = calls.0.into_iter().find(|&(callee, _)| callee == name)?;
            Some((index, args.to_vec()))
        });
        if let Some(((index, args), body)) = site.and_then(|site| Some((site, body.take()?))) {
            let lets = params.iter().zip(args).map(|(param, arg)| let_(param.name, param.ty, arg));
            block.splice(index..=index, lets.chain(body));
        }
    });
}

/// Removes `main`, and lets a function with no parameters take its place.
pub fn replace_main(program: &mut Program, choice: &mut Choice) {
    let options = others(program).filter(|&position| program.functions[position].params.is_empty());
    let Some(position) = choice.among(options) else { return };
    let Function { mut body, result, .. } = program.functions.remove(position);
    if result != Type::Int {
        replace_returns(&mut body, &|value| eval(value.unwrap_or_else(|| int(0))));
        body.push(return_(Some(int(0))));
    }
    program.functions.retain(|function| function.name.as_str() != MAIN);
    program.functions.push(function(MAIN.into(), Vec::new(), Type::Int, body));
}

/// The positions of the functions other than `main`.
fn others(program: &Program) -> impl Iterator<Item = usize> {
    (0..program.functions.len())
        .filter(|&position| program.functions[position].name.as_str() != MAIN)
}

/// The position of each parameter's function, and its own.
fn parameters(program: &Program) -> impl Iterator<Item = (usize, usize)> {
    program.functions.iter().enumerate().flat_map(|(position, function)| {
        (0..function.params.len()).map(move |index| (position, index))
    })
}

/// Edits the arguments of each call of the function at `position`.
fn edit_arguments(program: &mut Program, position: usize, mut edit: impl FnMut(&mut Vec<Expr>)) {
    let callee = (program.functions[position].name, program.functions[position].params.len());
    walk::expressions(program, |expr| {
        if let ExprKind::Call { function, args } = &mut expr.kind
            && (*function, args.len()) == callee
        {
            edit(args);
        }
    });
}

/// Replaces the calls of `name`, inner ones first, and leaves the replacements as they are.
fn replace_calls(program: &mut Program, name: Symbol, replacement: impl Fn(&[Expr]) -> Expr) {
    struct Replace<F>(Symbol, F);
    impl<F: Fn(&[Expr]) -> Expr> VisitMut for Replace<F> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            surface::walk_expr_mut(self, expr);
            if let ExprKind::Call { function, args } = &expr.kind
                && *function == self.0
            {
                *expr = self.1(args);
            }
        }
    }
    Replace(name, replacement).visit_program_mut(program);
}

/// Replaces the returns of a function, but not those of its closures.
fn replace_returns(block: &mut Block, replacement: &dyn Fn(Option<Expr>) -> Stmt) {
    struct Replace<'a>(&'a dyn Fn(Option<Expr>) -> Stmt);
    impl VisitMut for Replace<'_> {
        fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
            match &mut stmt.kind {
                StmtKind::Return { value } => *stmt = self.0(value.take()),
                _ => surface::walk_stmt_mut(self, stmt),
            }
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}
    }
    Replace(replacement).visit_block_mut(block);
}
