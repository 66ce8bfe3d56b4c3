//! Turns each nested initialiser into a list of values, each with its offset in the object.
//!
//!     int a[2][3] = {[1] = {[0] = 7}};    =>    int a[2][3] = {@12 = 7};
//!
//! A string loses a terminator that its array has no room for.
//!
//! See the C17 standard, 6.7.9.

use rustc_hash::FxHashMap;

use crate::lang::c::{Bytes, Ident, Layouts, Type, flat, supported};

/// The type of each variable of the current function.
type Locals = FxHashMap<Ident, Type>;

#[sic::pass(supported -> flat)]
pub mod flatten_initialisers {
    fn rewrite_program(program: Program, locals: &Locals) -> Program {
        let layouts = &Layouts::new(&program.records);
        rebuild!(program)
    }

    fn rewrite_function(function: Function, layouts: &Layouts) -> Function {
        let locals = &function.locals.iter().map(|local| (local.name, local.ty)).collect();
        rebuild!(function)
    }

    fn rewrite_global(global: Global, layouts: &Layouts, locals: &Locals) -> Global {
        let object = global.ty;
        rebuild!(global)
    }

    fn rewrite_stmt(stmt: Stmt, layouts: &Layouts, locals: &Locals) -> Stmt {
        match stmt {
            Initialise(name, raw!(init)) => {
                Initialise(name, rewrite_init(init, locals[&name], layouts, locals))
            }
            Introduce(_) => unreachable!("`lower-variable-arrays` has removed this"),
            Defer(_) => unreachable!("`run-cleanups` has removed this"),
            ComputedGoto(_) => unreachable!("`lower-computed-gotos` has run"),
            Assembly(..) | Asm => unreachable!("`c-supported` has no inline assembly"),
        }
    }

    fn rewrite_expr(expr: Expr, layouts: &Layouts, locals: &Locals) -> Expr {
        let object = expr.ty;
        match expr {
            Int128(_, _) => unreachable!("`lower-int128` has split every such constant"),
        }
    }

    /// `object` is the type of what the initialiser is for.
    fn rewrite_init(init: Init, object: Type, layouts: &Layouts, locals: &Locals) -> Init {
        let mut pieces = Vec::new();
        gather(init, object, Spot(0, None, false), &mut pieces, layouts, locals);
        Pieces(pieces)
    }

    fn gather(
        init: supported::Init,
        ty: Type,
        mut spot: Spot,
        pieces: &mut Vec<Piece>,
        layouts: &Layouts,
        locals: &Locals,
    ) {
        // What has `may_alias` can be read as another type, just as if it were in a union.
        spot.in_union |= ty.qualifiers().may_alias;
        match init {
            Whole(value) => pieces.push(Piece(spot, fitted(rewrite!(value), ty, layouts))),
            Parts(parts) => {
                for Part(index, init) in parts {
                    let (ty, inner) = layouts.part(ty, index).expect("a part is within its object");
                    let spot = Spot(
                        spot.offset + inner.offset,
                        inner.bits,
                        spot.in_union || inner.in_union,
                    );
                    gather(init, ty, spot, pieces, layouts, locals);
                }
            }
        }
    }

    /// Cuts a string down to the array that it initialises.
    fn fitted(value: Expr, ty: Type, layouts: &Layouts) -> Expr {
        match (&value, layouts.size(ty)) {
            (Str(text), Some(room)) if Some(room) < layouts.size(value.ty) => {
                Str(Bytes::new(&text.to_vec()[..room as usize])).with(span = value.span)
            }
            _ => value,
        }
    }
}
