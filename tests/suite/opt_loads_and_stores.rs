//! Redundant loads, dead and sunk stores, alias subclasses, and aggregates in registers.

use sic::testing::{Tester, filetest};

use crate::support::Folder;

/// The text of `function` after `passes`. It is called with two cells of memory, which may be the
/// same, and a number. The program prints the result and what the cells then hold.
fn optimised(passes: &str, function: &str) -> String {
    let call = |(n, args)| {
        format!(
            "store i32 [p], 7\nstore i32 [q], 9\nr{n} = call f({args})\ncall sic_out_int(r{n})
            x{n} = load i32 [p]\ncall sic_out_int(x{n})\ny{n} = load i32 [q]\ncall sic_out_int(y{n})\n"
        )
    };
    let arguments = ["p, q, 0", "p, q, 3", "p, p, 0", "p, p, 3"];
    let calls: String = arguments.iter().enumerate().map(call).collect();
    let text = format!(
        "fn f(p: i64, q: i64, n: i32): i32 {{\n{function}\n}}
        export fn si_main(): i32 {{
            object cells: 16 bytes, align 8
            p = &object cells\nq = p + 8\n{calls}return 0\n}}"
    );
    let output = filetest(passes, &text);
    output.split("\n\n").find(|part| part.starts_with("fn f(")).expect("`f` is kept").to_owned()
}

/// The loads and stores of each block, as in `entry: load store; done:`.
fn accesses(passes: &str, function: &str) -> String {
    let mut summary = String::new();
    for line in optimised(passes, function).lines().skip(1) {
        if !line.starts_with(' ') && line.ends_with(':') {
            let label: String = line.chars().take_while(char::is_ascii_alphabetic).collect();
            summary += &format!("; {label}:");
        }
        for access in ["load", "store"].into_iter().filter(|it| line.contains(it)) {
            summary += &format!(" {access}");
        }
    }
    summary.trim_start_matches("; ").to_owned()
}

#[test]
fn a_partly_redundant_load_moves_to_the_edge_that_lacks_it() {
    let diamond = |known: &str, join: &str| {
        let function = format!(
            "if n == 0 goto join\nknown:\n{known}\ngoto join\njoin:\n{join}\ny = load i32 [p]\nreturn y"
        );
        accesses("reuse-loads", &function)
    };
    assert_eq!(diamond("store i32 [p], n", ""), "entry:; known: store; edge: load; join:");
    let clobbered = diamond("store i32 [p], n\nstore i32 [q], 1", "");
    assert_eq!(clobbered, "entry:; known: store store; join: load");
    let unsure = diamond("store i32 [p], n", "if n == 3 goto out else last\nout:\nreturn 0\nlast:");
    assert_eq!(unsure, "entry:; known: store; join:; out:; last: load");
}

#[test]
fn a_load_through_a_parameter_reuses_what_each_edge_stored() {
    let function = "if n == 0 goto other
    one:
        store i8 [p], 255
        goto join(p)
    other:
        store u8 [q], n
        goto join(q)
    join(r: i64):
        y = load i8 [r]
        return y";
    assert_eq!(accesses("reuse-loads", function), "entry:; one: store; other: store; join:");
}

#[test]
fn a_total_leaves_its_loop_unless_something_else_there_may_touch_it() {
    let summed = |before: &str, after: &str| {
        let function = format!(
            "goto loop(0)
            loop(i: i32):
                {before}
                t = load i32 [p] in int
                u = t + i
                store i32 [p], u in int
                {after}
                j = i + 1
                if j < n goto loop(j)
            done:
                return 0"
        );
        accesses("reuse-loads; sink-stores; merge-blocks", &function)
    };
    assert_eq!(summed("", ""), "entry: load; loop:; edge: store");
    assert_eq!(summed("v = load i32 [q] in int", ""), "entry: load; loop: load store; done:");
    assert_eq!(summed("", "store i32 [q], i in int"), "entry:; loop: load store store; done:");
}

