//! How C's symbols are bound: shared libraries, weak symbols, aliases, sections, constructors and
//! thread-local variables.

use crate::support::Folder;

/// The pipelines that end in nasm and in sic's own encoder, optimised and not.
const BUILDS: [&str; 3] = ["--pipeline default.ron", "--pipeline direct.ron -g", "-O0 -g"];

fn sources() -> Folder {
    let folder = Folder::with("library.c", include_str!("symbols/library.c"));
    folder.write("host.c", include_str!("symbols/host.c"));
    folder.write("first.c", include_str!("symbols/first.c"));
    folder.write("second.c", include_str!("symbols/second.c"));
    folder
}

#[test]
fn a_shared_library_behaves_as_gccs_does() {
    const EXPECTED: &str = "223 1 41 1\n1 3457 9\nmain 123\nthread 181\nmain 223\n";
    let folder = sources();
    let run = |host: &str| {
        folder.gcc(&format!("{host} ./library.so -pthread -o host"));
        folder.run("host").ok()
    };
    // An executable at a fixed address copies the library's data, and gives its functions new
    // addresses.
    folder.gcc("-c -fno-pie host.c");
    for build in BUILDS {
        folder.sic_line(&format!("-c -fPIC library.c --verify {build}")).ok();
        folder.gcc("-shared library.o -z text -Wl,--fatal-warnings -o library.so");
        assert_eq!(run("-no-pie host.o"), EXPECTED, "{build}");
    }
    folder.gcc("-shared -fPIC library.c -o library.so");
    folder.sic_line("-c host.c").ok();
    assert_eq!(run("host.o"), EXPECTED);
}

#[test]
fn a_library_that_is_opened_later_exports_only_what_is_visible() {
    let library = "int inner(void) { static _Thread_local int n = 40; return ++n; } int tentative;
        __attribute__((visibility(\"default\"))) int outer(void) { return inner() + tentative; }";
    let host = "#include <dlfcn.h>
        int main(void) {
            void *library = dlopen(\"./a.so\", RTLD_NOW);
            int (*outer)(void) = (int (*)(void))dlsym(library, \"outer\");
            return dlsym(library, \"inner\") || dlsym(library, \"tentative\") ? 0 : (outer(), outer());
        }";
    let folder = Folder::with("a.c", library);
    folder.write("host.c", host);
    folder.gcc("host.c -ldl -o host");
    for build in &BUILDS[..2] {
        folder.sic_line(&format!("-c -fPIC -fvisibility=hidden -fcommon a.c {build}")).ok();
        folder.gcc("-shared a.o -o a.so");
        assert_eq!(folder.run("host").status, Some(42), "{build}");
    }
}

#[test]
fn files_are_bound_alike_by_the_linker_and_in_one_command() {
    const EXPECTED: &str =
        "101 300 usual a bc 15 1 42 4\n10 2 30 30 0 0 1 1\n1 50 5 14 1\n70 2\nleaving last\n";
    let folder = sources();
    folder.gcc("-c second.c");
    for build in BUILDS {
        folder.sic_line(&format!("first.c second.c -o joined --verify {build}")).ok();
        assert_eq!(folder.run("joined").ok(), EXPECTED, "{build}");
        folder.sic_line(&format!("first.c second.o -o linked {build}")).ok();
        assert_eq!(folder.run("linked").ok(), EXPECTED, "{build}");
    }
}

const INTERPRETED: &str = "int printf(const char *, ...); void exit(int);
    _Thread_local int n = 1;
    extern _Thread_local int same __attribute__((alias(\"n\")));
    __attribute__((weak, section(\"own\"))) int step(int by) { return same = n * 10 + by; }
    int walk(int) __attribute__((alias(\"step\")));
    __attribute__((constructor)) static void second(void) { walk(3); }
    __attribute__((constructor(500))) static void first(void) { step(2); }
    __attribute__((destructor)) static void end(void) { printf(\"%d\\n\", n); }
    int main(void) { exit(step(4) % 2); }";

#[test]
fn the_interpreter_runs_constructors_aliases_and_thread_locals() {
    let folder = Folder::with("a.c", INTERPRETED);
    assert_eq!(folder.sic_line("interp a.c").ok(), "1234\n");
    folder.sic_line("a.c --check -fPIC").ok();

    let tac = folder.sic_line("a.c --tacky --dump-after lower-to-tac").ok();
    folder.write("b.tac", &tac);
    assert_eq!(folder.sic_line("interp b.tac").ok(), "1234\n");
    insta::assert_snapshot!(tac);
}

#[test]
fn what_only_a_linker_knows_is_named() {
    for (declaration, name) in [("a[] __attribute__((weak))", "a"), ("__start_s[]", "__start_s")] {
        let source = format!("extern char {declaration}; int main(void) {{ return !{name}; }}");
        let ran = Folder::with("a.c", source).sic_line("interp a.c");
        assert!(ran.status != Some(0) && ran.stderr.contains(&format!("`{name}`")), "{ran:?}");
    }
    let source = "__attribute__((constructor)) void f(void) {} int main(void) {}";
    let message = Folder::with("a.c", source).sic_line("a.c --simulate").fails(1);
    assert!(message.contains("constructors"), "{message}");
}

#[test]
fn what_cannot_be_bound_is_refused() {
    let sources = [
        "int a __attribute__((section(\"x\\ndb 1\"))), b __attribute__((section(\"__FILE__\")));",
        "void f(void) { _Thread_local int a; int b __attribute__((section(\"s\"))); }
         extern int c; _Thread_local int c; _Thread_local int g(void);
         int d __attribute__((visibility(\"hidden\"))); int d __attribute__((visibility(\"default\")));
         int h(void) __attribute__((alias(\"i\"))), i(void) __attribute__((alias(\"h\")));
         int j __attribute__((section(\".text.j\"))); extern int k __attribute__((alias(\"f\")));
         __attribute__((constructor(65536))) void l(void);",
        "_Thread_local int a; int *p = &a;
         extern int w __attribute__((weak)); int has = &w != 0;",
    ];
    let refusal = |source, options| Folder::with("a.c", source).sic_line(options).fails(1);
    let mut messages = sources.map(|source| refusal(source, "-c a.c")).concat();
    for source in ["int a __attribute__((weak));", "_Thread_local int a;"] {
        messages += &refusal(source, "-c a.c --target x86_64-windows");
    }
    messages += &Folder::with("a.c", "").sic_line("-c a.c -fvisibility=none").fails(2);
    let folder = Folder::with("a.c", "_Thread_local int a;");
    folder.write("b.c", "extern int a; int main(void) { return a; }");
    messages += &folder.sic_line("a.c b.c").fails(1);
    insta::assert_snapshot!(messages);
}
