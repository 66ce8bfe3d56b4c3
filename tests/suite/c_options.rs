//! What `-O` and `-std` choose, and what a program is told of it.

use crate::support::Folder;

const SUM: &str =
    "static int add(int a, int b) { return a + b; } int main(void) { return add(3, 4); }";

#[test]
fn the_last_level_chooses_whether_to_optimise() {
    let folder = Folder::with("a.c", SUM);
    let assembly = |options: &str| folder.sic_line(&format!("a.c -S -o - {options}")).ok();
    let (plain, optimised) = (assembly("--pipeline naive.ron"), assembly(""));
    assert_ne!(plain, optimised);
    for options in ["-O0", "-O2 -O0"] {
        assert_eq!(assembly(options), plain, "{options}");
    }
    for options in ["-O0 -O2", "-O0 -O", "-Os", "-O0 --pipeline default.ron"] {
        assert_eq!(assembly(options), optimised, "{options}");
    }
    folder.sic_line("a.c --tacky --dump-after lower-to-tac --dump-format ron --dump-dir d").ok();
    let resumed = format!("d/{} -O0 -S -o -", folder.list("d")[0]);
    assert_eq!(folder.sic_line(&resumed).ok(), optimised);
}

#[test]
fn every_kind_of_build_works_without_optimising() {
    let folder = Folder::with("a.c", SUM);
    folder.write("b.si", "fn main(): int { return 7; }");
    for line in ["run a.c -O0", "run a.c -O0 -g", "run b.si -O0"] {
        let ran = folder.sic_line(&format!("{line} --time-passes"));
        assert_eq!(ran.status, Some(7), "{line}: {}", ran.stderr);
        assert!(ran.stderr.contains("select-instructions") && !ran.stderr.contains("enter-ssa"));
    }
    folder.sic_line("a.c -O0 -g -c").ok();
    folder.sic_line("a.o -O0").ok();
    assert_eq!(folder.run("a").status, Some(7));
    let windows = |options: &str| {
        folder.sic_line(&format!("b.si -S -o - --target x86_64-windows {options}")).ok()
    };
    assert_eq!(windows("-O0"), windows("--pipeline naive.ron"));
}

#[test]
fn a_program_is_preprocessed_alike_at_every_level() {
    let source = "#include <ctype.h>
        #ifdef __OPTIMIZE__\n#error headers would use inline assembly\n#endif
        int tolower(int c) { return c + 1; }
        int main(void) { return tolower(2); }";
    let folder = Folder::with("a.c", source);
    for options in ["", "-O0", "-O2"] {
        assert_eq!(folder.sic_line(&format!("run a.c {options}")).status, Some(3), "{options}");
    }
}

#[test]
fn the_standard_is_the_one_that_is_asked_for() {
    let source = "#include <stdio.h>\n#ifndef __STDC_VERSION__\n#define __STDC_VERSION__ 0L\n#endif
        int main(void) { printf(\"%ld\", __STDC_VERSION__); return 0; }";
    let folder = Folder::with("a.c", source);
    let versions = [("c89", "0"), ("gnu99", "199901"), ("c11", "201112"), ("c18", "201710")];
    for (standard, version) in versions {
        assert_eq!(folder.sic_line(&format!("run a.c -std={standard}")).ok(), version);
    }
}

#[test]
fn before_c99_inline_has_gccs_meaning() {
    let folder = Folder::with("a.c", "inline int f(void) { return 7; }");
    folder.write(
        "b.c",
        "extern inline int f(void) { return 7; } int g(void); int main(void) { return f() & g(); }",
    );
    folder.write("c.c", "int f(void); int g(void) { return f(); }");
    assert_eq!(folder.sic_line("run a.c b.c c.c -std=gnu89").status, Some(7));
    assert_eq!(folder.sic_line("run b.c c.c").status, Some(7));
    folder.sic_line("run b.c c.c -std=gnu89").fails(1);
}
