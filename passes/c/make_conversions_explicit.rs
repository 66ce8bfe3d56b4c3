//! Writes out every implicit conversion as a cast.
//!
//!     char c; … c + 1L    =>    char c; … (long)c + 1l
//!
//! These are the integer promotions, the usual arithmetic conversions, the decay of arrays and
//! functions to pointers, and the conversion of what is assigned, passed or returned. A constant
//! just takes its new type.
//!
//! See Sandler, Writing a C Compiler, chapter 11, and the C17 standard, 6.3.

use rustc_hash::FxHashMap;

use crate::lang::c::cased::{
    self, Expr, ExprKind, Function, Global, Init, Stmt, StmtKind, VisitMut,
};
use crate::lang::c::{Ident, Layouts, Type, converted, rules};

const TYPED: &str = "the program is well typed";

#[sic::pass(known_as("implicit conversions", "type coercion", "usual arithmetic conversions"))]
pub fn make_conversions_explicit(mut program: cased::Program) -> converted::Program {
    let layouts = Layouts::new(&program.records);
    Converter { layouts, locals: FxHashMap::default(), result: Type::VOID }
        .visit_program_mut(&mut program);
    let cased::Program { records, globals, functions, debug } = program;
    converted::Program { records, globals, functions, debug }
}

struct Converter {
    layouts: Layouts,
    locals: FxHashMap<Ident, Type>,
    result: Type,
}

fn convert(expr: &mut Expr, to: Type) {
    if expr.ty.bare() != to.bare() {
        *expr = expr.take().converted(to.bare());
    }
}

fn decay(expr: &mut Expr) {
    convert(expr, expr.ty.value());
}

impl Converter {
    fn initialiser(&self, init: &mut Init, ty: Type) {
        match init {
            Init::Whole { value } if ty.is_scalar() => convert(value, ty),
            Init::Whole { .. } => {}
            Init::Parts { parts } => parts.iter_mut().for_each(|part| {
                self.initialiser(&mut part.init, self.layouts.part(ty, part.index).expect(TYPED).0);
            }),
        }
    }
}

impl VisitMut for Converter {
    fn visit_global_mut(&mut self, global: &mut Global) {
        cased::walk_global_mut(self, global);
        global.init.iter_mut().for_each(|init| self.initialiser(init, global.ty));
    }

    fn visit_function_mut(&mut self, function: &mut Function) {
        self.locals = function.locals.iter().map(|local| (local.name, local.ty)).collect();
        self.result = function.result;
        cased::walk_function_mut(self, function);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        cased::walk_stmt_mut(self, stmt);
        match &mut stmt.kind {
            StmtKind::Initialise { name, init } => self.initialiser(init, self.locals[name]),
            StmtKind::Return { value: Some(value) } => convert(value, self.result),
            StmtKind::ComputedGoto { address } => convert(address, Type::VOID.pointer()),
            StmtKind::If { cond, .. } => decay(cond),
            StmtKind::Loop { cond: Some(cond), .. } => decay(cond),
            StmtKind::Dispatch { value, .. } => convert(value, value.ty.promoted()),
            _ => {}
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        cased::walk_expr_mut(self, expr);
        match &mut expr.kind {
            ExprKind::Unary { op, operand } => {
                let (wanted, _) = rules::unary(*op, operand.ty).expect(TYPED);
                convert(operand, wanted);
            }
            ExprKind::Binary { op, left, right } => {
                let typing = rules::binary(*op, left.ty, right.ty).expect(TYPED);
                convert(left, typing.left);
                convert(right, typing.right);
            }
            ExprKind::Update { op, target, value, .. } => {
                let typing = rules::binary(*op, target.ty, value.ty).expect(TYPED);
                convert(value, typing.right);
            }
            ExprKind::Logical { left, right, .. } => {
                [left, right].into_iter().for_each(|it| decay(it))
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                decay(cond);
                convert(then, expr.ty);
                convert(otherwise, expr.ty);
            }
            ExprKind::Assign { value, .. }
            | ExprKind::Comma { right: value, .. }
            | ExprKind::Statements { value: Some(value), .. } => convert(value, expr.ty),
            ExprKind::Deref { pointer }
            | ExprKind::VaStart { list: pointer }
            | ExprKind::NextArg { list: pointer } => {
                decay(pointer);
            }
            ExprKind::Call { callee, args } => {
                let signature = callee.ty.callee().expect(TYPED);
                decay(callee);
                for (index, arg) in args.iter_mut().enumerate() {
                    convert(arg, signature.argument(index, arg.ty));
                }
            }
            ExprKind::Literal { init } => self.initialiser(init, expr.ty),
            _ => {}
        }
    }
}
