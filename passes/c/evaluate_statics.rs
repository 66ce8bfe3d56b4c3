//! Evaluates the initialiser of each static variable, to numbers, strings, and addresses plus
//! offsets.
//!
//!     int a[4];              =>    int a[4];
//!     int *p = &a[1] + 1;          int *p = &a@8;
//!
//! Anything else is an error, since no code runs before `main`. As with gcc, the value of an
//! earlier `const` scalar may be used. A compound literal outside any function becomes a global of
//! its own.
//!
//! See the C17 standard, 6.6.

mod addresses;

use addresses::Addresses;
use rustc_hash::FxHashMap;

use crate::framework::{Context, Diagnostic, Name};
use crate::lang::c::converted::{self, Expr, ExprKind, Global, Init, Linkage, VisitMut};
use crate::lang::c::{Constant, Evaluator, Ident, Layouts, evaluated};
use crate::symbol;

#[sic::pass(known_as("constant evaluation", "static initialisation"))]
pub fn evaluate_statics(program: converted::Program, cx: &mut Context) -> evaluated::Program {
    let converted::Program { records, globals, functions, debug } = program;
    let addresses = Addresses::new(&globals);
    let mut statics =
        Statics { layouts: Layouts::new(&records), addresses, known: FxHashMap::default(), cx };
    let mut globals = hoist_literals(globals);
    globals.iter_mut().for_each(|global| statics.evaluate(global));
    evaluated::Program { records, globals, functions, debug }
}

fn hoist_literals(globals: Vec<Global>) -> Vec<Global> {
    let highest = globals.iter().map(|global| global.name.0.number).max().unwrap_or(0);
    let mut hoister = Hoister { globals: Vec::with_capacity(globals.len()), highest };
    for mut global in globals {
        // Inside a function a literal is automatic, even in the initialiser of a static.
        if global.name.has_linkage() {
            hoister.visit_global_mut(&mut global);
        }
        hoister.globals.push(global);
    }
    hoister.globals
}

struct Hoister {
    globals: Vec<Global>,
    highest: u32,
}

impl VisitMut for Hoister {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        converted::walk_expr_mut(self, expr);
        let ExprKind::Literal { init } = &mut expr.kind else { return };
        let init = Some(std::mem::replace(init, Init::Parts { parts: Vec::new() }));
        self.highest = self.highest.wrapping_add(1);
        let name = Ident(Name { text: symbol!("__literal"), number: self.highest });
        let (ty, span, linkage) = (expr.ty, expr.span, Linkage::Private);
        self.globals.push(Global { init, span, ..Global::new(name, name.into(), ty, linkage) });
        expr.kind = ExprKind::Var { name };
    }
}

struct Statics<'a> {
    layouts: Layouts,
    addresses: Addresses,
    /// The `const` scalars so far.
    known: FxHashMap<Ident, Expr>,
    cx: &'a mut Context,
}

impl Statics<'_> {
    fn evaluate(&mut self, global: &mut Global) {
        let Some(init) = &mut global.init else { return };
        let (errors, qualifiers) = (self.cx.error_count(), global.ty.qualifiers());
        self.visit_init_mut(init);
        let is_fixed =
            qualifiers.constant && !qualifiers.volatile && errors == self.cx.error_count();
        if let (Init::Whole { value }, true) =
            (init, is_fixed && global.ty.is_scalar() && !global.linking.weak)
        {
            self.known.insert(global.name, (**value).clone());
        }
    }

    fn constant(&self, expr: &Expr) -> Option<ExprKind> {
        let evaluator = Evaluator { layouts: &self.layouts, known: Some(&self.known) };
        match evaluator.value(expr).filter(|_| self.addresses.allow(expr, evaluator))? {
            Constant::Int(value) => Some(Expr::exact(value, expr.ty, expr.span).kind),
            Constant::Float(value) => Some(ExprKind::Float { bits: value.to_bits() }),
            Constant::LongFloat(value) => Some(Expr::long_double(value, expr.span).kind),
            Constant::Address(Expr { kind: ExprKind::Literal { .. }, .. }, _) => None,
            Constant::Address(base, offset) => {
                Some(ExprKind::Address { base: base.clone().into(), offset })
            }
        }
    }
}

impl VisitMut for Statics<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr.kind, ExprKind::Str { .. }) {
            return;
        }
        let Some(kind) = self.constant(expr) else {
            let message = "this is not a constant, so a static variable cannot start from it";
            return self.cx.report(Diagnostic::error(message).label(expr.span, ""));
        };
        expr.kind = kind;
    }
}
