//! `setjmp`, `alloca`, variable-length arrays and cleanups, beyond what tests/programs/c runs.

use crate::support::{Folder, ran};

const LIBRARY: &str = "int printf(const char *, ...), _setjmp(void *);\n";

fn with_main(body: &str) -> Folder {
    Folder::with("a.c", format!("{LIBRARY}int main(int n, char **args) {{ {body} }}"))
}

#[test]
fn every_stage_is_checked_on_a_program_that_allocates_on_the_stack() {
    let folder = with_main(
        r#"int *small = __builtin_alloca(4 * n), *large = __builtin_alloca(10000 * n);
        *small = 1, large[0] = 2, large[2499] = 3;
        printf("%d %d %d %d %d %d %d\n", n, n, n, n, *small, large[0], large[2499]);"#,
    );
    assert_eq!(folder.sic_line("a.c --check"), ran(0, "", ""));
    assert_eq!(folder.sic_line("run a.c --simulate").ok(), "1 1 1 1 1 2 3\n");
}

#[test]
fn a_check_finds_what_is_wrong_or_names_what_it_cannot_run() {
    let cases = [
        ("char *p = __builtin_alloca(n); p[1] = 0;", "offset 1 of an object of 1 byte"),
        ("long env[32]; return _setjmp(env);", "the function `_setjmp`"),
        ("return !__builtin_frame_address(0);", "the address of a frame"),
    ];
    for (body, wanted) in cases {
        let said = with_main(body).sic_line("a.c --check").stderr;
        assert!(said.contains(wanted), "{body}\n{said}");
    }
}

#[test]
fn the_unwinder_passes_through_a_dynamic_frame() {
    let source = r#"int backtrace(void **, int), printf(const char *, ...);
        __attribute__((noipa)) int depth(void) { void *frames[64]; return backtrace(frames, 64); }
        __attribute__((noipa)) int through(int n) {
            volatile char *p = __builtin_alloca(n);
            *p = 0;
            return depth() + *p;
        }
        int main(void) { printf("%d", through(9000) - depth()); }"#;
    let folder = Folder::with("a.c", source);
    for pipeline in ["default.ron", "quick.ron"] {
        folder.sic(&["a.c", "--pipeline", pipeline]).ok();
        assert_eq!(folder.run("a").ok(), "1", "{pipeline}");
    }
}

#[test]
fn windows_refuses_what_its_unwind_tables_would_have_to_describe() {
    let folder = with_main("__builtin_alloca(n); _setjmp(0);");
    let said = crate::windows::sic(&folder, "a.c -S").fails(1);
    for name in ["`alloca`", "`_setjmp`"] {
        assert!(said.contains(&format!("{name} is not supported on Windows")), "{said}");
    }
}
