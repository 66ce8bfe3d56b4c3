//! gcc's attributes and built-ins are honoured, or refused by name.

use crate::support::{Folder, Ran};

/// The optimised `tac` of a program, which is also run, and must return 0.
fn optimised(source: &str) -> String {
    let folder = Folder::with("a.c", source);
    folder.sic_line("run a.c --verify --dump-after leave-ssa").ok()
}

#[test]
fn noinline_holds_on_any_declaration() {
    let source = "static int before(int) __attribute__((noinline));
        static int before(int n) { return n + 1; }
        static int after(int n) { return n + 2; }
        static int __attribute__((__noinline__)) after(int);
        static int inside(int n) { return n + 3; }
        static int plain(int n) { return n + 4; }
        int main(int n, char **v) {
            extern int inside(int) __attribute__((noipa));
            return before(n) + after(n) + inside(n) + plain(n) - 14;
        }";
    let tac = optimised(source);
    for name in ["before", "after", "inside"] {
        assert!(tac.contains(&format!("call {name}(")), "{tac}");
    }
    assert!(!tac.contains("plain"), "{tac}");
}

#[test]
fn noinline_holds_for_a_recursion_and_for_constant_arguments() {
    let source = "ATTRIBUTE int fib(int n) { return n < 2 ? n : fib(n - 1) ^ fib(n - 2) * 3; }
        ATTRIBUTE static int divide(int a, int b) { return a / b; }
        int main(int n, char **v) { return divide(n, 7) + divide(n, 9); }";
    let with = |attribute| optimised(&source.replace("ATTRIBUTE", attribute));
    let (plain, kept) = (with(""), with("__attribute__((noinline))"));
    assert!(plain.matches("call fib(").count() > 2, "{plain}");
    assert_eq!(kept.matches("call fib(").count(), 2, "{kept}");
    assert_eq!(kept.matches("call divide(").count(), 2, "{kept}");
    assert_eq!(with("__attribute__((noinline, noclone))").matches("call divide(").count(), 2);
}

#[test]
fn noipa_hides_a_function_and_its_callers_from_each_other() {
    let source = "__attribute__((ATTRIBUTE)) static int next(int n) { return n + 41; }
        int main(void) { return next(1) - next(1); }";
    let with = |attribute| optimised(&source.replace("ATTRIBUTE", attribute));
    let (known, hidden) = (with("noinline"), with("noipa"));
    assert!(known.contains("return 42") && known.matches("call next").count() == 1, "{known}");
    assert!(!hidden.contains("return 42") && hidden.matches("call next").count() == 2, "{hidden}");
}

#[test]
fn always_inline_takes_a_function_that_is_otherwise_too_large() {
    let body = "sink = n; ".repeat(400);
    let source = format!(
        "volatile int sink; ATTRIBUTE static inline void large(int n) {{ {body} }}
        int main(void) {{ large(1); large(0); return sink; }}"
    );
    let with = |attribute| optimised(&source.replace("ATTRIBUTE", attribute));
    assert!(with("").contains("call large"));
    assert!(!with("__attribute__((always_inline))").contains("large"));
}

#[test]
fn what_is_used_stays_in_the_executable_as_it_was_written() {
    let source = "#define USED __attribute__((used))
        USED static const char version[] = \"@(#) version 7\";
        static int helper(void) __attribute__((noinline));
        USED static int hook(void) { return helper(); }
        static int helper(void) { return 1; }
        static int idle(void) { static int counter USED = 1; return 0; }
        static int limit USED = 1234;
        USED __attribute__((noinline)) static int add(int n) { return n + 4000; }
        int main(void) { return add(321) - limit - 3087; }";
    let tac = optimised(source);
    assert!(tac.contains("data limit") && !tac.contains("4321") && !tac.contains("idle"), "{tac}");
    let folder = Folder::with("a.c", source);
    folder.sic_line("a.c").ok();
    let symbols = Ran::of(folder.command("nm").arg("a")).ok();
    for name in ["version", "hook", "helper", "counter", "limit", "add"] {
        assert!(symbols.contains(&format!(" {name}")), "{name}: {symbols}");
    }
    assert!(String::from_utf8_lossy(&folder.read("a")).contains("@(#) version 7"));
}

