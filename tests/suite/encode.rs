//! sic's own encoder, ELF writer and linker, held against nasm and the system's linkers.

mod forms;

use std::fs;

use object::{Object as _, ObjectSegment, ObjectSymbol, SegmentFlags, SymbolKind, elf};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use sic::framework::{Context, Language, Pass, Program};
use sic::lang::toolchain::encoding::Fragment;
use sic::lang::toolchain::{MachineCode, Object, Scope, Section, SectionKind, Target};
use sic::passes::toolchain::{Assemble, Encode, WriteElf};
use sic::passes::x86::EmitNasm;
use sic::testing::after;

use crate::programs::{Case, check_all};
use crate::support::{DIRECT_PIPELINES, Folder, Ran, repository};

const ADD: &str = include_str!("../../book/examples/add.si");
const COUNT: &str = include_str!("../../book/examples/count.si");
const DIGITS: &str = include_str!("../../book/examples/digits.si");

/// What an object holds, without the differences that do not matter: labels, empty sections, the
/// order of sections, and the sizes of private data.
fn contents(object: &[u8]) -> Vec<Section> {
    let sections = MachineCode::from_elf(object).unwrap().sections;
    let mut kept = sections.clone();
    kept.retain(|section| section.size() > 0);
    kept.sort_by_key(|section| section.kind as usize);
    for section in &mut kept {
        section.symbols.retain(|symbol| !symbol.name.as_str().contains('@'));
        section.symbols.sort_by_key(|symbol| (symbol.offset, symbol.name.as_str()));
        if section.kind != SectionKind::Code {
            // nasm is asked for 8 even where less would do.
            section.align = section.align.max(8);
        }
        // The stubs of inline assembly are data that lies among the code.
        let is_data =
            |name: &str| section.kind != SectionKind::Code || name.starts_with("__assembly.");
        let private = section.symbols.iter_mut().filter(|it| it.scope == Scope::Local);
        private.filter(|it| is_data(it.name.as_str())).for_each(|symbol| symbol.size = 0);
        for relocation in &mut section.relocations {
            if let Target::Section(index) = &mut relocation.target {
                *index = sections[*index].kind as usize;
            }
        }
    }
    kept
}

#[track_caller]
fn assert_same(ours: &[u8], nasms: &[u8], what: &str) {
    let [ours, nasms] = [ours, nasms]
        .map(|object| MachineCode { sections: contents(object), ..MachineCode::default() });
    if ours.sections != nasms.sections {
        let (ours, nasms) = (ours.text(), nasms.text());
        let mut lines = ours.lines().zip(nasms.lines()).skip_while(|(a, b)| a == b);
        panic!("{what}: sic and nasm differ at {:#?}", lines.next());
    }
}

/// Makes `ours.o` of a source, and holds it against what nasm makes of the same pipeline's `-S`.
fn compile_both_ways(folder: &Folder, source: &str, pipeline: &str) {
    folder.sic(&["--pipeline", pipeline, "-c", source, "-o", "ours.o"]).ok();
    folder.sic(&["--pipeline", pipeline, "-S", source, "-o", "nasms.asm"]).ok();
    Ran::of(folder.command("nasm").args(["-felf64", "-Werror", "nasms.asm"])).ok();
    assert_same(&folder.read("ours.o"), &folder.read("nasms.o"), &format!("{source}, {pipeline}"));
}

#[test]
fn both_endings_write_the_same_tables_for_debuggers() {
    let folder = Folder::with("a.c", include_str!("debug/frames.c"));
    folder.sic_line("-g -c a.c --pipeline direct.ron -o ours.o").ok();
    folder.sic_line("-g -c a.c --pipeline default.ron -o nasms.o").ok();
    let ours = folder.read("ours.o");
    assert!(contents(&ours).iter().any(|section| section.kind == SectionKind::DebugLine));
    assert_same(&ours, &folder.read("nasms.o"), "with -g");
    folder.sic_line("--simulate -g -c a.c --pipeline default.ron -o assembled.o").ok();
    assert_same(&folder.read("assembled.o"), &ours, "with sic's assembler");
}

fn without_tools(folder: &Folder, line: &str) -> Ran {
    let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
    Ran::of(command.args(line.split(' ')).env("PATH", folder.path("nothing")))
}

