//! What must hold under every nasm that sic supports, and what happens under one that it does not.
//!
//! `.ci/toolchains` runs these tests again with other versions on `PATH`.

use std::collections::BTreeMap;

use object::{Object as _, ObjectSection, ObjectSymbol, RelocationTarget};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::support::{Folder, PIPELINES, Ran, repository};

const FRAMES: &str = include_str!("debug/frames.c");
const ADD: &str = include_str!("../../book/examples/add.si");

/// Makes `bin/nasm` a nasm that first edits its input with a script for sed.
fn folder_with_odd_nasm(script: &str) -> Folder {
    let folder = Folder::with("add.si", ADD);
    let real = folder.shell("command -v nasm").ok();
    let wrapper =
        format!("#!/bin/sh\nsed -i '{script}' program.asm\nexec {} \"$@\"\n", real.trim());
    folder.write("bin/nasm", wrapper);
    folder.shell("chmod +x bin/nasm").ok();
    folder
}

fn sic_with_odd_nasm(folder: &Folder, arguments: &str) -> Ran {
    let sic = env!("CARGO_BIN_EXE_sic");
    folder.shell(&format!("PATH=$PWD/bin:$PATH '{sic}' --pipeline naive.ron {arguments}"))
}

#[test]
fn a_nasm_that_sizes_an_instruction_otherwise_is_refused() {
    let longer = "s/push rbp/db 0xff, 0xf5/";
    // In `main` this is one byte shorter, so with the longer push that function keeps its size.
    let cancelling =
        format!("/^.si_main:/,$ {{ {longer}; s/mov edi, 20/db 0x6a, 20, 0x40, 0x5f/ }}");
    for script in [longer, &cancelling, "s/sub rsp, 16/db 0x48, 0x81, 0xec, 16, 0, 0, 0/"] {
        let folder = folder_with_odd_nasm(script);
        sic_with_odd_nasm(&folder, "-S add.si").ok();
        for arguments in ["add.si", "-g add.si", "add.asm"] {
            let message = sic_with_odd_nasm(&folder, arguments).fails(4);
            assert!(message.contains("`nasm` encodes the program otherwise"), "{message}");
        }
        assert_eq!(folder.list(""), ["add.asm", "add.si", "bin"]);
    }
    let windows = "--target x86_64-windows -c add.si";
    let message = sic_with_odd_nasm(&folder_with_odd_nasm(longer), windows).fails(4);
    assert!(message.contains("use a nasm from 2.15 to 3.02"), "{message}");
    sic_with_odd_nasm(&folder_with_odd_nasm("s/push rbp/db 0x55/"), windows).ok();
}

#[test]
fn assembly_that_was_edited_still_builds_and_nasm_by_itself_warns_of_its_tables() {
    let folder = Folder::with("add.si", ADD);
    folder.sic_line("--pipeline naive.ron -S add.si").ok();
    folder.write("add.asm", folder.text("add.asm").replace("mov edi, 20", "mov edi, 20\ninc edi"));
    assert_eq!(folder.sic_line("run add.asm").ok(), "43\n");
    assert!(folder.shell("nasm -f elf64 add.asm").fails(0).contains("backtraces may be wrong"));
}

#[test]
fn nasm_by_itself_makes_the_same_code_of_the_assembly_with_no_warning() {
    let folder = Folder::with("a.c", FRAMES);
    let targets = [("", "elf64"), ("-g", "elf64"), ("--target x86_64-windows", "win64")];
    for (pipeline, (options, format)) in PIPELINES.iter().flat_map(|p| targets.map(|t| (p, t))) {
        folder.sic_line(&format!("--pipeline {pipeline} {options} -S a.c -o a.asm")).ok();
        folder.sic_line(&format!("{options} -c a.asm -o checked.o")).ok();
        assert_eq!(folder.shell(&format!("nasm -Werror -f {format} a.asm -o a.o")).fails(0), "");
        let sections = |name| contents(&folder.read(name)).0;
        assert!(sections("a.o") == sections("checked.o"), "{pipeline} {options}");
    }
}

#[test]
fn symbols_may_be_named_like_the_words_of_nasm() {
    let names = ["rax", "section", "byte", "rel", "strict", "wrt", "global", "function", "data"];
    let each = |text: &str| names.map(|name| text.replace('#', name)).concat();
    let calls = format!("{} int main() {{ return {} 0; }}", each("int #(void);"), each("#() +"));
    let folder = Folder::with("main.c", calls);
    folder.write("other.c", each("int #(void) { return 2; }"));
    folder.sic_line("-c other.c").ok();
    folder.sic_line("main.c other.o").ok();
    assert_eq!(folder.run("main").status, Some(18));

    let source = each("static int #(void) { return 1; }") + "int main() { return " + &each("#() +");
    folder.write("own.c", source + "0; }");
    folder.sic_line("--pipeline naive.ron -S own.c").ok();
    assert_eq!(folder.sic_line("interp own.asm").status, Some(9));
}