#[test]
fn a_store_that_some_iterations_skip_stays_in_its_loop() {
    let function = "goto loop(0)
    loop(i: i32):
        if i >= n goto done
    body:
        store i32 [p], i
        j = i + 1
        goto loop(j)
    done:
        return 0";
    assert!(accesses("sink-stores", function).contains("body: store"));
}

#[test]
fn a_store_is_dead_if_every_path_overwrites_it_unread() {
    let stores = |between: &str| {
        let function =
            format!("store i32 [p], 1\nx: i32 = 0\n{between}\nstore i32 [p], n\nreturn x");
        optimised("remove-dead-stores", &function).contains(", 1\n")
    };
    assert!(!stores("store i32 [q], 2"));
    assert!(!stores("if n == 0 goto join\nside:\nstore i32 [q], 2\ngoto join\njoin:"));
    assert!(stores("y = load i32 [q]\ncall sic_out_int(y)"));
    assert!(stores("if n != 0 goto on\nout:\nreturn 0\non:"));
}

#[test]
fn the_next_iteration_does_not_overwrite_a_moving_address() {
    let function = "goto loop(p)
    loop(r: i64):
        store i32 [r], 5
        if r == q goto done
    more:
        store i32 [r], 6
        s = r + 8
        goto loop(s)
    done:
        store i32 [r], 4
        return 0";
    let expected = "entry:; loop:; more: store; done: store";
    assert_eq!(accesses("remove-dead-stores", function), expected);
}

#[test]
fn a_load_is_reused_across_any_number_of_blocks_that_write_nothing() {
    let step = |i| format!("if n == {i} goto join{i}\nside{i}:\ngoto join{i}\njoin{i}:\n");
    let steps: String = (0..400).map(step).collect();
    let function = format!("store i32 [p], n\n{steps}y = load i32 [p]\nreturn y");
    assert!(!optimised("number-values", &function).contains("load"));
}

#[test]
fn overlapping_accesses_share_one_field() {
    let function = "object word: 8 bytes, align 8
        a = &object word
        store i64 [a], -2
        b = a + 4
        store i16 [b], n
        c = a + 3
        x = load i32 [c]
        y = load i8 [a]
        z = x ^ y
        return z";
    assert_eq!(accesses("promote-objects", function), "entry:");
}

fn from_c(passes: &str, source: &str) -> String {
    Tester::default().file("a.c").after(passes, source)
}

#[test]
fn members_alias_only_at_one_offset_or_through_a_plain_pointer() {
    let reloads = |store: &str| {
        let source = format!(
            "struct s {{ int x, y; }}; struct t {{ int x; }};
            int f(struct s *p, struct s *q, struct t *r, int *i) {{ p->x = 1; {store}; return p->x; }}"
        );
        from_c("number-values", &source).contains("load")
    };
    assert_eq!(
        ["q->y = 2", "q->x = 2", "r->x = 2", "*i = 2"].map(reloads),
        [false, true, true, true]
    );
}

#[test]
fn only_the_volatile_member_of_a_struct_is_volatile() {
    let source = "struct s { volatile int v; int x; }; int f(struct s *p) { return p->x + p->v; }";
    assert_eq!(from_c("number-values", source).matches("volatile").count(), 1);
}

const VALUE: &str = "typedef struct { union { int i; double d; char *p; } u; long tag; } Value;";

#[test]
fn a_tagged_union_stays_in_registers_across_calls_and_returns() {
    let source = format!(
        "{VALUE} Value g(Value);
        static Value boxed(int i) {{ if (i < 0) return (Value){{{{.d = i}}, 7}}; return (Value){{{{i}}}}; }}
        Value f(Value v) {{ return g((int)v.tag ? g(v) : boxed(v.u.i)); }}"
    );
    let assembly = Folder::with("a.c", source).sic_line("a.c -S -o -").ok();
    let code = assembly.lines().map(|line| line.split(';').next().unwrap_or_default());
    assert_eq!(code.filter(|line| line.contains("[rsp")).count(), 0, "{assembly}");
}