#[test]
fn every_form_of_instruction_has_the_bytes_that_nasm_gives_it() {
    let (kinds, cx) = (forms::all(), &mut Context::default());
    assert!(kinds.len() > 5000);
    let module = forms::module(&kinds);
    let assembly = EmitNasm.run(module.clone(), cx).unwrap();
    let assembled = MachineCode::assemble(&assembly.text).unwrap();
    let nasms = Assemble.run(assembly, cx).unwrap();
    let ours = WriteElf.run(Encode.run(module, cx).unwrap(), cx).unwrap();

    let code = |object: &Object| {
        let mut sections = contents(&object.bytes).into_iter();
        let text = sections.find(|section| section.kind == SectionKind::Code).unwrap();
        let ranges =
            text.symbols.iter().map(|it| it.offset as usize..(it.offset + it.size) as usize);
        ranges.map(|range| text.bytes[range].to_vec()).collect::<Vec<_>>()
    };
    for ours in [ours, Object::new(&assembled)] {
        for ((kind, ours), nasms) in kinds.iter().zip(code(&ours)).zip(code(&nasms)) {
            assert_eq!(ours, nasms, "{kind:?}");
        }
        assert_same(&ours.bytes, &nasms.bytes, "the forms");
    }
}

#[test]
fn no_form_of_instruction_is_longer_than_the_bound_that_sizes_jumps() {
    for function in &forms::module(&forms::all()).functions {
        let bound: u32 = function.insts().map(|inst| function.max_length(&inst.kind)).sum();
        let bytes = Fragment::of(function, &Default::default()).bytes;
        assert!(bytes.len() <= bound as usize, "{:?}", function.blocks[0].insts);
    }
}

#[test]
fn every_si_program_is_encoded_as_nasm_does_it_and_runs_right() {
    for pipeline in DIRECT_PIPELINES {
        check_all(&Case::all(), |case, folder| {
            compile_both_ways(folder, &case.name, pipeline);
            folder.sic(&["--pipeline", pipeline, "--verify", "ours.o"]).ok();
            folder.run("ours")
        });
    }
}

#[test]
fn every_c_program_is_encoded_as_nasm_does_it_and_links_with_gcc() {
    let files = fs::read_dir(repository("tests/programs/c")).unwrap().map(|it| it.unwrap().path());
    let sources: Vec<_> = files.filter(|path| path.extension().unwrap() == "c").collect();
    assert!(!sources.is_empty());
    sources.par_iter().for_each(|path| {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let folder = Folder::with("a.c", fs::read(path).unwrap());
        for (pipeline, kind) in DIRECT_PIPELINES.into_iter().zip(["-pie", "-no-pie"]) {
            compile_both_ways(&folder, "a.c", pipeline);
            folder.gcc(&format!("{kind} -Wl,--fatal-warnings,-z,text ours.o -lm -o a"));
            assert_eq!(folder.run("a").ok(), expected, "{path:?}, {pipeline}");
        }
    });
}

#[test]
fn si_builds_runs_and_is_checked_with_no_tool_on_the_path() {
    let folder = Folder::with("add.si", ADD);
    assert_eq!(without_tools(&folder, "run add.si").ok(), "42\n");
    for pipeline in DIRECT_PIPELINES {
        without_tools(&folder, &format!("add.si --check --pipeline {pipeline}")).ok();
        assert_eq!(folder.run("add").ok(), "42\n");
    }
}

#[test]
fn several_sources_and_objects_link_with_no_tool() {
    let folder = Folder::with("count.si", COUNT);
    folder.write("digits.si", DIGITS);
    assert_eq!(without_tools(&folder, "run count.si digits.si").ok(), "1000000 has 7\n");
    without_tools(&folder, "--pipeline quick.ron -c digits.si").ok();
    assert_eq!(without_tools(&folder, "run count.si digits.o").ok(), "1000000 has 7\n");
    let message = without_tools(&folder, "run count.si digits.si digits.o").fails(1);
    assert_eq!(message, "error: `si_digits` is defined twice: in `digits.si` and in `digits.o`\n");
}

#[test]
fn an_address_that_is_read_from_a_table_is_relocated() {
    let source = "default rel\nglobal si_main\nextern sic_out_int, absent:weak\n\
        si_main: push 0\nmov rdi, [absent wrt ..got]\nadd edi, 5\ncall [sic_out_int wrt ..got]\n\
        pop rax\nret\n";
    let folder = Folder::with("a.asm", source);
    assert_eq!(folder.sic_line("run a.asm").ok(), "5\n");
    folder.sic_line("-c a.asm").ok();
    assert_eq!(without_tools(&folder, "run a.o").ok(), "5\n");
}

