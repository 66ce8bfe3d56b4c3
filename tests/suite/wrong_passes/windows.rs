//! Passes that break Microsoft's convention. Wine and Windows let most of these pass.

use sic::check::{Failure, Options, check};
use sic::framework::{Input, Language, Pass, Pipeline, Registry, Target, on_large_stacks};
use sic::lang::toolchain::Nasm;
use sic::lang::x86::{InstKind, Place, Reg};
use sic::passes::x86::{EmitNasm, InsertPrologues, LowerCalls};

use super::x86::each_inst;
use super::{Bug, Buggy, edit};

const CALLS: &str =
    "fn twice(n: int): int { return n + n; } fn main(): int { out(twice(2)); return 0; }";

/// Under `naive.ron`, its frame takes two pages.
fn large_frame() -> String {
    let variables: String = (0..1100).map(|n| format!("let v{n}: long = {n}; ")).collect();
    let uses: String = (0..1100).map(|n| format!("sum = v{n}; ")).collect();
    format!("fn main(): int {{ out(1); let sum: long = 0; {variables} {uses} return 0; }}")
}

fn checked(registry: &Registry, source: &str) -> Result<(), Failure> {
    let mut input = Input::from_bytes(registry, "test.si", source.into())?;
    input.cx.settings.target = Target::X86_64_WINDOWS;
    let mut build = input.into_build(registry, &Pipeline::built_in(registry, "naive.ron")?)?;
    build.plan.end_at(registry, Nasm::NAME)?;
    on_large_stacks(Some(1), || check(registry, build, Options::default(), &mut []).map(drop))?
}

/// Declares a test for each bug: it is blamed on its pass, in these words.
macro_rules! bugs {
    ($($bug:ident: $real:ty, $edit:expr, $source:expr, $words:literal;)*) => {$(
        #[test]
        fn $bug() {
            struct It;
            impl Bug for It {
                type Real = $real;
                edit!(after, $edit);
            }
            let Err(Failure::Found(finding)) = checked(&sic::registry().with::<Buggy<It>>(), $source)
            else {
                panic!("it was not caught");
            };
            assert_eq!(finding.pass, <$real as Pass>::NAME);
            let report = finding.error().to_string();
            assert!(report.contains($words), "{report}");
        }
    )*};
}

/// Puts an instruction before each `ret`.
fn before_returns(nasm: &mut Nasm, line: &str) {
    nasm.text = nasm.text.replace("    ret\n", &format!("    {line}\n    ret\n"));
}

#[test]
fn with_no_bug_the_programs_pass() {
    for source in [CALLS, &large_frame()] {
        checked(&sic::registry(), source).unwrap();
    }
}

bugs! {
    no_shadow_space_in_the_frame: LowerCalls,
        |module| module.functions.iter_mut().for_each(|function| function.frame.outgoing = 0),
        CALLS, "a call needs 32 bytes of shadow space";

    registers_of_system_v: LowerCalls,
        |module| each_inst(module, |inst| inst.map_places(|place| match place {
            Place::Reg(Reg::Rcx) => Reg::Rdi.into(),
            _ => place,
        })),
        CALLS, "rdi";

    no_shadow_space_in_the_text: EmitNasm,
        |nasm| nasm.text = nasm.text.replace("rsp, 48", "rsp, 16"),
        CALLS, "shadow space";

    value_kept_in_the_shadow_space: EmitNasm,
        |nasm| nasm.text = nasm.text.replace("rsp, 48", "rsp, 32"),
        "fn main(): int { let n: int = read_int(); out(1); return n; }", "free to overwrite its shadow space";

    clobbered_rsi: EmitNasm,
        |nasm| before_returns(nasm, "xor esi, esi"),
        CALLS, "rsi is callee-saved";

    clobbered_xmm6: EmitNasm,
        |nasm| before_returns(nasm, "xorps xmm6, xmm6"),
        CALLS, "xmm6 is callee-saved";

    only_half_of_xmm6_restored: EmitNasm,
        |nasm| before_returns(nasm, "movq rcx, xmm6\n    movq xmm6, rcx"),
        CALLS, "xmm6 is callee-saved";

    no_probe_in_the_prologue: InsertPrologues,
        |module| for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
            block.insts.retain(|inst| !matches!(inst.kind, InstKind::Probe { .. }));
        },
        &large_frame(), "with no probe";

    no_probe_in_the_text: EmitNasm,
        |nasm| nasm.text = nasm.text.replace("    call $___chkstk_ms\n", ""),
        &large_frame(), "needs a stack probe";
}
