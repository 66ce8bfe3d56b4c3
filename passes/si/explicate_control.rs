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
//!
//! The last statement of a block is told where control goes next, so a chain of `else if` leaves no
//! chain of empty blocks.
//!
//! See Siek, Essentials of Compilation, "Booleans and Conditionals", and Dybvig, Hieb and Butler,
//! "Destination-Driven Code Generation" (1990).

mod arithmetic;
mod expression;
mod foreign;
mod memory;
mod symbols;

use std::sync::Arc;

use symbols::Symbols;

use crate::framework::{Context, Error, Module, Pass, Pos, Supply, Symbol, Table};
use crate::lang::si::low::{self, Stmt, StmtKind};
use crate::lang::si::{MAIN, Type, symbol_of};
use crate::lang::tac::{Block, Function, Inst, Label, Param, Tac, Terminator, Ty, Var};
use crate::symbol;

#[sic::pass(known_as("CFG construction", "control-flow graph construction", "IR generation"))]
pub struct ExplicateControl;

impl Pass for ExplicateControl {
    const NAME: &'static str = "explicate-control";
    type Input = low::Program;
    type Output = Module<Tac>;

    fn run(&self, program: low::Program, cx: &mut Context) -> Result<Module<Tac>, Error> {
        let c_functions = Arc::new(program.externs.into_iter().map(|it| (it.name, it)).collect());
        let is_library = program.functions.iter().any(|function| function.export.is_some());
        let batches = cx.in_batches(program.functions, |batch, _| {
            let (mut functions, mut used) = (Vec::new(), Symbols::new(&c_functions));
            for each in batch {
                let exported = !is_library || each.export.is_some() || each.name.as_str() == MAIN;
                functions.push(Tac(Function { exported, ..function(&each, &mut used) }));
                functions.extend(each.export.map(|it| Tac(foreign::entry(it, &each, &mut used))));
            }
            vec![(functions, used)]
        });

        let (mut functions, mut symbols) = (Vec::new(), Symbols::new(&c_functions));
        program.globals.iter().for_each(|global| symbols.define(global));
        for (batch, used) in batches {
            functions.extend(batch);
            symbols.merge(used);
        }
        for Tac(function) in &mut functions {
            function.exported &= !symbols.closure_code.contains(&function.symbol);
        }
        Ok(Module { globals: symbols.globals, functions })
    }
}

fn function(function: &low::Function, symbols: &mut Symbols) -> Function {
    let mut builder = Builder::new(function, symbols);
    builder.statements(&function.body, None);
    // Only a function with no result can still have an open block.
    builder.close(Terminator::Return { value: None }, function.end_span.start);
    builder.finish(symbol_of(function.name), function)
}

fn lower_type(ty: Type) -> Ty {
    if ty.bytes() == 8 { Ty::I64 } else { Ty::I32 }
}

fn lower_result(ty: Type) -> Option<Ty> {
    (ty != Type::Void).then(|| lower_type(ty))
}

struct Builder<'a> {
    symbols: &'a mut Symbols,
    /// The function's name.
    name: Symbol,
    vars: Supply<Var>,
    labels: Supply<Label>,
    /// Whether a jump to each label has been made.
    is_reached: Table<Label, bool>,
    blocks: Vec<Block>,
    /// The label of the block that `insts` belongs to. There is none where no path leads.
    current: Option<Label>,
    insts: Vec<Inst>,
    loops: Vec<Loop>,
}

/// Where `continue` and `break` lead.
struct Loop {
    head: Label,
    exit: Label,
}

impl<'a> Builder<'a> {
    fn new(function: &low::Function, symbols: &'a mut Symbols) -> Self {
        let mut labels = Supply::default();
        let entry = labels.fresh(symbol!("entry"));
        Builder {
            symbols,
            name: function.name,
            vars: function.locals.retyped(),
            is_reached: labels.table(false),
            labels,
            blocks: Vec::new(),
            current: Some(entry),
            insts: Vec::new(),
            loops: Vec::new(),
        }
    }

