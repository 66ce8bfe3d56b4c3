//! With `-g`, describes the program's variables and their types for a debugger.
//!
//! Earlier passes have added temporaries, which a debugger should not show. A variable of the source
//! is told from those by the span of its binding, which covers its name in its declaration.

mod types;

use types::Describer;

use super::symbols::global_symbol;
use crate::framework::{Pos, Sources, Span};
use crate::lang::si::low::{self, Binding, Stmt, StmtKind};
use crate::lang::si::{Type, symbol_of};
use crate::lang::tac::Var;
use crate::lang::tac::debug::{Access, Location, Subprogram, Unit, Variable};

pub(super) fn describe(program: &low::Program, sources: &Sources) -> Unit {
    let (mut describer, mut unit) = (Describer::new(&program.structs), Unit::default());
    for &low::Global { name, ty, span, .. } in &program.globals {
        let location = Location::Static { symbol: global_symbol(name) };
        unit.globals.push(Variable { name, ty: describer.ty(ty), location, pos: span.start });
    }
    for function in &program.functions {
        let (result, span) = (describer.ty(function.result), function.span.to(function.end_span));
        let written = function.params.iter().filter(|param| param.span != function.span);
        let body = written.clone().map(|param| param.span.end).max().unwrap_or_default();
        let subprogram = Subprogram::new(symbol_of(function.name), result, span, body);
        let describer = &mut describer;
        let mut collector = Collector { function, sources, describer, subprogram };
        for param in written {
            if collector.spells_name(param) {
                let param = collector.variable(param);
                collector.subprogram.params.push(param);
            }
        }
        collector.block(&function.body, 0, span.end);
        unit.functions.push(collector.subprogram);
    }
    Unit { types: describer.types, ..unit }
}

/// Collects the variables of one function.
struct Collector<'a, 'program> {
    function: &'a low::Function,
    sources: &'a Sources,
    describer: &'a mut Describer<'program>,
    subprogram: Subprogram,
}

impl Collector<'_, '_> {
    /// Reads a block that lies in the scope at the position `scope`, and whose text stops at `end`.
    fn block(&mut self, block: &[Stmt], mut scope: usize, end: Pos) {
        for stmt in block {
            if let StmtKind::Let { binding, .. } = &stmt.kind {
                scope = self.declare(binding, stmt.span, scope, end);
            }
            for inner in blocks(stmt) {
                self.block(inner, scope, end_of(inner));
            }
        }
    }

    /// Notes the variable of a `let`, and returns the scope of the statements after it.
    fn declare(&mut self, binding: &Binding, statement: Span, scope: usize, end: Pos) -> usize {
        let name = binding.name.0.text;
        let is_same = |param: &Variable| (param.name, param.pos) == (name, binding.span.start);
        if let Some(position) = self.subprogram.params.iter().position(is_same) {
            // A parameter that is assigned and captured has moved into a box.
            if let Type::Box { .. } = binding.ty {
                self.subprogram.params[position] = self.variable(binding);
            }
        } else if statement == self.function.span && binding.span != statement {
            // The code of a closure opens by loading the variables that it has captured.
            let capture = self.variable(binding);
            self.subprogram.scopes[0].variables.push(capture);
        } else if binding.span != statement && self.spells_name(binding) {
            // The variable is visible from the next statement on, so it opens a scope of its own.
            let inner = self.subprogram.add_scope(scope, Span { start: statement.end, end });
            let variable = self.variable(binding);
            self.subprogram.scopes[inner].variables.push(variable);
            return inner;
        }
        scope
    }

    fn spells_name(&self, Binding { name, span, .. }: &Binding) -> bool {
        let length = span.end.0.saturating_sub(span.start.0) as usize;
        let found = self.sources.find(span.start);
        found.and_then(|(file, at)| file.text.get(at..at + length)) == Some(name.0.text.as_str())
    }

    fn variable(&mut self, &Binding { name, ty, span }: &Binding) -> Variable {
        let (ty, access) = match ty {
            Type::Box { content } => (*content, Access::Indirect {}),
            _ => (ty, Access::Direct {}),
        };
        let location = Location::Local { name: Var(name.0), access };
        Variable { name: name.0.text, ty: self.describer.ty(ty), location, pos: span.start }
    }
}

/// The blocks that lie directly in a statement.
fn blocks(stmt: &Stmt) -> impl Iterator<Item = &[Stmt]> {
    let blocks: [&[Stmt]; 2] = match &stmt.kind {
        StmtKind::If { then, otherwise, .. } => [then, otherwise],
        StmtKind::Loop { body } | StmtKind::Scope { body } => [body, &[]],
        _ => [&[], &[]],
    };
    blocks.into_iter()
}

/// Where the text of a block's statements stops.
fn end_of(block: &[Stmt]) -> Pos {
    block.iter().map(|stmt| stmt.span.end).max().unwrap_or_default()
}
