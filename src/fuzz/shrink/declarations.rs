//! Edits of what a program declares, other than the insides of its functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::{self, Substitute};
use super::{Choice, placeholder};
use sic_core::framework::Symbol;
use sic_si::MAIN;
use sic_si::surface::{self, Expr, ExprKind, Global, Member, Program, StmtKind, Visit, VisitMut};

/// Removes every function, global and constant whose name `main` does not lead to.
pub fn remove_unreachable(program: &mut Program, choice: &mut Choice) {
    if !choice.take() {
        return;
    }
    let mut leads_to: FxHashMap<Symbol, Mentions> = FxHashMap::default();
    for function in &program.functions {
        leads_to.entry(function.name).or_default().visit_function(function);
    }
    for global in program.constants.iter().chain(&program.globals) {
        leads_to.entry(global.name).or_default().visit_global(global);
    }
    let (mut reached, mut pending) = (FxHashSet::default(), vec![Symbol::new(MAIN)]);
    while let Some(name) = pending.pop() {
        reached.insert(name);
        pending.extend(leads_to.remove(&name).unwrap_or_default().0);
    }
    program.functions.retain(|function| reached.contains(&function.name));
    program.externs.retain(|function| reached.contains(&function.name));
    program.constants.retain(|constant| reached.contains(&constant.name));
    program.globals.retain(|global| reached.contains(&global.name));
}

/// The names of the functions and variables that some code mentions.
#[derive(Default)]
struct Mentions(Vec<Symbol>);

impl Visit<'_> for Mentions {
    fn visit_var(&mut self, name: &Symbol) {
        self.0.push(*name);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::Call { function, .. } | ExprKind::Method { function, .. } = expr.kind {
            self.0.push(function);
        }
        surface::walk_expr(self, expr);
    }
}

/// Removes one of several functions with the same name, or a struct, and changes nothing else.
pub fn remove_unused(program: &mut Program, choice: &mut Choice) {
    let mut namesakes: FxHashMap<Symbol, usize> = FxHashMap::default();
    program.functions.iter().for_each(|function| *namesakes.entry(function.name).or_default() += 1);
    program.functions.retain(|function| namesakes[&function.name] == 1 || !choice.take());
    program.structs.retain(|_| !choice.take());
}

/// Removes a global or a constant. Its initialiser stands in for it.
pub fn inline_global(program: &mut Program, choice: &mut Choice) {
    let lists = [&mut program.constants, &mut program.globals];
    let chosen = lists.into_iter().find_map(|list| Some(list.remove(choice.among(0..list.len())?)));
    let Some(Global { name, init, .. }) = chosen else { return };
    Substitute { values: vec![(name, init)] }.visit_program_mut(program);
}

/// Removes a field, from every struct that has one of its name. A literal stands in for it.
pub fn remove_field(program: &mut Program, choice: &mut Choice) {
    let fields = program.structs.iter().flat_map(|declared| &declared.fields);
    let Some(&Member { name, ty, .. }) = choice.among(fields) else { return };
    let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Field { field, .. } if field == name);
    for declared in &mut program.structs {
        declared.fields.retain(|field| field.name != name);
    }
    walk::blocks(program, |block| {
        block.retain(|stmt| match &stmt.kind {
            StmtKind::Store { target, .. } | StmtKind::Update { target, .. } => !is_it(target),
            _ => true,
        });
    });
    walk::expressions(program, |expr| {
        if is_it(expr) {
            *expr = placeholder(ty);
        } else if let ExprKind::New { fields, .. } = &mut expr.kind {
            fields.retain(|field| field.name != name);
        }
    });
}

pub fn remove_export(program: &mut Program, choice: &mut Choice) {
    for function in &mut program.functions {
        function.export.take_if(|_| choice.take());
    }
}