    /// The blocks so far, as an exported function with the header of `function`.
    fn finish(self, symbol: Symbol, function: &low::Function) -> Function {
        let param = |it: &low::Binding| Param { var: Var(it.name.0), ty: lower_type(it.ty) };
        Function {
            symbol,
            name: function.name,
            exported: true,
            params: function.params.iter().map(param).collect(),
            result: lower_result(function.result),
            passing: Default::default(),
            objects: Vec::new(),
            blocks: self.blocks,
            vars: self.vars,
            labels: self.labels,
            pos: function.span.start,
        }
    }

    /// Lowers a block's statements. If `next` is known, the last may jump straight there.
    fn statements(&mut self, block: &[Stmt], next: Option<Label>) {
        for (index, stmt) in block.iter().enumerate() {
            if self.current.is_some() {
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
                self.close(Terminator::Return { value }, pos);
            }
            StmtKind::If { cond, then, otherwise } => {
                let guards_loop = then.is_empty() && is_break(otherwise);
                let name = if guards_loop { symbol!("body") } else { symbol!("end_if") };
                self.joining(next, name, |this, end| this.branch(cond, then, otherwise, end));
            }
            StmtKind::Loop { body } => {
                let head = self.label(symbol!("loop"));
                self.jump(head, pos);
                self.joining(next, symbol!("end_loop"), |this, exit| {
                    this.loops.push(Loop { head, exit });
                    this.block(head, body, head);
                    this.jump(head, pos);
                    this.loops.pop();
                });
            }
            StmtKind::Break => self.jump(self.innermost().exit, pos),
            StmtKind::Continue => self.jump(self.innermost().head, pos),
        }
    }

    /// Lowers a statement whose paths join again: at `next`, or else at a new block.
    fn joining(&mut self, next: Option<Label>, name: Symbol, lower: impl FnOnce(&mut Self, Label)) {
        let end = next.unwrap_or_else(|| self.label(name));
        lower(self, end);
        if next.is_none() && self.is_reached[end] {
            self.current = Some(end);
        }
    }

    fn branch(&mut self, cond: &low::Expr, then: &[Stmt], otherwise: &[Stmt], end: Label) {
        let (test, pos) = (self.test(cond), cond.span.start);
        let arms = [(then, symbol!("then")), (otherwise, symbol!("else"))];
        let [yes, no] =
            arms.map(|(arm, name)| self.shortcut(arm, end).unwrap_or_else(|| self.label(name)));
        if yes == no {
            return self.jump(yes, pos);
        }
        self.close(Terminator::Branch { test, then: yes.into(), otherwise: no.into() }, pos);
        for (label, arm) in [(yes, then), (no, otherwise)] {
            if self.shortcut(arm, end).is_none() {
                self.block(label, arm, end);
                // A debugger must not seem to go back to the condition.
                self.jump(end, self.insts.last().map_or(pos, |inst| inst.pos));
            }
        }
    }

    /// Where an arm of an `if` leads, if it would be nothing but a jump.
    fn shortcut(&self, arm: &[Stmt], end: Label) -> Option<Label> {
        match arm {
            [] => Some(end),
            [Stmt { kind: StmtKind::Break, .. }] => Some(self.innermost().exit),
            [Stmt { kind: StmtKind::Continue, .. }] => Some(self.innermost().head),
            _ => None,
        }
    }

    /// Lowers statements that start at `label` and that may jump straight to `next` at their end.
    fn block(&mut self, label: Label, statements: &[Stmt], next: Label) {
        self.current = Some(label);
        self.statements(statements, Some(next));
    }

    fn innermost(&self) -> &Loop {
        self.loops.last().expect("a `break` or a `continue` is inside a loop")
    }

    fn label(&mut self, name: Symbol) -> Label {
        let label = self.labels.fresh(name);
        self.is_reached.insert(label, false);
        label
    }

    fn jump(&mut self, label: Label, pos: Pos) {
        self.close(Terminator::Jump { target: label.into() }, pos);
    }

    /// Ends the current block, if there is one.
    fn close(&mut self, end: Terminator, end_pos: Pos) {
        let Some(label) = self.current.take() else { return };
        end.targets().for_each(|target| self.is_reached[target.label] = true);
        let insts = self.insts.drain(..).collect();
        self.blocks.push(Block { label, params: Vec::new(), insts, end, end_pos });
    }
}

fn is_break(block: &[Stmt]) -> bool {
    matches!(block, [Stmt { kind: StmtKind::Break, .. }])
}
