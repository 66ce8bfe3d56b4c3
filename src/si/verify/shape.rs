//! The rules of every tree: names and types can be written, each form stands where it has a
//! meaning, and nesting is bounded.

use std::fmt::Display;

use rustc_hash::FxHashSet;

use super::{Stage, at};
use crate::any::{self, Binding, Block, Expr, ExprKind, Function, Global, Member};
use crate::any::{Extern, Program, Stmt, StmtKind, Struct, Visit};
use crate::tokens::verify_name;
use crate::{Local, MAX_DEPTH, MAX_MANGLED_LENGTH, MAX_TYPE_DEPTH, Runtime, Type};
use sic_core::framework::{Name, Span, Symbol, Verdict, Violation};
use sic_core::require;

pub(super) fn verify(program: &Program, stage: Stage) -> Verdict {
    let structs = program.structs.iter().map(|declared| Type::Struct { name: declared.name });
    // A pass may turn one level into two, and add a few of its own.
    let limit = if stage == Stage::Surface { MAX_DEPTH } else { 2 * MAX_DEPTH + 200 };
    let mut shape = Shape {
        stage,
        limit,
        good_types: structs.collect(),
        depth: 0,
        in_loop: false,
        in_global: false,
        current_span: Span::default(),
        verdict: Ok(()),
    };
    for constant in program.constants.iter().flatten() {
        shape.check(&constant.name, constant.span, |shape| shape.value_type(constant.ty));
    }
    shape.visit_program(program);
    shape.verdict
}

struct Shape {
    stage: Stage,
    limit: usize,
    /// The declared structs, and the types that have been found to be well formed.
    good_types: FxHashSet<Type>,
    depth: usize,
    in_loop: bool,
    in_global: bool,
    /// The statement or declaration being visited.
    current_span: Span,
    verdict: Verdict,
}

impl Shape {
    fn check(&mut self, node: &impl Display, span: Span, rules: impl FnOnce(&mut Self) -> Verdict) {
        if self.verdict.is_ok() {
            self.verdict = rules(self).map_err(at(node, span));
        }
    }

    fn nested(&mut self, visit: impl FnOnce(&mut Shape)) {
        if self.depth > self.limit && self.verdict.is_ok() {
            let violation = Violation::new(format!("the tree is more than {} deep", self.limit));
            self.verdict = Err(violation.at("…", self.current_span));
        }
        if self.verdict.is_ok() {
            self.depth += 1;
            visit(self);
            self.depth -= 1;
        }
    }

    fn result_type(&mut self, ty: Type) -> Verdict {
        if ty == Type::Void { Ok(()) } else { self.value_type(ty) }
    }

    fn value_type(&mut self, ty: Type) -> Verdict {
        if ty.is_scalar() || self.good_types.contains(&ty) {
            return Ok(());
        }
        let depth = ty.depth() - usize::from(matches!(ty, Type::Box { .. }));
        require!(depth <= MAX_TYPE_DEPTH, "a type is more than {MAX_TYPE_DEPTH} deep");
        match ty {
            Type::Void => return Err(Violation::new("only a result can be `void`")),
            Type::Unknown => return Err(Violation::new("a type is left out")),
            Type::Struct { name } => {
                return Err(Violation::new(format!("there is no struct `{name}`")));
            }
            Type::Box { content } => {
                require!(self.stage >= Stage::Boxed, "this language has no boxes");
                require!(!matches!(*content, Type::Box { .. }), "a box holds a box");
                self.value_type(*content)?;
            }
            Type::Array { element } => {
                require!(!matches!(*element, Type::Box { .. }), "an array holds a box");
                self.value_type(*element)?;
            }
            Type::Function { params, result } => {
                params.iter().try_for_each(|&param| self.value_type(param))?;
                self.result_type(*result)?;
            }
            _ => {}
        }
        self.good_types.insert(ty);
        Ok(())
    }

    /// Before `type-check`, which reports it, a variable may be `void`.
    fn variable_type(&mut self, ty: Type) -> Verdict {
        let is_open = self.stage < Stage::Typed && matches!(ty, Type::Void | Type::Unknown);
        if is_open { Ok(()) } else { self.value_type(ty) }
    }

    fn header(&mut self, params: &[Binding], result: Type) -> Verdict {
        require!(params.iter().all(|it| it.ty != Type::Unknown), "a parameter has no type");
        self.result_type(result)
    }

    fn function_name(&self, name: Symbol) -> Verdict {
        let text = name.as_str();
        if self.stage < Stage::Mangled {
            return verify_name(text);
        }
        let is_good = Name::is_well_formed(text) && text.len() <= MAX_MANGLED_LENGTH;
        require!(is_good, "{text:?} cannot be a function's name");
        Ok(())
    }

