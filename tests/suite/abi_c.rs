//! Holds C's calls to System V, against gcc: random signatures, with each compiler on each side.
//!
//! A caller passes known values and checks the result; its callee checks what arrives. Set
//! `SIC_SEEDS` to try more signatures than usual.

mod types;

use std::fmt::Write;

use types::{Type, Types};

use crate::support::{Folder, PIPELINES};
use crate::x86_native::generate::Random;

const FUNCTIONS: usize = 16;

const PRELUDE: &str = "#include <stdarg.h>
int printf(const char *, ...);
extern int checks;
void check(int holds, int line);
#define CHECK(holds) check(holds, __LINE__)
";

const CHECKER: &str = r#"int checks;
void check(int holds, int line) { checks++; if (!holds) printf("wrong at line %d\n", line); }
"#;

/// One program, in the parts that go to its two files.
#[derive(Default)]
pub struct Program {
    pub shared: String,
    pub callers: String,
    pub callees: String,
    /// How many checks it makes, which is all that it prints.
    pub checks: usize,
}

/// A variable, and what its scalars must hold.
struct Value {
    name: String,
    ty: Type,
    scalars: Vec<(String, String)>,
}

impl Value {
    fn new(name: String, ty: Type, random: &mut Random) -> Value {
        Value { scalars: ty.scalars(&name, random), name, ty }
    }

    fn declaration(&self) -> String {
        format!("{} {}", self.ty.name(), self.name)
    }

    fn definition(&self) -> String {
        let assignments = self.scalars.iter().map(|(place, value)| format!(" {place} = {value};"));
        format!("{};{}\n", self.declaration(), assignments.collect::<String>())
    }

    fn checks(&self) -> String {
        self.scalars.iter().map(|(place, value)| format!("CHECK({place} == {value});\n")).collect()
    }
}

impl Program {
    pub fn new(seed: u64) -> Program {
        Program::with(Types::default(), seed)
    }

    pub fn for_windows(seed: u64) -> Program {
        Program::with(Types::for_windows(), seed)
    }

    fn with(mut types: Types, seed: u64) -> Program {
        let (mut random, mut program) = (Random(seed), Program::default());
        (0..FUNCTIONS).for_each(|number| program.add(number, &mut types, &mut random));
        program.shared = [PRELUDE, &types.definitions, &program.shared].concat();
        let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}(); ")).collect();
        program.callers += CHECKER;
        writeln!(program.callers, r#"int main(void) {{ {calls}printf("%d\n", checks); }}"#)
            .unwrap();
        program
    }

    fn add(&mut self, number: usize, types: &mut Types, random: &mut Random) {
        let count = random.pick(&[1, 2, 4, 7, 10, 18]);
        let fixed = if random.below(3) == 0 { 1 + random.below(count) } else { usize::MAX };
        let mut value = |name: String, is_promoted: bool| {
            let ty = types.any(2, is_promoted, random);
            Value::new(name, ty, random)
        };
        let args: Vec<Value> =
            (0..count).map(|at| value(format!("a{at}"), at + 1 >= fixed)).collect();
        let result = value("result".into(), false);
        self.checks += args.iter().chain([&result]).map(|it| it.scalars.len()).sum::<usize>();

        let (params, rest) = args.split_at(fixed.min(count));
        let list = |values: &[Value], show: fn(&Value) -> String| {
            values.iter().map(show).collect::<Vec<_>>().join(", ")
        };
        let more = if fixed <= count { ", ..." } else { "" };
        let heading =
            format!("{} f{number}({}{more})", result.ty.name(), list(params, Value::declaration));
        writeln!(self.shared, "{heading};\nvoid take{number}(va_list list);").unwrap();

        // The first of the further arguments are taken here, and the others by the other compiler.
        let (near, far) = rest.split_at(random.below(rest.len() + 1));
        let take = |it: &Value| {
            format!("{} = va_arg(list, {});\n{}", it.declaration(), it.ty.name(), it.checks())
        };
        let mut body: String = params.iter().map(Value::checks).collect();
        if fixed <= count {
            let (last, near) = (fixed - 1, near.iter().map(take).collect::<String>());
            writeln!(
                body,
                "va_list list; va_start(list, a{last});\n{near}take{number}(list); va_end(list);"
            )
            .unwrap();
        }
        writeln!(self.callees, "{heading} {{\n{body}{}return result; }}", result.definition())
            .unwrap();

        let (far, definitions): (String, String) =
            (far.iter().map(take).collect(), args.iter().map(Value::definition).collect());
        let callee = random.pick(&[format!("f{number}"), "pointer".into()]);
        let pointer = heading.replacen(&format!(" f{number}("), " (*volatile pointer)(", 1);
        writeln!(
            self.callers,
            "void take{number}(va_list list) {{\n{far}}}
             static void call{number}(void) {{\n{pointer} = f{number};\n{definitions}{} = {callee}({});\n{}}}",
            result.declaration(),
            list(&args, |it| it.name.clone()),
            result.checks()
        )
        .unwrap();
    }
}

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SIC_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_signatures_agree_with_gcc_in_both_directions() {
    for seed in seeds(3) {
        let Program { shared, callers, callees, checks } = Program::new(seed);
        let folder = Folder::with("callers.c", [&*shared, &callers].concat());
        folder.write("callees.c", [&*shared, &callees].concat());
        folder.gcc("-c -O1 -w -Wno-psabi callers.c callees.c");
        for pipeline in PIPELINES {
            for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
                folder.sic_line(&format!("-c {ours}.c --pipeline {pipeline} -o ours.o")).ok();
                folder.gcc(&format!("-pie -Wl,--fatal-warnings,-z,text ours.o {theirs}.o -o both"));
                let ran = folder.run("both");
                assert_eq!(
                    ran.stdout,
                    format!("{checks}\n"),
                    "seed {seed}, our {ours}, {pipeline}"
                );
            }
        }
    }
}

#[test]
fn random_signatures_run_the_same_on_the_machine_after_every_pass() {
    for seed in seeds(2) {
        let Program { shared, callers, callees, checks } = Program::new(1000 + seed);
        let folder = Folder::with("both.c", [shared, callees, callers].concat());
        let pipeline = PIPELINES[seed as usize % 2];
        let ran = folder.sic_line(&format!("both.c --check --pipeline {pipeline} -o both"));
        assert_eq!((ran.status, &*ran.stderr), (Some(0), ""), "seed {seed}");
        assert_eq!(folder.run("both").stdout, format!("{checks}\n"), "seed {seed}");
    }
}

#[test]
fn data_and_functions_named_like_nasms_own_words_link_with_gcc() {
    let folder = Folder::with(
        "ours.c",
        r#"#include <stdio.h>
        extern int section[];
        int byte[1000], rax = 7, *const rel = &section[1];
        _Alignas(64) char wrt = 1;
        static int abs(int times) { return times + rax; }
        int near(int (*put)(const char *, FILE *)) {
            put("out ", stdout);
            return (put == fputs) + abs(*rel) + byte[999] + section[0];
        }"#,
    );
    folder.write(
        "theirs.c",
        r#"#include <stdio.h>
        extern int byte[], rax, near();
        extern char wrt;
        int section[] = {1000, 20};
        int main(void) { byte[999] = 300; rax++; printf("%d %d\n", near(fputs), (int)((long)&wrt % 64)); }"#,
    );
    folder.gcc("-c theirs.c");
    for pipeline in PIPELINES {
        folder.sic_line(&format!("ours.c theirs.o --pipeline {pipeline} -o both")).ok();
        assert_eq!(folder.run("both").stdout, "out 1329 0\n");
    }
}
