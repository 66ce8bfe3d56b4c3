//! Turns nested statements into basic blocks and jumps: a control-flow graph of three-address code.
//!
//!     if (i < x) {              if i < x goto then.2 else else.3
//!         y = 1;            then.2:
//!     } else {        =>        y: i32 = 1
//!         y = 2;                goto end_if.1
//!     }                     else.3:
//!                               y: i32 = 2
//!                               goto end_if.1
//!                           end_if.1:
//!
//! - `int`, `byte` and `bool` are `I32`, all else is `I64`, and variables keep their names.
//! - Function `f` is the symbol `si_f`. `out` is the runtime's `sic_out_int`.
//! - Every function is exported, unless the program exports some to C: then only `main` is, beside
//!   those, so that two libraries do not clash. The code of a closure never is.
//! - Strings and globals become data.
//! - A division is a `CheckDivision` and then a `Div`, both at the operator's span.
//! - A comparison that is a condition becomes the branch's own test.
//! - Code that no path reaches is left out.
//! - With `-g`, the variables and their types are described for a debugger.
//!
//! The last statement of a block is told where control goes next, so a chain of `else if` leaves no
//! chain of empty blocks.
//!
//! See Siek, Essentials of Compilation, "Booleans and Conditionals", and Dybvig, Hieb and Butler,
//! "Destination-Driven Code Generation" (1990).

mod arithmetic;
mod debug;
mod expression;
mod foreign;
mod memory;
mod symbols;

use rustc_hash::FxHashSet;
use symbols::CFunctions;

use crate::framework::{Context, Module, Symbol};
use crate::lang::si::low::{self, Stmt, StmtKind};
use crate::lang::si::{MAIN, Type, symbol_of};
use crate::lang::tac::{FunctionBuilder, Label, ModuleBuilder, Tac, Ty, Var};
use crate::symbol;

#[sic::pass(known_as("CFG construction", "control-flow graph construction", "IR generation"))]
pub fn explicate_control(program: low::Program, cx: &mut Context) -> Module<Tac> {
    let debug = cx.settings.debug_folder.is_some().then(|| debug::describe(&program, &cx.sources));
    let c_functions = program.externs.into_iter().map(|it| (it.name, it)).collect();
    let is_library = program.functions.iter().any(|function| function.export.is_some());
    let batches = cx.in_batches(program.functions, |batch, cx| {
        let (mut module, mut closure_code) = (ModuleBuilder::new(cx), FxHashSet::default());
        for function in &batch {
            let symbol = symbol_of(function.name);
            let code = begin(symbol, function, &mut module);
            let mut lowering = Lowering::new(code, symbol, &c_functions, &mut closure_code);
            lowering.statements(&function.body, None);
            // Only a function with no result can still have an open block.
            lowering.code.at(function.end_span.start).ret(None);
            lowering.code.finish().exported =
                !is_library || function.export.is_some() || function.name.as_str() == MAIN;

            if let Some(name) = function.export {
                let code = begin(name, function, &mut module);
                Lowering::new(code, name, &c_functions, &mut closure_code).entry(function);
            }
        }
        vec![(module, closure_code)]
    });

    let (mut module, mut closure_code) = (ModuleBuilder::new(cx), FxHashSet::default());
    program.globals.iter().for_each(|global| symbols::define(global, &mut module));
    for (batch, code) in batches {
        module.merge(batch);
        closure_code.extend(code);
    }
    debug.into_iter().for_each(|unit| module.describe(unit));
    let mut module = module.finish();
    for Tac(function) in &mut module.functions {
        function.exported &= !closure_code.contains(&function.symbol);
    }
    module
}

/// Starts a function that has the parameters and the result of `function`.
fn begin<'a>(
    symbol: Symbol,
    function: &low::Function,
    module: &'a mut ModuleBuilder,
) -> FunctionBuilder<'a> {
    let (result, pos) = (lower_result(function.result), function.span.start);
    let mut code =
        module.function(symbol, function.name, result, pos).with_vars(function.locals.retyped());
    function.params.iter().for_each(|it| code.add_param(Var(it.name.0), lower_type(it.ty)));
    code
}

fn lower_type(ty: Type) -> Ty {
    if ty.bytes() == 8 { Ty::I64 } else { Ty::I32 }
}

fn lower_result(ty: Type) -> Option<Ty> {
    (ty != Type::Void).then(|| lower_type(ty))
}

/// The translation of one function.
struct Lowering<'a> {
    code: FunctionBuilder<'a>,
    symbol: Symbol,
    c_functions: &'a CFunctions,
    /// The functions that have been seen to be the code of a closure.
    closure_code: &'a mut FxHashSet<Symbol>,
    loops: Vec<Loop>,
}

