//! Edits that make a Si program smaller, and that the general shrinker cannot find.
//!
//! That one knows nothing of scopes or calls. These change a declaration together with its uses, as
//! in inlining a function or a variable. See Regehr and others, "Test-Case
//! Reduction for C Compiler Bugs", 2012.

mod declarations;
mod expressions;
mod functions;
mod statements;
mod walk;

use crate::tree::{boolean, null, number, text};
use sic_si::Type;
use sic_si::surface::{Expr, ExprKind, Program};

const EDITS: &[fn(&mut Program, &mut Choice)] = &[
    functions::remove,
    declarations::remove_field,
    declarations::inline_global,
    expressions::make_plain,
    statements::unwrap,
    expressions::try_new_objects,
    functions::remove_parameter,
    functions::inline_result,
    functions::inline_body,
    functions::replace_main,
    statements::inline_variable,
    functions::remove_result,
    functions::retype_parameter,
    statements::return_early,
    expressions::try_edge_values,
    functions::replace_by_input,
];

/// What each edit makes of `program`, at each place where it can be made.
pub fn simplifications(program: Program) -> Box<dyn Iterator<Item = Program>> {
    Box::new(EDITS.iter().flat_map(move |edit| {
        let program = program.clone();
        (0..).map_while(move |place| {
            let (mut candidate, mut choice) = (program.clone(), Choice { skips: Some(place) });
            edit(&mut candidate, &mut choice);
            choice.skips.is_none().then_some(candidate)
        })
    }))
}

/// Picks one of the places at which an edit could be made.
struct Choice {
    /// How many places to pass over, or `None` once one was picked.
    skips: Option<usize>,
}

impl Choice {
    /// Offers a place. The edit must be made there if this returns true.
    fn take(&mut self) -> bool {
        let is_picked = self.skips == Some(0);
        self.skips = self.skips.and_then(|skips| skips.checked_sub(1));
        is_picked
    }

    /// Offers one place for each of `options`.
    fn among<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        options.into_iter().find(|_| self.take())
    }
}

/// What stands in for a value that an edit removes. One is a safer divisor than zero.
fn placeholder(ty: Type) -> Expr {
    match ty {
        Type::Bool => boolean(true),
        Type::Str => text(b""),
        _ if ty.is_nullable() => null(),
        _ => number(ty, 1),
    }
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Int { .. } | Bool { .. } | Char { .. } | Str { .. } | Null)
}
