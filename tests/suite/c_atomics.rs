//! Atomics and inline assembly, beyond what tests/programs/c has, and the macros that announce them.

use crate::support::{Folder, ran};

const COUNTER: &str = "_Atomic short n = 3; struct pair { char a, b; };
    int main(void) {
        _Atomic struct pair both = (struct pair){1, 2};
        struct pair seen = both;
        n *= 5, n++;
        __asm__ volatile(\"\" : \"+r\"(seen.b) : : \"memory\");
        return __sync_val_compare_and_swap(&n, 16, 4) + n + seen.b;
    }";

#[test]
fn atomics_and_barriers_run_at_every_stage_and_on_the_x86_machine() {
    let folder = Folder::with("a.c", COUNTER);
    for line in ["run a.c --check --pipeline naive.ron", "run a.c --simulate"] {
        let run = folder.sic_line(line);
        assert_eq!(run.status, Some(22), "{line}: {run:?}");
    }
}

#[test]
fn an_update_becomes_a_compare_and_swap_loop() {
    let folder = Folder::with("a.c", "void f(_Atomic int *p) { *p |= 4; }");
    insta::assert_snapshot!(
        folder.sic_line("a.c --tacky --dump-after lower-atomics --dump-function f").ok()
    );
}

#[test]
fn assembly_becomes_a_call_of_a_stub() {
    let folder =
        Folder::with("a.c", r#"int f(int x) { __asm__("bswap %0" : "+r"(x)); return x; }"#);
    insta::assert_snapshot!(folder.sic_line("a.c --tacky --dump-after outline-assembly").ok());
}

#[test]
fn check_names_the_assembly_that_it_cannot_run() {
    let folder = Folder::with("a.c", r#"int main(void) { __asm__("nop"); }"#);
    let check = folder.sic_line("a.c --check --pipeline naive.ron");
    assert!(check.stderr.contains("inline assembly"), "{check:?}");
    assert_eq!(folder.sic_line("run a.c"), ran(0, "", ""));
}

#[test]
fn what_cannot_be_compiled_is_refused_with_its_place() {
    for (body, message) in [
        ("_Atomic struct { char c[3]; } a, b; a = b;", "1, 2, 4 or 8 bytes"),
        ("_Atomic(int[2]) a;", "cannot be `_Atomic`"),
        ("struct { _Atomic int bits : 3; } s; s.bits++;", "cannot be `_Atomic`"),
        ("double d; __atomic_fetch_add(&d, 1, 5);", "the address of an integer"),
        ("__atomic_load_n(&n);", "takes 2 arguments"),
        ("void *p = __atomic_load_n;", "can only be called"),
        (r#"__asm__("frobnicate");"#, "`as` refuses this"),
        (r#"__asm__("call abort");"#, "names a symbol"),
        (r#"__asm__(".data; .byte 1");"#, "another section"),
        (r#"__asm__("mov %rbp, %rsp; pop %rbp; ret");"#, "its function's frame"),
        (r#"__asm__("inc %1" : "+r"(n));"#, "names no operand"),
        (r#"__asm__("" : "=t"(n));"#, "the constraint \"=t\""),
        (r#"__asm__("" : : "i"(n));"#, "the constraint \"i\""),
        (r#"__asm__("" : "=r"(n + 1));"#, "must have an address"),
        (r#"__asm__ goto("" : : : : end); end:;"#, "`asm goto`"),
    ] {
        let folder = Folder::with("a.c", format!("void f(int n) {{\n{body}\n}}"));
        let error = folder.sic_line("a.c --tacky").fails(1);
        assert!(error.contains(message) && error.contains("a.c:2:"), "{body}: {error}");
    }
}

#[test]
fn the_macros_claim_only_what_sic_has() {
    let source =
        "#if defined __SSE2__ || defined __STDC_NO_ATOMICS__ || defined __SIZEOF_FLOAT128__ \\
        || __has_builtin(__builtin_shuffle) || __has_builtin(__builtin_ia32_rdtsc) \\
        || __has_attribute(vector_size) || __has_attribute(target) || __has_attribute(__ifunc__)
        too much
        #endif
        #if !__has_builtin(__builtin_mul_overflow) || !__has_builtin(__atomic_load_n) \\
        || !__has_builtin(__builtin_clz) || !__has_attribute(cleanup) || !__has_attribute(__weak__)
        too little
        #endif
        __GNUC__ . __GNUC_MINOR__ . __GNUC_PATCHLEVEL__";
    let folder = Folder::with("a.c", source);
    let text: String = folder.sic_line("-E -P a.c").ok().split_whitespace().collect();
    assert_eq!(text, folder.sic_line("-dumpfullversion").ok().trim());
}