#[test]
fn assembly_in_the_spelling_of_earlier_releases_runs_on_the_machine() {
    let text = "default rel\nextern $sic_out_int\nsection .text\n\
        global $si_main:function ($si_main.@ - $si_main)\n$si_main:\npush rbp\nmov eax, -7\n\
        movsxd rax, eax\njmp near .@end.1\n.@end.1:\nmov edi, eax\ncall $sic_out_int wrt ..plt\n\
        xor eax, eax\npop rbp\nret\n.@:\n";
    assert_eq!(Folder::with("a.asm", text).sic_line("interp a.asm").ok(), "-7\n");
}

/// A section's alignment, size, bytes and relocations.
type Section = (u64, u64, Vec<u8>, Vec<String>);

/// The sections and the symbols of an object, by name. What differs between versions of nasm is
/// left out: the order of things, and the numbers in the labels of macros.
fn contents(bytes: &[u8]) -> (BTreeMap<String, Section>, BTreeMap<String, String>) {
    let file = object::File::parse(bytes).unwrap();
    let place = |symbol: &object::Symbol| match symbol.section_index() {
        Some(index) => {
            let section = file.section_by_index(index).unwrap();
            format!("{}+{}", section.name().unwrap(), symbol.address())
        }
        None => symbol.name().unwrap().to_owned(),
    };
    let mut sections = BTreeMap::new();
    for section in file.sections() {
        let name = section.name().unwrap();
        if [".symtab", ".strtab", ".shstrtab", ".rela"].iter().any(|it| name.starts_with(it)) {
            continue;
        }
        let relocations = section.relocations().map(|(offset, relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { panic!("no symbol") };
            let target = place(&file.symbol_by_index(index).unwrap());
            format!("{offset} {:?} {target} {}", relocation.flags(), relocation.addend())
        });
        let data = section.data().unwrap().to_vec();
        let key = format!("{name} {:?}", section.flags());
        sections.insert(key, (section.align(), section.size(), data, relocations.collect()));
    }
    let is_named = |symbol: &object::Symbol| {
        symbol.kind() != object::SymbolKind::File && !symbol.name().unwrap().starts_with('.')
    };
    let symbols = file.symbols().filter(is_named).map(|it| {
        let facts = format!("{} {} {:?} {:?}", place(&it), it.size(), it.kind(), it.scope());
        (it.name().unwrap().to_owned(), facts)
    });
    (sections, symbols.filter(|(name, _)| !name.is_empty()).collect())
}

#[test]
fn the_embedded_runtime_is_what_nasm_makes_of_its_sources() {
    let systems = [("", "o", "-f elf64"), ("windows-", "obj", "-f win64 -DWINDOWS")];
    let flavours = [
        ("bare", ""),
        ("bare-collect-always", "-DCOLLECT_ALWAYS"),
        ("libc", "-DLIBC"),
        ("libc-collect-always", "-DLIBC -DCOLLECT_ALWAYS"),
    ];
    let builds: Vec<_> =
        systems.iter().flat_map(|system| flavours.map(|it| (system, it))).collect();
    builds.into_par_iter().for_each(|((prefix, extension, format), (flavour, defines))| {
        let (folder, name) = (Folder::new(), format!("{prefix}{flavour}.{extension}"));
        let mut nasm = folder.command("nasm");
        nasm.current_dir(repository("runtime")).env_remove("NASMENV");
        nasm.args(format!("-Werror runtime.asm {format} {defines}").split_whitespace());
        Ran::of(nasm.arg("-o").arg(folder.path(&name))).ok();

        let embedded = std::fs::read(repository("runtime/objects").join(&name)).unwrap();
        let ((sections, symbols), fresh) = (contents(&embedded), contents(&folder.read(&name)));
        let advice = format!("{name} is out of date: run `.ci/runtime`");
        assert!(
            symbols.contains_key("sic_alloc") && sections.keys().eq(fresh.0.keys()),
            "{advice}"
        );
        for (section, embedded) in &sections {
            assert!(*embedded == fresh.0[section], "{advice} ({section} differs)");
        }
        assert_eq!(symbols, fresh.1, "{advice}");
    });
}
