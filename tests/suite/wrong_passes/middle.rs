//! Bugs in the passes on three-address code.

use std::ops::DerefMut;

use sic::framework::{FunctionLanguage, Module};
use sic::lang::tac::{
    BinaryOp, Block, Callee, Effect, Expr, Function, Inst, InstKind, Operand, Ssa, Test,
};
use sic::passes::opt::{
    HoistInvariants, InlineCalls, LoopTailCalls, MarkCalls, MergeBlocks, NumberValues,
    PropagateConstants, RemoveDeadCode, SimplifyAlgebra,
};
use sic::passes::tac::{EnterSsa, LeaveSsa, LowerChecks};

const SWAP: &str = "fn twice(n: int): int { return n + n; }
    fn swap(a: int, b: int, n: int): int {
        while (n > 0) { let old: int = a; a = b; b = old; n = n - 1; }
        return a * 10 + b;
    }
    fn main(): int { out(swap(1, 2, 3)); return twice(2); }";

super::bugs! {
    block_arguments_exchanged: EnterSsa, "default.ron",
        after |module| each_block(module, |block| {
            block.end.targets_mut().filter(|target| target.args.len() > 1).for_each(|target| target.args.swap(0, 1));
        }),
        Some("count"),
        "fn count(a: int, b: int): int { while (a < 3) { a = a + 1; b = b + 7; } return a * 100 + b; }
         fn main(): int { out(count(0, 50)); return 0; }";

    division_rounded_down: PropagateConstants, "default.ron",
        before |module| each_expr(module, |value| {
            if let Expr::Binary { op: BinaryOp::Div, left: Operand::Const(left), right: Operand::Const(right @ 1..) } = *value {
                *value = Expr::Copy { operand: Operand::Const(left.div_euclid(right)) };
            }
        }),
        Some("main"),
        "fn main(): int { out(-7 / 2); return 0; }";

    division_as_a_shift: SimplifyAlgebra, "default.ron",
        after |module| each_expr(module, |value| {
            if let Expr::Binary { op: op @ BinaryOp::Div, right: Operand::Const(right @ 2..), .. } = value && right.count_ones() == 1 {
                (*op, *right) = (BinaryOp::Sar, right.ilog2().into());
            }
        }),
        Some("half"),
        "fn half(n: int): int { return n / 2; } fn main(): int { out(half(8)); out(half(-7)); return 0; }";

    calls_taken_to_be_pure: NumberValues, "default.ron",
        after |module| each_block(module, |block| block.insts.dedup_by(|second, first| second.kind == first.kind)),
        Some("main"),
        "fn main(): int { out(1); out(1); return 0; }";

    globals_taken_to_be_constant: MarkCalls, "default.ron",
        after |module| each_block(module, |block| for inst in &mut block.insts {
            if let InstKind::Call { effect: effect @ Effect::ReadOnly, .. } = &mut inst.kind {
                *effect = Effect::Pure;
            }
        }),
        Some("main"),
        "let n = 1; fn get(): int { return n; } fn main(): int { out(get()); n = 2; return get(); }";

    dropped_trapping_division: RemoveDeadCode, "default.ron",
        after |module| each_block(module, |block| {
            if !block.insts.iter().any(is_division) {
                block.insts.retain(|inst| !matches!(inst.kind, InstKind::CheckDivision { .. }));
            }
        }),
        Some("f"),
        "fn f(n: int) { let unused: int = 1 / n; }\nfn main(): int { out(5); f(0); out(6); return 0; }";

    inlined_with_swapped_arguments: InlineCalls, "default.ron",
        before |module| each_block(module, |block| for inst in &mut block.insts {
            if let InstKind::Call { args, .. } = &mut inst.kind && args.len() == 2 {
                args.swap(0, 1);
            }
        }),
        Some("main"),
        "fn less(a: int, b: int): int { return a - b; } fn main(): int { out(less(5, 3)); return 0; }";

    tail_call_keeps_its_first_argument: LoopTailCalls, "default.ron",
        before |module| for function in &mut module.functions {
            let (own, first) = (Callee::Direct { symbol: function.symbol }, function.params.first().copied());
            for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
                if let (InstKind::Call { callee, args, .. }, Some(first)) = (&mut inst.kind, first) && *callee == own {
                    args[0].value = first.var.into();
                }
            }
        },
        Some("down"),
        "fn down(n: int): int { if (n == 0) { return 7; } return down(n - 1); } fn main(): int { return down(3); }";

    division_hoisted_above_its_check: HoistInvariants, "default.ron",
        after |module| each_block(module, |block| for at in 1..block.insts.len() {
            if is_division(&block.insts[at]) && matches!(block.insts[at - 1].kind, InstKind::Check { .. } | InstKind::CheckDivision { .. }) {
                block.insts.swap(at - 1, at);
            }
        }),
        Some("main"),
        "fn main(): int { let n: int = 2; while (n > -1) { out(6 / n); n = n - 1; } return 0; }";

    panics_on_a_loop: MergeBlocks, "default.ron",
        before |module| each_block(module, |block| assert!(block.params.len() < 3, "too many parameters")),
        None,
        SWAP;

    lost_parallel_move: LeaveSsa, "default.ron",
        before |module| for function in &mut module.functions {
            let (ids, blocks) = (function.block_ids(), function.blocks.clone());
            for target in function.blocks.iter_mut().flat_map(|block| block.end.targets_mut()) {
                // Copies made one by one read the parameters that earlier ones have written.
                for (earlier, param) in blocks[ids[target.label]].params.iter().enumerate() {
                    let written = target.args[earlier];
                    target.args[earlier + 1..].iter_mut().filter(|arg| arg.var() == Some(param.var)).for_each(|arg| *arg = written);
                }
            }
        },
        Some("main"),
        "fn main(): int {
            let a = 1; let b = 2; let n = read_int();
            while (n < 3) { let old = a; a = b; b = old; n += 1; out(a - b); }
            return a;
        }";

    overflow_left_unchecked: LowerChecks, "naive.ron",
        before |module| each_block(module, |block| for inst in &mut block.insts {
            if let InstKind::CheckDivision { divisor, .. } = inst.kind {
                inst.kind = InstKind::Check { test: Test::is_true(divisor), error: "division by zero".into() };
            }
        }),
        Some("ratio"),
        "fn ratio(a: int, b: int): int { return a / b; } fn main(): int { return ratio(-2147483648, -1); }";
}

pub fn each_block<F>(module: &mut Module<F>, edit: impl FnMut(&mut Block))
where
    F: FunctionLanguage + DerefMut<Target = Function>,
{
    module.functions.iter_mut().flat_map(|function| &mut function.blocks).for_each(edit);
}

fn each_expr(module: &mut Module<Ssa>, edit: impl Fn(&mut Expr)) {
    each_block(module, |block| {
        for inst in &mut block.insts {
            if let InstKind::Assign { value, .. } = &mut inst.kind {
                edit(value);
            }
        }
    });
}

fn is_division(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Assign { value: Expr::Binary { op, .. }, .. } if op.divides())
}