    fn statement(&mut self, stmt: &StmtKind) -> Verdict {
        use ExprKind::*;
        let is_place = |target: &Expr| {
            matches!(target.kind, Global { .. } | Field { .. } | Index { .. } | Unbox { .. })
                || matches!(target.kind, RawField { .. } | RawIndex { .. } | Memory { .. })
        };
        match stmt {
            StmtKind::Break | StmtKind::Continue => {
                require!(self.in_loop, "there is no loop to leave");
            }
            StmtKind::Store { target, .. } => {
                require!(is_place(target), "a `Store` cannot write there");
            }
            StmtKind::Update { target, op, .. } => {
                require!(
                    is_place(target) || matches!(target.kind, Var { .. }),
                    "nothing can write there"
                );
                require!(!op.compares(), "`{op}` has no compound assignment");
            }
            _ => {}
        }
        Ok(())
    }

    fn expression(&mut self, expr: &Expr) -> Verdict {
        use ExprKind::*;
        expr.ty.map_or(Ok(()), |ty| self.result_type(ty))?;
        match expr.kind {
            _ if !self.in_global => {}
            Int { .. } | Bool { .. } | Char { .. } | Str { .. } | Null => {}
            _ if self.stage >= Stage::Evaluated => {
                return Err(Violation::new("this is no literal"));
            }
            Unary { .. } | Binary { .. } | Logical { .. } | Cast { .. } | Constant { .. } => {}
            Var { .. } if self.stage == Stage::Surface => {}
            Global { .. } if self.stage == Stage::Unique => {}
            _ => return Err(Violation::new("this is no constant expression")),
        }
        match &expr.kind {
            Call { function, .. }
                if self.stage >= Stage::Primitive && Runtime::named(*function).is_some() =>
            {
                Ok(())
            }
            Call { function, .. } | Method { function, .. } => self.function_name(*function),
            Global { name } | Field { field: name, .. } => verify_name(name.as_str()),
            New { name, fields } => {
                fields.iter().try_for_each(|field| verify_name(field.name.as_str()))?;
                self.value_type(Type::Struct { name: *name })
            }
            Cast { to: ty, .. } => self.result_type(*ty),
            NewArray { element, .. } => self.value_type(Type::array(*element)),
            Lambda { params, result, .. } => self.header(params, *result),
            Contested { variable, call } => {
                require!(
                    matches!(variable.kind, Var { .. } | Global { .. }),
                    "this is no variable"
                );
                require!(
                    matches!(call.kind, Call { .. } | Method { .. }),
                    "this is no call by name"
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Visit<'_> for Shape {
    fn visit_struct(&mut self, declared: &Struct) {
        let Struct { name, span, .. } = *declared;
        self.check(&name, span, |_| {
            require!(Type::named(name) == Type::Struct { name }, "`{name}` is a built-in type");
            verify_name(name.as_str())
        });
        any::walk_struct(self, declared);
    }

    fn visit_member(&mut self, member: &Member) {
        self.check(member, member.span, |shape| {
            verify_name(member.name.as_str()).and_then(|()| shape.value_type(member.ty))
        });
    }

    fn visit_extern(&mut self, function: &Extern) {
        self.check(&function.name, function.span, |shape| {
            shape.function_name(function.name)?;
            verify_name(function.symbol.as_str()).and_then(|()| shape.result_type(function.result))
        });
        any::walk_extern(self, function);
    }

    fn visit_global(&mut self, global: &Global) {
        self.check(&global.name, global.span, |shape| {
            require!(global.ty != Type::Void, "only a result can be `void`");
            verify_name(global.name.as_str()).and_then(|()| shape.variable_type(global.ty))
        });
        (self.current_span, self.in_global) = (global.span, true);
        self.visit_expr(&global.init);
        self.in_global = false;
    }

    fn visit_function(&mut self, function: &Function) {
        if self.verdict.is_err() {
            return;
        }
        self.check(&format_args!("fn {}", function.name), function.span, |shape| {
            shape.function_name(function.name)?;
            function.export.map_or(Ok(()), |name| verify_name(name.as_str()))?;
            shape.header(&function.params, function.result)
        });
        function.params.iter().for_each(|param| self.visit_binding(param));
        any::walk_block(self, &function.body);
        self.verdict = self.verdict.clone().map_err(|broken| broken.in_function(function.name));
    }

    fn visit_block(&mut self, block: &Block) {
        self.nested(|shape| any::walk_block(shape, block));
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        use StmtKind::{For, ForEach, Loop, While};
        self.current_span = stmt.span;
        self.check(stmt, stmt.span, |shape| shape.statement(&stmt.kind));
        let outer = self.in_loop;
        self.in_loop |=
            matches!(stmt.kind, While { .. } | For { .. } | ForEach { .. } | Loop { .. });
        any::walk_stmt(self, stmt);
        self.in_loop = outer;
    }

    fn visit_binding(&mut self, binding: &Binding) {
        self.current_span = binding.span;
        self.check(binding, binding.span, |shape| shape.variable_type(binding.ty));
        any::walk_binding(self, binding);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let outer = std::mem::take(&mut self.in_loop);
        self.nested(|shape| {
            shape.check(expr, expr.span, |shape| shape.expression(expr));
            any::walk_expr(shape, expr);
        });
        self.in_loop = outer;
    }

    fn visit_var(&mut self, var: &Local) {
        let text = var.0.text.as_str();
        self.check(var, self.current_span, |shape| {
            if shape.stage == Stage::Surface { verify_name(text) } else { Ok(()) }
        });
    }
}