/// Where `continue` and `break` lead.
struct Loop {
    head: Label,
    exit: Label,
}

impl<'a> Lowering<'a> {
    fn new(
        code: FunctionBuilder<'a>,
        symbol: Symbol,
        c_functions: &'a CFunctions,
        closure_code: &'a mut FxHashSet<Symbol>,
    ) -> Self {
        Lowering { code, symbol, c_functions, closure_code, loops: Vec::new() }
    }

    /// Lowers a block's statements. If `next` is known, the last may jump straight there.
    fn statements(&mut self, block: &[Stmt], next: Option<Label>) {
        for (index, stmt) in block.iter().enumerate() {
            if self.code.is_open() {
                self.statement(stmt, next.filter(|_| index + 1 == block.len()));
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt, next: Option<Label>) {
        let pos = stmt.span.start;
        match &stmt.kind {
            StmtKind::Store { target, value } => self.store(target, value),
            StmtKind::CheckNull { reference } => self.check_null(reference, pos),
            StmtKind::CheckIndex { index, length } => self.check_index(index, length, pos),
            StmtKind::CheckLength { length } => self.check_length(length, pos),
            StmtKind::Scope { body } => self.statements(body, next),
            StmtKind::Let { init, binding } => self.assign(Var(binding.name.0), init),
            StmtKind::Assign { var, value } => self.assign(Var(var.0), value),
            StmtKind::Eval { value } => self.effect(value),
            StmtKind::Return { value } => {
                let value = value.as_ref().and_then(|value| self.value(value));
                self.code.at(pos).ret(value);
            }
            StmtKind::If { cond, then, otherwise } => {
                let guards_loop = then.is_empty() && is_break(otherwise);
                let name = if guards_loop { symbol!("body") } else { symbol!("end_if") };
                self.joining(next, name, |this, end| this.branch(cond, then, otherwise, end));
            }
            StmtKind::Loop { body } => {
                let head = self.code.label(symbol!("loop"));
                self.code.at(pos).jump(head);
                self.joining(next, symbol!("end_loop"), |this, exit| {
                    this.loops.push(Loop { head, exit });
                    this.block(head, body, head);
                    this.code.at(pos).jump(head);
                    this.loops.pop();
                });
            }
            StmtKind::Break => self.code.at(pos).jump(innermost(&self.loops).exit),
            StmtKind::Continue => self.code.at(pos).jump(innermost(&self.loops).head),
        }
    }

    /// Lowers a statement whose paths join again: at `next`, or else at a new block.
    fn joining(&mut self, next: Option<Label>, name: Symbol, lower: impl FnOnce(&mut Self, Label)) {
        let end = next.unwrap_or_else(|| self.code.label(name));
        lower(self, end);
        if next.is_none() && self.code.is_targeted(end) {
            self.code.start(end);
        }
    }

    fn branch(&mut self, cond: &low::Expr, then: &[Stmt], otherwise: &[Stmt], end: Label) {
        let (test, pos) = (self.test(cond), cond.span.start);
        let arms = [(then, symbol!("then")), (otherwise, symbol!("else"))];
        let [yes, no] = arms
            .map(|(arm, name)| self.shortcut(arm, end).unwrap_or_else(|| self.code.label(name)));
        if yes == no {
            return self.code.at(pos).jump(yes);
        }
        self.code.at(pos).branch(test, yes, no);
        for (label, arm) in [(yes, then), (no, otherwise)] {
            if self.shortcut(arm, end).is_none() {
                self.block(label, arm, end);
                // A debugger must not seem to go back to the condition.
                let last = self.code.insts.last().map_or(pos, |inst| inst.pos);
                self.code.at(last).jump(end);
            }
        }
    }

    /// Where an arm of an `if` leads, if it would be nothing but a jump.
    fn shortcut(&self, arm: &[Stmt], end: Label) -> Option<Label> {
        match arm {
            [] => Some(end),
            [Stmt { kind: StmtKind::Break, .. }] => Some(innermost(&self.loops).exit),
            [Stmt { kind: StmtKind::Continue, .. }] => Some(innermost(&self.loops).head),
            _ => None,
        }
    }

    /// Lowers statements that start at `label` and that may jump straight to `next` at their end.
    fn block(&mut self, label: Label, statements: &[Stmt], next: Label) {
        self.code.start(label);
        self.statements(statements, Some(next));
    }
}

fn innermost(loops: &[Loop]) -> &Loop {
    loops.last().expect("a `break` or a `continue` is inside a loop")
}

fn is_break(block: &[Stmt]) -> bool {
    matches!(block, [Stmt { kind: StmtKind::Break, .. }])
}
