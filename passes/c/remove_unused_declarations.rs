//! Drops the functions, variables and records that nothing exported or `used` can reach.
//!
//!     static int one(void) { return 1; }    =>    int two(void) { return 2; }
//!     int two(void) { return 2; }
//!
//! Headers bring many, among them `static inline` functions that sic might not support. The pass
//! marks what is reachable from those roots, as a mark-and-sweep garbage collector does, and drops
//! the rest.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::c::evaluated::{self, Binding, Expr, ExprKind, Linkage, Program, Visit};
use crate::lang::c::{Flag, Ident, Type, needed};

#[sic::pass(known_as("tree shaking"))]
pub fn remove_unused_declarations(mut program: Program) -> needed::Program {
    let mut uses = Uses::default();
    uses.follow_names(&program);
    uses.follow_types(&program);
    program.globals.retain(|global| uses.names.contains(&global.name));
    program.functions.retain(|function| uses.names.contains(&function.name));
    program.records.retain(|record| uses.types.contains(&record.ty));
    let Program { records, globals, functions, debug } = program;
    needed::Program { records, globals, functions, debug }
}

#[derive(Default)]
struct Uses {
    names: FxHashSet<Ident>,
    unvisited_names: Vec<Ident>,
    types: FxHashSet<Type>,
    unvisited_types: Vec<Type>,
}

impl Uses {
    fn name(&mut self, name: Ident) {
        if self.names.insert(name) {
            self.unvisited_names.push(name);
        }
    }

    fn ty(&mut self, ty: Type) {
        if !ty.is_arithmetic() && self.types.insert(ty) {
            self.unvisited_types.push(ty);
        }
    }

    fn follow_names(&mut self, program: &Program) {
        let globals: FxHashMap<_, _> = program.globals.iter().map(|it| (it.name, it)).collect();
        let functions: FxHashMap<_, _> = program.functions.iter().map(|it| (it.name, it)).collect();
        for global in &program.globals {
            if global.linkage == Linkage::Exported || global.flags.has(Flag::Used) {
                self.name(global.name);
            }
        }
        while let Some(name) = self.unvisited_names.pop() {
            if let Some(global) = globals.get(&name) {
                self.ty(global.ty);
                self.visit_global(global);
            }
            if let Some(function) = functions.get(&name) {
                self.ty(function.result);
                self.visit_function(function);
            }
        }
    }

    fn follow_types(&mut self, program: &Program) {
        let records: FxHashMap<_, _> = program.records.iter().map(|it| (it.ty, it)).collect();
        while let Some(ty) = self.unvisited_types.pop() {
            let members = records.get(&ty).into_iter().flat_map(|record| &record.members);
            let parts = members.map(|member| member.ty).chain(ty.kind().inner_types());
            parts.chain([ty.unqualified()]).for_each(|part| self.ty(part));
        }
    }
}

impl Visit<'_> for Uses {
    fn visit_binding(&mut self, binding: &Binding) {
        self.ty(binding.ty);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::Var { name } = expr.kind {
            self.name(name);
        }
        self.ty(expr.ty);
        evaluated::walk_expr(self, expr);
    }
}