#[test]
fn an_object_with_more_than_plain_code_goes_to_ld() {
    let folder = Folder::with("count.si", COUNT);
    folder.write("digits.c", "int digits(long n) { return 3; }");
    folder.gcc("-g -c digits.c");
    assert_eq!(folder.sic_line("run count.si digits.o").ok(), "3\n");
    let message = without_tools(&folder, "run count.si digits.o").fails(4);
    assert!(message.contains("`ld`") && message.contains("`digits.o` is unusual"), "{message}");
}

#[test]
fn no_damage_to_an_object_makes_reading_or_writing_it_panic() {
    let folder = Folder::with("a.si", "fn main(): int { out(\"text\"); return 0; }");
    folder.sic_line("--pipeline quick.ron -c a.si").ok();
    let sound = folder.read("a.o");
    let rewritten = (0..sound.len()).filter(|&position| {
        let mut bytes = sound.clone();
        bytes[position] ^= 0x81;
        MachineCode::from_elf(&bytes).is_ok_and(|code| Object::new(&code).verify().is_ok())
    });
    assert!((1..sound.len()).contains(&rewritten.count()));
}

#[test]
fn an_executable_has_sized_symbols_sane_segments_and_only_the_runtime_that_it_uses() {
    let folder = Folder::with("add.si", ADD);
    folder.sic_line("--pipeline quick.ron add.si").ok();
    let bytes = folder.read("add");
    let file = object::File::parse(bytes.as_slice()).unwrap();
    for name in ["_start", "si_add", "si_main", "sic_out_int"] {
        let symbol = file.symbol_by_name(name).unwrap();
        assert!(symbol.kind() == SymbolKind::Text && symbol.size() > 0, "{name}");
    }
    for name in ["sic_alloc", "sic_heap_top", "sic_read_int"] {
        assert!(file.symbol_by_name(name).is_none(), "{name}");
    }
    let permissions = file.segments().map(|segment| match segment.flags() {
        SegmentFlags::Elf { p_flags, .. } => p_flags,
        other => panic!("{other:?}"),
    });
    let expected = [elf::PF_R, elf::PF_R | elf::PF_X, elf::PF_R | elf::PF_W];
    assert_eq!(permissions.collect::<Vec<_>>(), expected);

    let listing = Ran::of(folder.command("readelf").args(["-aW", "add"]));
    assert_eq!(listing.stderr, "");
    let stack = listing.stdout.lines().find(|line| line.contains("GNU_STACK")).unwrap();
    assert!(stack.contains(" RW  "), "{stack}");
}

#[test]
fn the_executable_is_the_same_on_any_number_of_threads_and_from_any_late_dump() {
    let function = |n| format!("fn f{n}(x: int): int {{ return 9 / x + f{}(x); }}\n", (n + 1) % 40);
    let source = (0..40).map(function).collect::<String>() + "fn main(): int { return f0(0); }";
    let folder = Folder::with("a.si", source);
    let dumps = "--dump-after encode --dump-after write-elf --dump-dir d --dump-format";
    folder.sic_line(&format!("a.si --pipeline quick.ron -j 1 {dumps} ron")).ok();
    folder.sic_line(&format!("a.si --pipeline quick.ron -j 4 -o b {dumps} json")).ok();
    assert!(folder.read("a") == folder.read("b"));
    assert_eq!(folder.list("d").len(), 4);
    for dump in folder.list("d") {
        folder.sic_line(&format!("d/{dump} -o resumed")).ok();
        assert!(folder.read("resumed") == folder.read("a"), "{dump}");
    }
}

#[test]
fn both_pipelines_pass_a_short_run_of_the_fuzzer() {
    for pipeline in DIRECT_PIPELINES {
        let summary = Folder::new().sic(&["fuzz", "--pipeline", pipeline, "--count", "2"]).ok();
        assert_eq!(summary, "2 passed, 0 inconclusive, 0 failed\n");
    }
}

#[test]
fn machine_code_reads_as_its_bytes_and_relocations() {
    let source = "fn main(): int { out(\"hi\"); return 0; }";
    insta::assert_snapshot!(after("encode", source));
    insta::assert_snapshot!(after("write-elf", source));
}
