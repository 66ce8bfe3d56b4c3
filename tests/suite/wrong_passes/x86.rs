//! Bugs in the back end.

use std::ops::DerefMut;

use sic::framework::{FunctionLanguage, Module};
use sic::lang::x86::{
    Area, BinaryOp, Cond, Function, InstKind, Operand, Place, Reach, Reg, SCRATCH, Slot,
};
use sic::passes::toolchain::Assemble;
use sic::passes::x86::{
    AlignFrames, AllocateRegisters, ApplyPeepholes, AssignSlots, EmitNasm, InsertPrologues,
    LowerCalls, PatchInstructions, SelectInstructions, SizeJumps,
};

/// `keep` has three values that live across calls, and is too recursive to be inlined away.
const KEEP: &str = "fn keep(a: int, b: int, n: int): int {
        out(n);
        if (n > 0) { out(keep(b + 1, a * 2, n - 1)); }
        out(a);
        return a - b * n;
    }
    fn main(): int { out(keep(1, 2, 4)); return 0; }";

const LESS: &str = "fn less(a: int, b: int): int { if (a < b) { return 1; } return 0; }
    fn main(): int { out(less(1, 2)); out(less(2, 2)); out(less(-1, 2)); return 0; }";

super::bugs! {
    unsigned_comparison: SelectInstructions, "naive.ron",
        after |module| each_inst(module, |inst| match inst {
            InstKind::Jcc { cond: cond @ Cond::Lt, .. } => *cond = Cond::Below,
            InstKind::Jcc { cond: cond @ Cond::Ge, .. } => *cond = Cond::AboveEq,
            _ => {}
        }),
        Some("less"),
        LESS;

    dividend_not_extended: SelectInstructions, "naive.ron",
        after |module| each_inst(module, |inst| if let InstKind::SpreadSign { size } = *inst {
            *inst = InstKind::mov(size, Reg::Rdx, Operand::Imm(0));
        }),
        Some("third"),
        "fn third(n: int): int { return n / 3; } fn main(): int { out(third(9)); out(third(-9)); return 0; }";

    stack_arguments_reversed: LowerCalls, "naive.ron",
        before |module| each_inst(module, |inst| if let InstKind::Invoke(call) = inst && call.args.len() > 6 {
            call.args[6..].reverse();
        }),
        Some("main"),
        "fn last(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int): int { return g - h; }
         fn main(): int { return last(1, 2, 3, 4, 5, 6, 7, 8); }";

    two_values_in_one_register: AllocateRegisters, "default.ron",
        after |module| for reg in [Reg::Rbp, Reg::R12, Reg::R13] { replace_register(module, reg, Reg::Rbx) },
        Some("keep"),
        KEEP;

    caller_saved_register_across_a_call: AllocateRegisters, "default.ron",
        after |module| replace_register(module, Reg::Rbx, Reg::R9),
        Some("keep"),
        KEEP;

    callee_saved_register_not_saved: AllocateRegisters, "default.ron",
        after |module| module.functions.iter_mut().for_each(|function| function.frame.saved = function.frame.saved - Reg::Rbx),
        Some("keep"),
        KEEP;

    overlapping_slots: AssignSlots, "naive.ron",
        after |module| each_inst(module, |inst| inst.map_places(|place| match place {
            Place::Slot(slot) if slot.area == Area::Local => Place::Slot(Slot { offset: slot.offset % 8, ..slot }),
            _ => place,
        })),
        Some("sum"),
        "fn sum(a: int, b: int, c: int): int { return a + b; }\nfn main(): int { return sum(1, 2, 4); }";

    missed_alignment: AlignFrames, "naive.ron",
        after |module| module.functions.iter_mut().for_each(|function| function.frame.padding = 0),
        Some("main"),
        "fn main(): int { let n: int = 1; out(n); return 0; }";

    scratch_register_in_use: PatchInstructions, "naive.ron",
        after |module| replace_register(module, SCRATCH, Reg::Rdx),
        Some("ratio"),
        "fn ratio(n: int): int { return n / 7; } fn main(): int { out(ratio(100)); return 0; }";

    zeroing_spoils_the_flags: ApplyPeepholes, "default.ron",
        after |module| each_inst(module, |inst| if let InstKind::Mov { size, dest: dest @ Operand::Reg(_), src: Operand::Imm(0) } = inst {
            *inst = InstKind::binary(BinaryOp::Xor, *size, dest.clone(), dest.clone());
        }),
        Some("main"),
        "fn main(): int {
            let n: int = -2;
            while (n < 3) { let m: int = n; if (n > 0) { m = 0; } out(m); n = n + 1; }
            return 0;
        }";

    popped_in_the_wrong_order: InsertPrologues, "default.ron",
        after |module| for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
            if let [.., first, second, _] = &mut block.insts[..]
                && matches!((&first.kind, &second.kind), (InstKind::Pop { .. }, InstKind::Pop { .. }))
            {
                std::mem::swap(first, second);
            }
        },
        Some("main"),
        "fn main(): int {\n    let n: int = 1;\n    let sum: int = 0;\n    while (n < 4) { sum = sum + n; out(sum); n = n + 1; }\n    return 0;\n}";

    every_jump_short: SizeJumps, "naive.ron",
        after |module| each_inst(module, |inst| if let Some((_, reach)) = inst.jump_mut() {
            *reach = Some(Reach::Short);
        }),
        Some("main"),
        "fn main(): int {
            let n: int = 1;
            while (n < 3) { out(n * n * n * n * n * n * n * n * n * n * n * n * n * n); n = n + 1; }
            return 0;
        }";

    wrong_mnemonic: EmitNasm, "naive.ron",
        after |nasm| nasm.text = nasm.text.replace("jl ", "jle ").replace("jge ", "jg "),
        Some("less"),
        LESS;

    extern_forgotten: EmitNasm, "naive.ron",
        after |nasm| nasm.text = nasm.text.replace("extern ", "; "),
        Some("main"),
        LESS;

    wrong_opcode: Assemble, "naive.ron",
        before |nasm| nasm.text = nasm.text.replace("jl ", "jle ").replace("jge ", "jg "),
        None,
        LESS;
}

pub(super) fn each_inst<F>(module: &mut Module<F>, mut edit: impl FnMut(&mut InstKind))
where
    F: FunctionLanguage + DerefMut<Target = Function>,
{
    module
        .functions
        .iter_mut()
        .flat_map(|function| function.insts_mut())
        .for_each(|inst| edit(&mut inst.kind));
}

fn replace_register<F>(module: &mut Module<F>, old: Reg, new: Reg)
where
    F: FunctionLanguage + DerefMut<Target = Function>,
{
    each_inst(module, |inst| {
        inst.map_places(|place| if place == old.into() { new.into() } else { place })
    });
}
