//! The symbolic checker of register allocators and of `assign-slots`.

use std::ops::Deref;
use std::path::Path;

use insta::assert_snapshot;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use sic::check::{Cause, Failure, Options, check};
use sic::framework::{
    Context, Error, FunctionLanguage, Input, Language, Module, Pass, Pipeline, Proof, Registry,
    Target, on_large_stacks,
};
use sic::lang::x86::allocation::prove;
use sic::lang::x86::{
    Area, BinaryOp, Block, Function, InstKind, Lowered, Operand, Place, Reg, Size, Slot, Var,
};
use sic::passes::x86::{
    AllocateLocally, AllocateRegisters, AssignSlots, PinRegisters, ScanRegisters, ShareSlots,
};
use walkdir::WalkDir;

use crate::support::{Folder, repository};

const NAIVE: &str = r#"Pipeline(steps: [FrontEnds, Pass("lower-checks"),
    With("select-instructions", (fold: false)), Pass("lower-calls")])"#;
const OPTIMISED: &str = r#"Pipeline(steps: [FrontEnds, Include("optimise.ron"), Pass("lower-checks"),
    Pass("inline-allocations"), Pass("select-instructions"), Pass("mark-tail-calls"),
    With("lower-calls", (frame_pointer: false))])"#;

fn lower(registry: &Registry, input: Input, pipeline: &str) -> Result<Module<Lowered>, Error> {
    let pipeline = Pipeline::parse(registry, "test.ron", pipeline)?;
    let program = input.into_build(registry, &pipeline)?.run(&mut [])?;
    Ok(program.downcast_ref::<Module<Lowered>>().unwrap().clone())
}

fn lowered(source: &str) -> Module<Lowered> {
    let registry = sic::registry();
    let input = Input::from_bytes(&registry, "test.si", source.into()).unwrap();
    lower(&registry, input, NAIVE).unwrap()
}

/// The output of `pass`, which must be proved right.
fn proved<P, F>(pass: P, before: &Module<Lowered>, path: &Path) -> Module<F>
where
    P: Pass<Input = Module<Lowered>, Output = Module<F>>,
    F: FunctionLanguage + Deref<Target = Function>,
{
    let after = pass.run(before.clone(), &mut Context::default()).unwrap();
    let proof = prove(before, &after);
    assert!(matches!(proof, Proof::Proved), "{path:?}, {}: {proof:?}", P::NAME);
    after
}

/// `--check` refuses what the checker refutes, so every checked build tries that it refutes nothing
/// that is right. This adds that it decides.
#[test]
fn the_built_in_passes_are_proved_right() {
    let files = WalkDir::new(repository("tests/programs")).sort_by_file_name().into_iter();
    let is_program = |path: &Path| {
        path.extension().is_some_and(|it| it == "si" || it == "c")
            && path.with_extension("out").exists()
    };
    let paths = files.map(|entry| entry.unwrap().into_path()).filter(|path| is_program(path));
    let paths: Vec<_> = paths.enumerate().collect();
    assert!(paths.len() > 10);
    let registry = sic::registry();
    let prove_all = |(number, path): &(usize, std::path::PathBuf)| {
        let mut input = Input::open(&registry, path).unwrap();
        if number % 2 == 1 && path.extension().unwrap() == "si" {
            input.cx.settings.target = Target::X86_64_WINDOWS;
        }
        let before = lower(&registry, input, OPTIMISED).unwrap();
        for registers in [4, 14] {
            proved(ScanRegisters { registers }, &before, path);
            proved(PinRegisters { registers }, &before, path);
            let allocated = proved(AllocateRegisters { registers, split: true }, &before, path);
            let allocated = proved(AllocateLocally, &allocated, path);
            proved(AssignSlots, &proved(ShareSlots, &allocated, path), path);
        }
    };
    on_large_stacks(None, || paths.par_iter().for_each(prove_all)).unwrap();
}

/// The first function of `source`, before and after `edit`, and what the checker says of that.
fn verdict(source: &str, edit: impl FnOnce(&mut Function)) -> String {
    let before = lowered(source);
    let mut after = before.clone();
    edit(&mut after.functions[0]);
    after.verify().unwrap();
    match prove(&before, &after) {
        Proof::Proved => "proved".to_owned(),
        Proof::Refuted(refutation) => refutation.why.message,
        Proof::Undecided(why) => format!("undecided: {why}"),
    }
}

