//! The rules of the languages that still hold declarations as they were written.

use rustc_hash::FxHashSet;

use crate::any::{
    self, Attribute, Base, Declarator, Enumerator, Expr, ExprKind, Program, Step, Stmt, StmtKind,
    Storage, TypeName, Visit,
};
use crate::stages::Stage;
use crate::tokens::verify_name;
use crate::{Ident, Kind};
use sic_core::framework::{Name, Verdict, Violation};
use sic_core::require;

pub(super) fn program(program: &Program, stage: Stage) -> Verdict {
    let (declared, in_function, verdict) = (FxHashSet::default(), false, Ok(()));
    let mut walker = Walker { stage, declared, in_function, verdict };
    for item in program.items.iter().flatten() {
        let is_allowed = is_declaration(item) || matches!(item.kind, StmtKind::Define { .. });
        require!(is_allowed, "a statement is outside any function");
        walker.visit_stmt(item);
    }
    walker.verdict
}

fn is_declaration(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Declare { .. } | StmtKind::Assert { .. })
}

struct Walker {
    stage: Stage,
    declared: FxHashSet<Ident>,
    in_function: bool,
    /// The first rule that is broken.
    verdict: Verdict,
}

impl Walker {
    fn require(&mut self, holds: bool, message: impl FnOnce() -> String) {
        if !holds && self.verdict.is_ok() {
            self.verdict = Err(Violation::new(message()));
        }
    }

    fn declare(&mut self, name: Ident, may_repeat: bool) {
        let is_new = self.declared.insert(name);
        let is_allowed = is_new || may_repeat || name.has_linkage() || self.stage == Stage::Surface;
        self.require(is_allowed, || format!("`{name}` is declared twice"));
    }

    fn used(&mut self, name: Ident) {
        let is_declared = self.stage == Stage::Surface || self.declared.contains(&name);
        self.require(is_declared, || format!("`{name}` is not declared"));
    }

    fn numbered(&mut self, name: Ident) {
        self.require(self.stage == Stage::Surface || !name.has_linkage(), || {
            format!("`{name}` has no number")
        });
    }
}

impl Visit<'_> for Walker {
    fn visit_var(&mut self, name: &Ident) {
        if self.verdict.is_ok() {
            self.verdict = verify_name(name.text().as_str());
        }
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Declare { specifiers, declarators } => {
                let is_typedef = specifiers.storage == Some(Storage::Typedef);
                self.visit_specifiers(specifiers);
                for declarator in declarators {
                    declarator.name.into_iter().for_each(|name| self.declare(name, is_typedef));
                    self.visit_declarator(declarator);
                }
            }
            StmtKind::Define { head, body, .. } => {
                let Declarator { name, steps, .. } = &head.declarator;
                let is_function =
                    name.is_some() && matches!(steps.first(), Some(Step::Function { .. }));
                self.require(is_function, || {
                    "a definition is not of a function with a name".to_owned()
                });
                let is_nested = std::mem::replace(&mut self.in_function, true);
                self.require(!is_nested || self.stage == Stage::Surface, || {
                    "a definition is inside another".to_owned()
                });
                self.visit_type_name(head);
                self.visit_block(body);
                self.in_function = is_nested;
            }
            _ => any::walk_stmt(self, stmt),
        }
    }

    fn visit_type_name(&mut self, of: &TypeName) {
        of.declarator.name.into_iter().for_each(|name| self.declare(name, false));
        any::walk_type_name(self, of);
    }

    fn visit_step(&mut self, step: &Step) {
        if let Step::Function { params, .. } = step {
            params
                .iter()
                .filter_map(|param| param.declarator.name)
                .for_each(|name| self.numbered(name));
        }
        any::walk_step(self, step);
    }

    fn visit_enumerator(&mut self, enumerator: &Enumerator) {
        any::walk_enumerator(self, enumerator);
        self.numbered(enumerator.name);
        self.declare(enumerator.name, false);
    }

    fn visit_base(&mut self, base: &Base) {
        match base {
            Base::Named { name } => self.used(*name),
            Base::Keywords { ty } => {
                let is_basic =
                    ty.is_arithmetic() || matches!(ty.kind(), Kind::Void | Kind::Unsupported(_));
                self.require(is_basic || ty.is_nullptr(), || format!("no keywords name `{ty}`"));
            }
            Base::Record { tag, members, .. } => {
                self.numbered(*tag);
                self.require(members.iter().flatten().all(is_declaration), || {
                    format!("`{tag}` holds a statement")
                });
            }
            Base::Enum { tag, .. } => self.numbered(*tag),
            Base::OfExpr { .. } | Base::OfType { .. } | Base::Unqualified { .. } => {}
        }
        any::walk_base(self, base);
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if let Attribute::LinkedAs { symbol } = attribute {
            self.require(Name::is_well_formed(symbol.as_str()), || {
                format!("{symbol:?} cannot be a symbol")
            });
        }
        any::walk_attribute(self, attribute);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let suits = match expr.kind {
            ExprKind::Integer { of, value } => of.is_integer() || (of.is_nullptr() && value == 0),
            ExprKind::Floating { of, .. } => of.as_floating().is_some(),
            ExprKind::Text { value, of } => of.as_integer().is_some_and(|unit| {
                let length = value.to_vec().len();
                length > 0 && length % unit.bytes() as usize == 0
            }),
            ExprKind::Update { op, .. } | ExprKind::Increment { op, .. } => !op.is_comparison(),
            ExprKind::Var { name } => {
                self.used(name);
                true
            }
            _ => true,
        };
        self.require(suits, || format!("`{}` is malformed", super::super::print::excerpt(expr)));
        any::walk_expr(self, expr);
    }
}
