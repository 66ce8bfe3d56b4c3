//! Bugs in the passes that lower what the core lacks.

use sic::lang::si::{Type, addressed, allocated, assigning, boxed, checked, closed, low, wrapped};
use sic::passes::si::{
    BoxVariables, ConvertClosures, ExposeAllocation, InsertChecks, LayOutClosures, LayOutObjects,
    LowerShortCircuits, LowerUpdates,
};

/// Shows `$edit` every expression or block of a program in `$language`, the inner ones first.
macro_rules! each {
    (Expr, $language:ident, $edit:expr) => {
        each!(Expr, visit_expr_mut, walk_expr_mut, $language, $edit)
    };
    (Block, $language:ident, $edit:expr) => {
        each!(Block, visit_block_mut, walk_block_mut, $language, $edit)
    };
    ($node:ident, $visit:ident, $walk:ident, $language:ident, $edit:expr) => {
        |program| {
            struct Each(fn(&mut $language::$node));
            impl $language::VisitMut for Each {
                fn $visit(&mut self, node: &mut $language::$node) {
                    $language::$walk(self, node);
                    self.0(node);
                }
            }
            $language::VisitMut::visit_program_mut(&mut Each($edit), program);
        }
    };
}

super::bugs! {
    target_evaluated_twice: LowerUpdates, "naive.ron",
        before each!(Block, wrapped, |block| block.iter_mut().for_each(spell_out)),
        Some("bump"),
        "fn at(): int { out(1); return 0; } fn bump(a: [int]) { a[at()] += 2; }
         fn main(): int { let a = [1]; bump(a); return a[0]; }";

    conjunction_tested_backwards: LowerShortCircuits, "naive.ron",
        before each!(Expr, assigning, |expr| {
            if let assigning::ExprKind::Logical { left, right, .. } = &mut expr.kind {
                std::mem::swap(left, right);
            }
        }),
        Some("starts_well"),
        "fn starts_well(s: str): bool { return len(s) > 0 && s[0] == 'a'; }
         fn main(): int { out(starts_well(\"\")); return 0; }";

    missed_boxing: BoxVariables, "naive.ron",
        after |program| boxed::VisitMut::visit_program_mut(&mut Unboxed, program),
        Some("count"),
        "fn count(): int { let n = 0; let step = fn() { n += 1; }; step(); return n; }
         fn main(): int { return count(); }";

    captures_in_the_wrong_order: ConvertClosures, "naive.ron",
        after |program| for code in &mut program.closures {
            if let [.., a, b] = &mut code.captures[..] && a.ty == b.ty {
                std::mem::swap(a, b);
            }
        },
        Some("line$closure1"),
        "fn line(a: int, b: int): fn(int): int { return fn(x: int): int { return a * x + b; }; }
         fn main(): int { let f = line(2, 3); out(f(5)); return 0; }";

    box_copied_into_its_closure: ConvertClosures, "naive.ron",
        after each!(Expr, closed, |expr| {
            if let closed::ExprKind::Closure { values, .. } = &mut expr.kind {
                values.iter_mut().for_each(copy_box);
            }
        }),
        Some("count"),
        "fn count(): int { let n = 0; let step = fn() { n += 1; }; step(); return n; }
         fn main(): int { return count(); }";

    dropped_bounds_check: InsertChecks, "naive.ron",
        after each!(Block, checked, |block| {
            block.retain(|stmt| !matches!(stmt.kind, checked::StmtKind::CheckIndex { .. }));
        }),
        Some("last$$array$int"),
        "fn last(a: [int]): int { return a[len(a)]; } fn last(n: int): int { return n; }
         fn main(): int { return last([last(1)]); }";

    strings_left_unfilled: ExposeAllocation, "naive.ron",
        after each!(Block, allocated, |block| block.retain(|stmt| !fills_strings(stmt))),
        Some("blank"),
        "fn blank(): str { return new [str](2)[1]; } fn main(): int { return len(blank()); }";

    fields_at_one_offset: LayOutObjects, "naive.ron",
        after each!(Expr, addressed, |expr| {
            if let addressed::ExprKind::Memory { offset: offset @ 4, .. } = &mut expr.kind {
                *offset = 0;
            }
        }),
        Some("point"),
        "struct Point { x: int, y: int } fn point(): Point { return new Point { x: 1, y: 2 }; }
         fn main(): int { return point().x; }";

    references_hidden_from_the_collector: LayOutObjects, "naive.ron",
        after each!(Expr, addressed, |expr| {
            if let addressed::ExprKind::Reserve { scanned, .. } = &mut expr.kind {
                *scanned = false;
            }
        }),
        Some("names"),
        "fn names(): [str] { return [to_str(1)]; } fn main(): int { return len(names()); }";

    capture_read_from_the_wrong_slot: LayOutClosures, "naive.ron",
        after |program| for function in &mut program.functions {
            if let Some(low::Stmt { kind: low::StmtKind::Let { init, .. }, .. }) = function.body.get_mut(1)
                && let low::ExprKind::Memory { offset: offset @ 16, class: None, .. } = &mut init.kind
            {
                *offset = 8;
            }
        },
        Some("line$closure1"),
        "fn line(a: int, b: int): fn(int): int { return fn(x: int): int { return a * x + b; }; }
         fn main(): int { let f = line(2, 3); out(f(5)); return 0; }";
}

/// Turns `target op= value` into `target = target op value`.
fn spell_out(stmt: &mut wrapped::Stmt) {
    if let wrapped::StmtKind::Update { target, op, value, op_span } = stmt.kind.clone()
        && matches!(target.kind, wrapped::ExprKind::Index { .. })
    {
        let (left, right) = (Box::new(target.clone()), Box::new(value));
        let kind = wrapped::ExprKind::Binary { op, left, right, op_span };
        let value = wrapped::Expr { kind, ..target.clone() };
        stmt.kind = wrapped::StmtKind::Store { target, value };
    }
}

/// Takes every value out of its box again.
struct Unboxed;

impl boxed::VisitMut for Unboxed {
    fn visit_expr_mut(&mut self, expr: &mut boxed::Expr) {
        boxed::walk_expr_mut(self, expr);
        if let boxed::ExprKind::NewBox { value } | boxed::ExprKind::Unbox { cell: value } =
            &expr.kind
        {
            *expr = (**value).clone();
        }
        if let Type::Box { content } = expr.ty {
            expr.ty = *content;
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut boxed::Stmt) {
        boxed::walk_stmt_mut(self, stmt);
        match &mut stmt.kind {
            boxed::StmtKind::Let { init, binding } => binding.ty = init.ty,
            boxed::StmtKind::Store { target, value } => {
                if let boxed::ExprKind::Var { name } = target.kind {
                    stmt.kind = boxed::StmtKind::Assign { var: name, value: value.clone() };
                }
            }
            _ => {}
        }
    }
}

fn copy_box(cell: &mut closed::Expr) {
    if let Type::Box { content } = cell.ty {
        let kind = closed::ExprKind::Unbox { cell: Box::new(cell.clone()) };
        let value = Box::new(closed::Expr { kind, span: cell.span, ty: *content });
        cell.kind = closed::ExprKind::NewBox { value };
    }
}

fn fills_strings(stmt: &allocated::Stmt) -> bool {
    use allocated::StmtKind::{Loop, Store};
    let Loop { body } = &stmt.kind else { return false };
    matches!(&body[..], [_, store, _] if matches!(&store.kind, Store { value, .. } if value.ty == Type::Str))
}