/// Puts the variables with these names in these places, and deletes the moves that become idle.
fn assign(function: &mut Function, places: &[(&str, Place)]) {
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            inst.kind.map_places(|place| {
                let is_meant = |name| place.to_string().split('.').next() == Some(name);
                places.iter().find(|(name, _)| is_meant(*name)).map_or(place, |it| it.1)
            });
            !inst.kind.is_self_move()
        });
    }
}

const R8: Place = Place::Reg(Reg::R8);
const R9: Place = Place::Reg(Reg::R9);

const DEAD_WRITE: &str = "fn f(a: int): int {
    let r: int = a + 1;
    let unused: int = 77;
    return r;
}
fn main(): int { out(f(1)); return 0; }";

const LOOP: &str = "fn f(n: int): int {
    let step: int = n * 3;
    let sum: int = 0;
    while (sum < 100) { sum = sum + step; let late: int = sum * 2; sum = late; }
    return sum;
}
fn main(): int { return 0; }";

#[test]
fn a_dead_write_needs_a_register_of_its_own() {
    assert_eq!(verdict(DEAD_WRITE, |f| assign(f, &[("r", R8), ("unused", R9)])), "proved");
    assert_snapshot!(
        verdict(DEAD_WRITE, |f| assign(f, &[("r", R8), ("unused", R8)])),
        @"`unused.3` overwrites `r.2`, which is read later"
    );
}

#[test]
fn cdq_writes_rdx() {
    let source = "fn f(a: int, b: int, c: int): int { return a / c; } fn main(): int { return 0; }";
    assert_snapshot!(
        verdict(source, |f| assign(f, &[("c", Reg::Rdx.into())])),
        @"`cdq` overwrites `c.3`, which is read later"
    );
}

#[test]
fn a_value_that_only_the_next_iteration_reads_is_kept() {
    assert_eq!(verdict(LOOP, |f| assign(f, &[("sum", R8), ("late", R8)])), "proved");
    assert_snapshot!(
        verdict(LOOP, |f| assign(f, &[("step", R8), ("late", R8)])),
        @"`late.4` overwrites `step.2`, which is read later"
    );
}

#[test]
fn slots_must_not_overlap() {
    let at = |offsets: [u32; 2]| {
        let [r, unused] = offsets.map(|offset| Slot { area: Area::Local, offset, var: None });
        verdict(DEAD_WRITE, |f| {
            f.frame.locals = 8;
            assign(f, &[("r", Place::Slot(r)), ("unused", Place::Slot(unused))]);
        })
    };
    assert_eq!([at([0, 4]), at([4, 0])], ["proved"; 2]);
    for offsets in [[0, 0], [0, 3], [3, 0]] {
        assert_eq!(at(offsets), "`unused.3` overwrites `r.2`, which is read later");
    }
}

/// The variable of this name in `function`.
fn var(function: &Function, name: &str) -> Var {
    let mut found = None;
    for inst in function.insts() {
        inst.kind.places(|place| match place {
            Place::Var(var) if var.to_string().split('.').next() == Some(name) => found = Some(var),
            _ => {}
        });
    }
    found.unwrap()
}

#[test]
fn a_spill_on_an_edge_must_keep_all_bytes_and_lead_on() {
    // Sends each jump to the loop through a new block, which stores `step` and loads it again.
    let split = |size: Size, goes_on: bool| {
        verdict(LOOP, |f| {
            let (step, header) = (var(f, "step"), f.blocks[1].label);
            let slot = Place::Slot(Slot { area: Area::Local, offset: 0, var: None });
            f.frame.locals = 8;
            for from in 0..f.blocks.len() {
                let label = f.labels.fresh_like(header);
                f.blocks[from].retarget(|target| (target == header).then_some(label));
                let kinds = [
                    InstKind::mov(size, slot, step),
                    InstKind::mov(Size::Dword, step, slot),
                    InstKind::jump(if goes_on { header } else { label }),
                ];
                f.blocks.push(Block::of(label, kinds, f.pos));
            }
            f.drop_unreachable_blocks();
        })
    };
    assert_eq!(split(Size::Dword, true), "proved");
    assert!(split(Size::Word, true).contains("only 2 of the 4 bytes"));
    assert!(split(Size::Dword, false).starts_with("undecided"));
}

