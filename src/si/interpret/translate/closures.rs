//! Function values, at every stage: each is an object with the address of a routine and its captures.
//!
//! A variable that a `Lambda` uses lives in an object of its own, which the closure refers to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Job, Translator, find};
use crate::any::{self, Binding, Expr, ExprKind, Function, Stmt, Visit};
use crate::interpret::code::{Check, Format, Lvalue, Op, Static, address_of};
use crate::{Local, Type};
use sic_core::framework::{Pos, Span, Symbol, Violation};
use sic_core::require;

/// The variables of one function that its closures use. No two of its variables have one name.
#[derive(Default)]
pub struct Sharing {
    pub shared: FxHashSet<Local>,
    /// What each `Lambda` uses from outside itself, by the address of its node.
    captures: FxHashMap<*const Expr, Vec<Local>>,
    /// How many closures enclose each declaration.
    depths: FxHashMap<Local, usize>,
    /// The closures around the node that is being visited, and what they are known to capture.
    open: Vec<(*const Expr, FxHashSet<Local>)>,
}

impl Sharing {
    pub fn of(function: &Function) -> Sharing {
        let mut sharing = Sharing::default();
        sharing.visit_function(function);
        sharing
    }
}

impl Visit<'_> for Sharing {
    fn visit_binding(&mut self, binding: &Binding) {
        self.depths.insert(binding.name, self.open.len());
    }

    fn visit_var(&mut self, name: &Local) {
        let depth = self.depths.get(name).copied().unwrap_or_default();
        for (lambda, known) in self.open.iter_mut().skip(depth).rev() {
            if !known.insert(*name) {
                break;
            }
            self.shared.insert(*name);
            self.captures.entry(*lambda).or_default().push(*name);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let outside = self.open.len();
        if let ExprKind::Lambda { .. } = expr.kind {
            self.open.push((expr, FxHashSet::default()));
        }
        any::walk_expr(self, expr);
        self.open.truncate(outside);
    }
}

impl<'a> Translator<'a> {
    pub(super) fn lambda(
        &mut self,
        node: &Expr,
        params: &'a [Binding],
        result: Type,
        block: &'a [Stmt],
        brace: Span,
    ) -> Result<Type, Violation> {
        let names = self.sharing.captures.remove(&std::ptr::from_ref(node)).unwrap_or_default();
        let types = params.iter().map(|param| param.ty).collect();
        let routine = self.add_routine(self.closure_name(), types, result, names.len());
        self.start_closure(routine);
        let mut captures = Vec::new();
        for name in names {
            let (slot, variable) = self.scope.resolve(name)?;
            require!(variable.is_shared, "a closure cannot use `{name}`");
            captures.push(variable);
            self.emit(Op::Copy(1));
            self.emit(Op::Load(Lvalue::Slot(slot)));
            self.set_word(captures.len());
        }
        self.jobs.push(Job { routine, body: Body::Written { params, captures, block, brace } });
        Ok(self.type_of(routine))
    }

    /// A function's name as a value: a closure that calls it, since it may be built in or in C.
    pub(super) fn function_value(
        &mut self,
        name: Symbol,
        ty: Type,
        pos: Pos,
    ) -> Result<Type, Violation> {
        let Type::Function { params, result } = ty else {
            return Err(Violation::new(format!("the function `{name}` is no {ty}")));
        };
        let routine = self.add_routine(self.closure_name(), params.to_vec(), *result, 0);
        self.jobs.push(Job { routine, body: Body::Forward(name, pos) });
        self.push_static(Static::Closure(routine));
        Ok(ty)
    }

    pub(super) fn closure(&mut self, name: Symbol, values: &'a [Expr]) -> Result<Type, Violation> {
        let (routine, captures) = find(&self.closures, name, "closure")?;
        require!(values.len() == captures.len(), "`{name}` has {} captures", captures.len());
        self.start_closure(routine);
        for (position, (value, capture)) in values.iter().zip(captures).enumerate() {
            self.emit(Op::Copy(1));
            self.expect(value, capture.ty)?;
            self.set_word(1 + position);
        }
        Ok(self.type_of(routine))
    }

    /// Pushes a closure whose captures are still to be set.
    fn start_closure(&mut self, routine: usize) {
        let captures = self.code.routines[routine].captures;
        if captures == 0 {
            return self.push_static(Static::Closure(routine));
        }
        self.emit(Op::Allocate(1 + captures));
        self.emit(Op::Copy(1));
        self.emit(Op::Push(address_of(routine)));
        self.set_word(0);
    }

    fn set_word(&mut self, position: usize) {
        self.emit(Op::Store(Lvalue::Word(position, Format::of(Type::Long), Check::Raw)));
    }

    /// In a trace, a closure that has no name yet goes by the function that it is written in.
    fn closure_name(&self) -> Symbol {
        self.owner.unwrap_or(sic_core::symbol!("closure"))
    }

    fn type_of(&self, routine: usize) -> Type {
        let routine = &self.code.routines[routine];
        Type::function(routine.params.iter().copied(), routine.result)
    }
}
