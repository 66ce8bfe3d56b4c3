//! The attributes of C's functions and variables reach the optimiser, which obeys them.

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
fn noinline_holds_for_a_recursion_and_for_a_specialised_copy() {
    let source = "ATTRIBUTE int fib(int n) { return n < 2 ? n : fib(n - 1) ^ fib(n - 2) * 3; }
        ATTRIBUTE static int divide(int a, int b) { return a / b; }
        int main(int n, char **v) { return divide(n, 7) + divide(n, 9); }";
    let with = |attribute| optimised(&source.replace("ATTRIBUTE", attribute));
    let (plain, kept) = (with(""), with("__attribute__((noinline))"));
    assert!(plain.matches("call fib(").count() > 2, "{plain}");
    assert_eq!(kept.matches("call fib(").count(), 2, "{kept}");
    assert_eq!(kept.matches("call divide$copy").count(), 2, "{kept}");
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
