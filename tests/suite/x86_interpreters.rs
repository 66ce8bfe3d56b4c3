//! The passes that an interpreter's loop depends on: dispatch, spills, extensions and shared tails.

use sic::testing::{Tester, filetest};

use crate::support::Folder;

/// The function `f` of a C program after `pass`, and what the checked program prints.
fn compiled(pass: &str, source: &str) -> (String, String) {
    let folder = Folder::with("a.c", format!("int printf(const char *, ...);\n{source}"));
    let options = "a.c --pipeline direct.ron";
    let code = folder.sic_line(&format!("{options} --dump-after {pass} --dump-function f")).ok();
    (code, folder.sic_line(&format!("run {options} --check")).ok())
}

/// The text of `function` after `passes`, in a program that prints what it gives for 0 to 3.
fn optimised(passes: &str, function: &str) -> String {
    let call = |n| format!("r{n} = call f({n})\ncall sic_out_int(r{n})\n");
    let calls: String = (0..4).map(call).collect();
    filetest(passes, &format!("{function}\nexport fn si_main(): i32 {{\n{calls}return 0\n}}"))
}

#[test]
fn a_computed_goto_is_one_jump_with_no_load_and_no_test_even_from_an_inner_block() {
    let (code, output) = compiled(
        "size-jumps",
        r#"int f(const unsigned char *p) {
            static void *table[] = {&&halt, &&add, &&twice, &&keep, &&use, &&add, &&flip};
            int sum = 0;
            goto *table[*p++];
        add: sum += 5; goto *table[*p++];
        twice: sum *= 2; goto *table[*p++];
        flip: sum = -sum; goto *table[*p++];
            {
                int kept[1];
            keep: kept[0] = sum; goto *table[*p++];
            use: sum += kept[0]; goto *table[*p++];
            }
        halt: return sum;
        }
        int main(void) { printf("%d", f((unsigned char[]){1, 3, 4, 2, 5, 6, 0})); }"#,
    );
    assert_eq!(output, "-25");
    assert!(code.matches("jump-table").count() >= 5, "{code}");
    assert!(!code.contains("cmp") && !code.contains("[table"), "{code}");
}

#[test]
fn a_switch_on_an_entry_is_folded_only_if_the_table_is_constant() {
    let function = "table = i32 2, i32 9, i32 0, i32 2
    fn f(n: i32): i32 {
        start = &table
        wide: i64 = zero-extend n
        offset = wide * 4
        address = start + offset
        entry = load i32 [address]
        switch entry goto [0: a, 1: b, 2: c, 3: b] else d
    a:
        return 10
    b:
        return 11
    c:
        return 12
    d:
        return 13
    }";
    let passes = "fold-switch-tables; remove-dead-code";
    assert!(!optimised(passes, &format!("const {function}")).contains("load"));
    assert!(optimised(passes, &format!("data {function}")).contains("load"));
}

#[test]
fn a_product_sinks_to_its_use_but_not_into_a_loop() {
    let function = "fn f(n: i32): i32 {
        product = n * 7
        step = n * 9
        if n == 1 goto once else loop(0)
    once:
        return product
    loop(i: i32):
        next = i + step
        more = next + 1
        if more < 50 goto loop(more)
        return more
    }";
    let output = optimised("sink-instructions", function);
    let at = |text| output.find(text).unwrap();
    assert!(at("* 9") < at("if ") && at("if ") < at("* 7"), "{output}");
}

#[test]
fn an_extension_goes_only_if_its_high_bits_are_known() {
    let (code, output) = compiled(
        "remove-extensions",
        r#"long f(int a, int b) { long low = (a + b) & 127, high = a * b; return low * high; }
        long (*volatile g)(int, int) = f;
        int main(void) { printf("%ld", g(-3, 2)); }"#,
    );
    assert_eq!(output, "-762");
    assert_eq!(code.matches("movsx").count() + code.matches("movzx").count(), 1, "{code}");
}

#[test]
fn a_byte_in_memory_is_compared_as_unsigned() {
    let (code, output) = compiled(
        "size-jumps",
        r#"int f(unsigned char *p) { return (p[0] > 200) + 2 * (p[1] < 100) + 4 * (p[2] >= 128); }
        int (*volatile g)(unsigned char *) = f;
        int main(void) { printf("%d %d", g((unsigned char[]){201, 200, 127}), g((unsigned char[]){9, 9, 128})); }"#,
    );
    assert_eq!(output, "1 6");
    assert!(code.contains("cmp byte"), "{code}");
}

#[test]
fn rare_paths_share_their_tail_and_need_no_callee_saved_register() {
    let (code, output) = compiled(
        "insert-prologues",
        r#"int f(int a, int b) {
            if (__builtin_expect(a == 1, 0)) printf("%d %d %d %d;", a + 5, 1000, 2000, b);
            else if (__builtin_expect(a == 2, 0)) printf("%d %d %d %d;", b * b, 1000, 2000, b);
            return a + b;
        }
        int (*volatile g)(int, int) = f;
        int main(void) { for (int a = 0; a < 3; a++) printf("%d;", g(a, 3)); }"#,
    );
    assert_eq!(output, "3;6 1000 2000 3;4;9 1000 2000 3;5;");
    assert_eq!(code.matches("call printf").count(), 1, "{code}");
    assert!(!code.contains("push"), "{code}");
}

#[test]
fn a_wide_constant_is_loaded_once_before_its_loop() {
    let source = "long f(long *p) { long n = 0;
        while ((*p++ & 0x7ffc000000000000) != 0x7ffc000000000000) n++;
        return n; }";
    let passes = "select-instructions; hoist-constants";
    let code = Tester::default().file("test.c").after(passes, source);
    assert_eq!(code.matches(&0x7ffc000000000000i64.to_string()).count(), 1, "{code}");
}