#[test]
fn a_constant_may_be_written_again_or_not_at_all() {
    let source = "fn f(a: int): int { let k: int = 5; if (a > 0) { out(a); } return a * k; }
        fn main(): int { return 0; }";
    let with = |value| {
        verdict(source, |f| {
            let k = Operand::Var(var(f, "k"));
            f.blocks[0]
                .insts
                .retain(|it| !matches!(&it.kind, InstKind::Mov { dest, .. } if *dest == k));
            for inst in f.insts_mut() {
                inst.kind.operands_mut(|operand, _, _| {
                    if *operand == k {
                        *operand = Operand::Imm(value);
                    }
                });
            }
        })
    };
    assert_eq!(with(5), "proved");
    assert!(with(6).contains("may not hold it"));
}

#[test]
fn any_other_change_is_left_undecided() {
    let verdict = verdict(DEAD_WRITE, |f| {
        for inst in f.insts_mut() {
            if let InstKind::Binary { op, src, .. } = &mut inst.kind {
                (*op, *src) = (BinaryOp::Sub, Operand::Imm(-1));
            }
        }
    });
    assert_eq!(verdict, "undecided: in `f`, an instruction other than a move has changed");
}

#[test]
fn two_variables_that_are_proved_to_share_a_place_do_so_safely() {
    let source = "fn f(a: int, b: int): int {
        let sum: int = 0;
        while (a > 0) { let c: int = b; b = sum; if (a > 2) { sum = c + a; } out(c); a = a - 1; }
        let d: int = sum / 3;
        return d + b;
    }
    fn main(): int { out(f(5, 7)); return 0; }";
    let (registry, before) = (sic::registry(), lowered(source));
    let printed = |module: &Module<Lowered>| {
        let pipeline =
            Pipeline::parse(&registry, "test.ron", r#"Pipeline(steps: [Pass("assign-slots")])"#);
        let build = Input::new(module.clone()).into_build(&registry, &pipeline.unwrap()).unwrap();
        check(&registry, build, Options::default(), &mut []).unwrap().behaviour.output
    };
    let (names, mut counts) = (["a", "b", "c", "d", "sum"], [0, 0]);
    for (kept, merged) in names.iter().flat_map(|a| names.map(|b| (a, b))).filter(|(a, b)| *a != b)
    {
        let mut after = before.clone();
        assign(&mut after.functions[0], &[(merged, var(&before.functions[0], kept).into())]);
        let is_proved = matches!(prove(&before, &after), Proof::Proved);
        assert!(!is_proved || printed(&after) == printed(&before), "{kept} and {merged}");
        counts[usize::from(is_proved)] += 1;
    }
    // `d` may share with `a`, `c` and `sum`, in either direction.
    assert_eq!(counts, [14, 6]);
}

#[test]
fn a_check_refutes_an_outside_pass_on_a_path_that_never_runs() {
    let folder = Folder::with("a.si", DEAD_WRITE.replace("out(f(1)); ", ""));
    folder.write("merge.sed", r#"s/"unused\.3"/"r.2"/g"#);
    let pipeline = repository("book/assignments/allocate-registers/pipeline.ron");
    let replace = "allocate-registers=sed -f merge.sed";
    let args = ["a.si", "--pipeline", pipeline.to_str().unwrap(), "--check", "--replace", replace];
    let report = folder.sic(&args).fails(3);
    assert_snapshot!(report.split("\n==").next().unwrap());
}

#[test]
fn a_plugin_can_give_any_pass_a_validator() {
    let refuse = |_: &Module<Lowered>, _: &_| {
        let why = Box::new(sic::framework::Diagnostic::error("no"));
        Proof::Refuted(sic::framework::Refutation { function: "f".to_owned(), why })
    };
    let registry = sic::registry().with_validator::<sic::passes::x86::AssignSlots>(refuse);
    let pipeline = Pipeline::built_in(&registry, "naive.ron").unwrap();
    let input = Input::from_bytes(&registry, "test.si", DEAD_WRITE.into()).unwrap();
    let build = input.into_build(&registry, &pipeline).unwrap();
    match check(&registry, build, Options::default(), &mut []) {
        Err(Failure::Found(finding)) => assert!(matches!(finding.cause, Cause::Refuted(_))),
        _ => panic!("the validator was not asked"),
    }
}
