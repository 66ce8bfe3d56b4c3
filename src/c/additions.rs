//! The locals and the outside functions that a pass adds to a typed program.
//!
//! A pass that spells out one of C's harder features needs places for values that it uses twice,
//! and calls functions that the source never declared. It collects both here as it rewrites.

use indexmap::IndexMap;

use super::typed::{Binding, Expr, ExprKind, Function, Global, Linkage};
use super::{Arity, Ident, Signature, Type};
use sic_core::framework::{Name, Span, Supply, Symbol};

/// What a pass has added so far.
pub struct Additions {
    text: Symbol,
    supply: Supply<Ident>,
    locals: Vec<Binding>,
    imports: IndexMap<(Symbol, Type), Ident>,
}

impl Additions {
    /// Every new name is `text` with a number. No other pass may use the same text, and it starts
    /// with two underscores so that no program does.
    pub fn new(text: &str) -> Additions {
        let (supply, locals, imports) = Default::default();
        Additions { text: Symbol::new(text), supply, locals, imports }
    }

    /// A name for a label, a record or a variable.
    pub fn name(&mut self) -> Ident {
        self.supply.fresh(self.text)
    }

    /// A new local of the function that is being rewritten.
    pub fn local(&mut self, ty: Type, span: Span) -> Expr {
        let name = self.name();
        self.locals.push(Binding::new(name, ty));
        Expr { kind: ExprKind::Var { name }, ty, span }
    }

    /// Keeps `value` in a new local. It gives the assignment, and then the local.
    pub fn save(&mut self, value: Expr) -> (Expr, Expr) {
        let local = self.local(value.ty.bare(), value.span);
        (local.clone().assigned(value), local)
    }

    /// Rewrites an lvalue so that it can be evaluated twice: `a[i++].m` becomes `(*p).m`. It gives
    /// the assignment `p = &a[i++]` that must come first, if one is needed.
    pub fn pin(&mut self, place: &mut Expr) -> Option<Expr> {
        match &mut place.kind {
            ExprKind::Var { .. } => None,
            // A bit-field has no address, but its record does.
            ExprKind::Field { base, .. } => self.pin(base),
            _ => {
                let (assignment, pointer) = self.save(place.take().address());
                *place = pointer.deref();
                Some(assignment)
            }
        }
    }

    /// A call of an outside function, whose parameters have the types of `args`.
    pub fn call(&mut self, symbol: Symbol, args: Vec<Expr>, result: Type, span: Span) -> Expr {
        let params = args.iter().map(|arg| arg.ty.bare()).collect();
        let ty = Type::function(Signature { result, params, arity: Arity::Fixed });
        let fresh = || {
            let number = Name::from(self.supply.fresh(self.text)).number;
            Ident(Name { text: symbol, number })
        };
        let name = *self.imports.entry((symbol, ty)).or_insert_with(fresh);
        let callee = Expr { kind: ExprKind::Var { name }, ty, span }.converted(ty.pointer());
        Expr { kind: ExprKind::Call { callee: Box::new(callee), args }, ty: result, span }
    }

    /// Gives `function` the locals that were made since the last function.
    pub fn declare_locals(&mut self, function: &mut Function) {
        function.locals.append(&mut self.locals);
    }

    /// Declares the outside functions that were called.
    pub fn declare_imports(self, globals: &mut Vec<Global>) {
        let imports = self.imports.into_iter();
        globals.extend(
            imports.map(|((symbol, ty), name)| Global::new(name, symbol, ty, Linkage::Imported)),
        );
    }
}