#[test]
fn aggregates_fills_and_moves_are_right_at_every_stage() {
    let source = format!(
        "{VALUE} typedef struct {{ float x, y, z; }} Point; typedef struct {{ long a[5]; }} Wide;
        void *memset(void *, int, unsigned long), *memmove(void *, const void *, unsigned long);
        void *memcpy(void *, const void *, unsigned long);
        #define APART __attribute__((noipa))
        APART Value last(Value a, Value b, Value c, Value d) {{ d.u.i += a.u.i + c.tag; return d; }}
        APART Point turned(Point p) {{ return (Point){{p.y, p.z, p.x}}; }}
        APART long *kept(long *p) {{ return p; }}
        APART long escapes(Value v) {{ ++*kept(&v.tag); return v.tag; }}
        APART Wide cleared(Wide *w) {{ Wide old = *w; *w = (Wide){{0}}; return old; }}
        APART int bytes(char *s) {{
            memset(s, 200, 7); s[7] = 1; memmove(s + 1, s, 15); memcpy(s + 16, s, 16);
            return s[23] + s[24];
        }}
        int main(void) {{
            Value v; v.u.i = 2; v.tag = 3;
            Wide w = {{{{1, 2, 3, 4, 5}}}};
            char s[32] = {{0}};
            long sum = last(v, v, v, v).u.i + turned((Point){{1, 2, 3}}).y + escapes(v);
            sum += cleared(&w).a[3];
            return sum + w.a[3] + bytes(s) + 56;
        }}"
    );
    let run = Folder::with("a.c", source).sic_line("run a.c --check --pipeline direct.ron");
    assert_eq!(run.status, Some(7 + 3 + 4 + 4 + 1), "{run:?}");
}

#[test]
fn arrays_that_swap_places_need_no_checks_if_they_have_one_length() {
    let source = |second_length: &str, renewal: &str| {
        format!(
            "fn f(n: int, rows: int) {{
                let above = new [int](n + 1);
                let row = new [int]({second_length});
                for (i in 0..rows) {{
                    for (j in 0..n) {{ row[j + 1] = row[j] * above[j + 1] + 1; }}
                    let old = above;
                    above = row;
                    row = {renewal};
                }}
            }}
            fn main(): int {{ f(3, 4); return 0; }}"
        )
    };
    let checks = |second_length, renewal| {
        let folder = Folder::with("a.si", source(second_length, renewal));
        let text = folder.sic_line("a.si -S --dump-after leave-ssa --dump-function f").ok();
        ["null reference", "index out of bounds"].map(|error| text.contains(error))
    };
    assert_eq!(checks("n + 1", "old"), [false, false]);
    assert_eq!(checks("n", "old"), [false, true]);
    assert_eq!(checks("n + 1", "new [int](i)"), [false, true]);
    assert_eq!(checks("n + 1", "null"), [true, true]);
}

#[test]
fn a_store_is_carried_only_if_each_iteration_makes_it_after_the_load() {
    let is_carried = |even: &str, odd: &str| {
        let function = format!(
            "if n == 0 goto done
            goto loop(0)
        loop(i: i32):
            next = i + 1
            here: i64 = zero-extend i
            there: i64 = zero-extend next
            from = p + here
            to = p + there
            bit = i & 1
            if bit == 0 goto even else odd
        even:
            {even}
            goto latch
        odd:
            {odd}
            goto latch
        latch:
            if next < n goto loop(next)
        done:
            return 0"
        );
        let text = optimised("peel-loops", &function);
        text.contains("held")
    };
    let (load, store) = ("x = load i8 [from]\ny = x >> 1\n", "store u8 [to], 200\n");
    let step = format!("{load}store u8 [to], y\n");
    assert!(is_carried(store, &step));
    assert!(!is_carried("", &step));
    assert!(!is_carried(store, &format!("{store}{step}")));
    assert!(!is_carried(&format!("{store}store u8 [q], 1"), &step));
}
