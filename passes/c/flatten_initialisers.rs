//! Turns each nested initialiser into a list of values, each with its offset in the object.
//!
//!     int a[2][3] = {[1] = {[0] = 7}};    =>    int a[2][3] = {@12 = 7};
//!
//! A string loses a terminator that its array has no room for.
//!
//! See the C17 standard, 6.7.9.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Pass, Span};
use crate::lang::c::flat::{
    self, Expr, ExprKind, Function, Global, Init, Piece, Program, Rewrite, Spot, StmtKind,
};
use crate::lang::c::{Bytes, Ident, Layouts, Type, supported};

#[sic::pass]
pub struct FlattenInitialisers;

impl Pass for FlattenInitialisers {
    const NAME: &'static str = "flatten-initialisers";
    type Input = supported::Program;
    type Output = Program;

    fn run(&self, program: supported::Program, _: &mut Context) -> Result<Program, Error> {
        let layouts = Layouts::new(&program.records);
        Ok(Flattener { layouts, locals: FxHashMap::default(), object: Type::VOID }
            .rewrite_program(program))
    }
}

struct Flattener {
    layouts: Layouts,
    locals: FxHashMap<Ident, Type>,
    /// The type of what the next initialiser is for.
    object: Type,
}

impl Flattener {
    fn flatten(&mut self, init: supported::Init) -> Init {
        let mut pieces = Vec::new();
        self.gather(
            init,
            self.object,
            Spot { offset: 0, bits: None, in_union: false },
            &mut pieces,
        );
        Init::Pieces { pieces }
    }

    fn gather(&mut self, init: supported::Init, ty: Type, mut spot: Spot, pieces: &mut Vec<Piece>) {
        // What has `may_alias` can be read as another type, just as if it were in a union.
        spot.in_union |= ty.qualifiers().may_alias;
        let parts = match init {
            supported::Init::Parts { parts } => parts,
            supported::Init::Whole { value } => {
                let value = self.rewrite_expr(*value);
                return pieces.push(Piece { spot, value: self.fitted(value, ty) });
            }
        };
        for part in parts {
            let (ty, inner) =
                self.layouts.part(ty, part.index).expect("a part is within its object");
            let (offset, in_union) = (spot.offset + inner.offset, spot.in_union || inner.in_union);
            self.gather(part.init, ty, Spot { offset, bits: inner.bits, in_union }, pieces);
        }
    }

    fn fitted(&self, value: Expr, ty: Type) -> Expr {
        match (&value.kind, self.layouts.size(ty)) {
            (ExprKind::Str { value: text }, Some(room))
                if Some(room) < self.layouts.size(value.ty) =>
            {
                let kind = ExprKind::Str { value: Bytes::new(&text.to_vec()[..room as usize]) };
                Expr { kind, ty, ..value }
            }
            _ => value,
        }
    }
}

impl Rewrite for Flattener {
    fn rewrite_global(&mut self, global: supported::Global) -> Global {
        self.object = global.ty;
        flat::rebuild_global(self, global)
    }

    fn rewrite_function(&mut self, function: supported::Function) -> Function {
        self.locals = function.locals.iter().map(|local| (local.name, local.ty)).collect();
        flat::rebuild_function(self, function)
    }

    fn rewrite_stmt_initialise(&mut self, name: Ident, init: supported::Init) -> StmtKind {
        self.object = self.locals[&name];
        flat::rebuild_stmt_initialise(self, name, init)
    }

    fn rewrite_expr(&mut self, expr: supported::Expr) -> Expr {
        self.object = expr.ty;
        flat::rebuild_expr(self, expr)
    }

    fn rewrite_init_whole(&mut self, value: Box<supported::Expr>) -> Init {
        self.flatten(supported::Init::Whole { value })
    }

    fn rewrite_init_parts(&mut self, parts: Vec<supported::Part>) -> Init {
        self.flatten(supported::Init::Parts { parts })
    }

    fn rewrite_stmt_asm(&mut self, _: Span) -> StmtKind {
        unreachable!("`c-supported` has no inline assembly")
    }
}