#[test]
fn may_alias_lets_a_type_reach_an_object_of_any_other() {
    let source = r#"int printf(const char *, ...);
        #define ALIASES __attribute__((__may_alias__))
        #define APART __attribute__((noipa))
        typedef int ALIASES word;
        struct inner { int n[1]; };
        struct ALIASES before { struct inner inner; };
        struct after { int n; } ALIASES;
        typedef struct inner ALIASES named;
        APART float a(float *f, word *p) { *f = 1; *p = 0; return *f; }
        APART float b(float *f, struct before *p) { *f = 1; p->inner.n[0] = 0; return *f; }
        APART float c(float *f, struct after *p) { *f = 1; p->n = 0; return *f; }
        APART float d(float *f, named *p) { *f = 1; p->n[0] = 0; return *f; }
        APART float e(float *f, void *p) { *f = 1; *(int ALIASES *)p = 0; return *f; }
        APART float g(float *f, word *p) { __typeof__(*p) *q = p; *f = 1; q[0] &= 0; return *f; }
        float a(float *, int *);
        int main(void) {
            float f; void *p = &f; word w[] = {0}, *own = w; int *plain = own;
            printf("%g %g %g %g %g %g ", a(p, p), b(p, p), c(p, p), d(p, p), e(p, p), g(p, p));
            printf("%d %d", own == plain, _Generic(own, int *: 1));
        }"#;
    let folder = Folder::with("a.c", source);
    assert_eq!(folder.sic_line("run a.c --verify").ok(), "0 0 0 0 0 0 1 1");
    folder.sic_line("interp a.c").ok();
    folder.sic_line("a.c --tacky --dump-after check-types --dump-format ron --dump-dir d").ok();
    let resumed = folder.sic_line(&format!("run d/{}", folder.list("d")[0]));
    assert_eq!(resumed.ok(), "0 0 0 0 0 0 1 1");
    let without = Folder::with("a.c", source.replace("__may_alias__", "unused"));
    assert_eq!(without.sic_line("run a.c").ok(), "1 1 1 1 1 1 1 1");
}

#[test]
fn alignof_expect_and_constant_p_give_what_they_give_in_gcc() {
    let source = r#"int printf(const char *, ...);
        int wide __attribute__((aligned(64)));
        struct __attribute__((packed)) { char c; int loose, own __attribute__((aligned(2))); } s;
        int first(int) __asm__("abs"), first(int) __asm__("toupper");
        enum { LIKELY = __builtin_expect(5, 1), KNOWN = __builtin_constant_p(2 * 3) };
        int main(int n, char **v) {
            _Alignas(32) char local;
            printf("%zu %zu %zu ", __alignof__(wide), __alignof__(local), _Alignof(__typeof__(wide)));
            printf("%zu %zu %d ", __alignof__(s.loose), __alignof__(s.own), first(-4));
            printf("%d %d %d %d ", LIKELY, KNOWN, __builtin_constant_p("a"), __builtin_constant_p(n++));
            if (__builtin_expect(!v[1], n++)) printf("%d", n);
        }"#;
    let folder = Folder::with("a.c", source);
    folder.gcc("-w a.c -o theirs");
    assert_eq!(folder.sic_line("run a.c --verify").ok(), folder.run("theirs").ok());
}

#[test]
fn an_inline_function_has_one_address_in_every_file() {
    let inline = "inline int f(void) { return 3; }";
    let folder = Folder::with("a.c", format!("{inline} extern int f(void); int (*p)(void) = f;"));
    folder.write(
        "b.c",
        format!("{inline} extern int (*p)(void); int main(void) {{ return f() + (p == f); }}"),
    );
    assert_eq!(folder.sic_line("run b.c a.c --verify").status, Some(4));
}

#[test]
fn an_attribute_is_refused_where_it_would_change_a_layout_that_sic_keeps() {
    let sources = [
        ("struct s { char c; int *__attribute__((aligned(16))) *p; };", "aligned"),
        ("enum __attribute__((aligned(8))) e { A };", "aligned"),
        ("union u { float x; int n; } __attribute__((transparent_union));", "transparent_union"),
    ];
    for (source, name) in sources {
        let message = Folder::with("a.c", source).sic_line("a.c --validate").fails(1);
        assert!(message.lines().next().unwrap().contains(name), "{message}");
    }
}

#[test]
fn every_use_of_what_is_volatile_stays() {
    let source = "typedef int row[2];
        static volatile int never_written = 1;
        static struct { volatile int bits : 3, n; row cells; } s;
        static volatile struct { row cells; } whole;
        static volatile row cells;
        __attribute__((noinline)) static int f(volatile int n, int p[volatile]) { n; p; return 0; }
        int main(void) {
            never_written; s.bits; s.n; whole.cells[1]; cells[0]; (void)*(volatile int *)s.cells;
            volatile int local = 1; local = local;
            return f(0, 0);
        }";
    let tac = optimised(source);
    let count = |kind: &str| {
        tac.lines().filter(|line| line.contains(kind) && line.ends_with(" volatile")).count()
    };
    assert!(count("load") >= 9 && count("store") >= 4, "{tac}");
}

#[test]
fn a_volatile_record_is_read_although_nothing_needs_the_copy() {
    for copy in ["struct s t = *p;", "struct s t; t = *p;"] {
        let source = format!(
            "#include <signal.h>\n#include <sys/mman.h>\n#include <unistd.h>
            struct s {{ int a, b; }};
            int main(void) {{
                volatile struct s *p = mmap(0, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                signal(SIGSEGV, _exit);
                {copy}
            }}"
        );
        assert_eq!(Folder::with("a.c", source).sic_line("run a.c").status, Some(11), "{copy}");
    }
}

#[test]
fn an_attribute_that_defines_a_symbol_is_refused_though_nothing_uses_it() {
    let source =
        "int mine(void) { return 4; } int rand(void) __attribute__((__ifunc__(\"mine\")));";
    let message = Folder::with("a.c", source).sic_line("-c a.c").fails(1);
    assert!(message.contains("is not supported") && message.contains("a.c:1:"), "{message}");
}
