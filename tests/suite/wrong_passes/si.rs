//! Bugs in the front end.

use sic::framework::Name;
use sic::lang::si::{BinaryOp, Local, Type, looped, surface, typed, unique};
use sic::lang::tac;
use sic::passes::si::{ExplicateControl, Flatten, Lex, LowerLoops, Parse, TypeCheck, Uniquify};

use super::middle::each_block;

super::bugs! {
    less_equal_read_as_less: Lex, "naive.ron",
        before |source| source.files[0].text = source.files[0].text.replace("<=", "< "),
        Some("at_most"),
        "fn at_most(a: int, b: int): bool { return a <= b; }
         fn main(): int { if (at_most(1, 1)) { out(1); } return 0; }";

    subtraction_associates_right: Parse, "naive.ron",
        after |program| surface::VisitMut::visit_program_mut(&mut AssociateRight, program),
        Some("rest"),
        "fn main(): int { return rest(9); } fn rest(a: int): int { return a - 2 - 3; }";

    captured_variable: Uniquify, "naive.ron",
        after |program| for function in &mut program.functions {
            let params = function.params.iter().map(|param| param.name).collect();
            unique::VisitMut::visit_function_mut(&mut ReadParameters(params), function);
        },
        Some("inner"),
        "fn inner(x: int): int { if (true) { let x: int = 2; return x; } return 0; }
         fn main(): int { let y: int = inner(1); out(y); return 0; }";

    names_left_as_they_were: Uniquify, "naive.ron",
        after |program| unique::VisitMut::visit_program_mut(&mut DropNumbers, program),
        Some("main"),
        "fn main(): int { let x: int = 1; if (x == 1) { let x: int = 2; } return x; }";

    comparison_typed_as_int: TypeCheck, "naive.ron",
        after |program| typed::VisitMut::visit_program_mut(&mut MistypeLess, program),
        Some("main"),
        "fn main(): int { if (1 < 2) { return 1; } return 0; }";

    loop_tested_at_its_end: LowerLoops, "naive.ron",
        after |program| looped::VisitMut::visit_program_mut(&mut TestLast, program),
        Some("count"),
        "fn count(n: int) { while (n > 0) { out(n); n = n - 1; } }
         fn main(): int { count(2); count(0); return 0; }";

    operands_evaluated_right_to_left: Flatten, "naive.ron",
        before |program| looped::VisitMut::visit_program_mut(&mut SwapAddends, program),
        Some("sum"),
        "fn say(n: int): int { out(n); return n; } fn sum(): int { return say(1) + say(2); }
         fn main(): int { return sum(); }";

    branches_exchanged: ExplicateControl, "naive.ron",
        after |module| each_block(module, |block| {
            if let tac::Terminator::Branch { test, then, otherwise } = &mut block.end && test.cond == tac::Cond::Eq {
                std::mem::swap(then, otherwise);
            }
        }),
        Some("sign"),
        "fn sign(n: int): int { if (n == 0) { return 0; } return 1; } fn main(): int { return sign(5); }";
}

struct AssociateRight;

impl surface::VisitMut for AssociateRight {
    fn visit_expr_mut(&mut self, expr: &mut surface::Expr) {
        use surface::ExprKind::Binary;
        surface::walk_expr_mut(self, expr);
        if let Binary { op: BinaryOp::Subtract, left, right: c, .. } = &mut expr.kind
            && let Binary { op: BinaryOp::Subtract, left: a, right: b, .. } = &mut left.kind
        {
            // (a - b) - c becomes (b - c) - a, and then a - (b - c).
            std::mem::swap(a, b);
            std::mem::swap(b, c);
            std::mem::swap(left, c);
        }
    }
}

struct ReadParameters(Vec<Local>);

impl unique::VisitMut for ReadParameters {
    fn visit_expr_mut(&mut self, expr: &mut unique::Expr) {
        unique::walk_expr_mut(self, expr);
        if let unique::ExprKind::Var { name } = &mut expr.kind {
            *name = *self.0.iter().find(|param| param.0.text == name.0.text).unwrap_or(name);
        }
    }
}

struct DropNumbers;

impl unique::VisitMut for DropNumbers {
    fn visit_var_mut(&mut self, var: &mut Local) {
        *var = Local(Name { number: 0, ..var.0 });
    }
}

struct MistypeLess;

impl typed::VisitMut for MistypeLess {
    fn visit_expr_mut(&mut self, expr: &mut typed::Expr) {
        typed::walk_expr_mut(self, expr);
        if let typed::ExprKind::Binary { op: BinaryOp::Less, .. } = expr.kind {
            expr.ty = Type::Int;
        }
    }
}

struct TestLast;

impl looped::VisitMut for TestLast {
    fn visit_stmt_mut(&mut self, stmt: &mut looped::Stmt) {
        looped::walk_stmt_mut(self, stmt);
        if let looped::StmtKind::Loop { body } = &mut stmt.kind
            && !body.is_empty()
        {
            body.rotate_left(1);
        }
    }
}

struct SwapAddends;

impl looped::VisitMut for SwapAddends {
    fn visit_expr_mut(&mut self, expr: &mut looped::Expr) {
        looped::walk_expr_mut(self, expr);
        if let looped::ExprKind::Binary { op: BinaryOp::Add, left, right, .. } = &mut expr.kind {
            std::mem::swap(left, right);
        }
    }
}
