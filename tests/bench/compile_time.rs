//! What one build takes, of a tiny program and of a large one, in Si and in C.

use std::process::Command;

use crate::compiler::{Compiler, DEFAULT, DIRECT, GCC_O0, GCC_O2, QUICK, TCC};
use crate::generate::{Shape, Syntax, generate};
use crate::table::Table;
use crate::timing::output_of;
use crate::usage::usages;
use crate::{Bench, Result};

/// A short run varies more, so these are repeated more often than the others.
const ROUNDS: usize = 20;

const TINY_SI: &str = "\
fn gcd(a: int, b: int): int {
    if (b == 0) { return a; }
    return gcd(b, a - a / b * b);
}

fn main(): int {
    let divisor: int = gcd(1071, 462);
    out(divisor);
    return 0;
}
";

const TINY_C: &str = r#"int printf(const char *format, ...);
int gcd(int a, int b) {
    if (b == 0) { return a; }
    return gcd(b, a - a / b * b);
}
int main(void) {
    int divisor = gcd(1071, 462);
    printf("%d\n", divisor);
    return 0;
}
"#;

/// What the ratios are to.
const BASELINES: [Compiler; 3] = [TCC, GCC_O0, GCC_O2];

pub fn measure(bench: &Bench) -> Result<()> {
    let large = |syntax| generate(syntax, Shape::ManyFunctions, 10_000);
    table(bench, "compile-time/10-lines", TINY_SI, TINY_C)?;
    table(bench, "compile-time/10000-lines", &large(Syntax::Si), &large(Syntax::C))
}

fn table(bench: &Bench, name: &str, si: &str, c: &str) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    eprintln!("measuring {name}");
    let program = bench.file("twin");
    std::fs::write(program.with_extension("si"), si)?;
    std::fs::write(program.with_extension("c"), c)?;

    let pipelines = [QUICK, DIRECT, DEFAULT];
    let compilers = [BASELINES, pipelines, pipelines.map(Compiler::on_c)].concat();
    let title = |compiler: &Compiler| format!("{}, {}", compiler.name, compiler.language());
    let build = |compiler: &Compiler| {
        let mut command = compiler.build(&program, &bench.file(&title(compiler)));
        // The large twin's integers overflow.
        command.args((compiler.language() == "C").then_some("-fwrapv"));
        command
    };
    let usages = usages(bench, &compilers.iter().map(build).collect::<Vec<_>>(), ROUNDS)?;

    let run = |compiler: &Compiler| output_of(&mut Command::new(bench.file(&title(compiler))));
    for compiler in &compilers {
        if run(compiler)? != run(&TCC)? {
            return Err(
                format!("the builds by {} and tcc print differently", title(compiler)).into()
            );
        }
    }

    let headings = ["build", "wall", "CPU", "peak MB", "to tcc", "to gcc -O0", "to gcc -O2"];
    let about = format!("{name}: the best of up to {ROUNDS} runs, and the ratios of its wall time");
    let mut table = Table::new(about, headings);
    for (compiler, usage) in compilers.iter().zip(&usages) {
        let figures = [usage.wall, usage.cpu, usage.peak].map(|figure| format!("{figure:.1}"));
        let ratios =
            usages[..BASELINES.len()].iter().map(|it| format!("{:.3}", usage.wall / it.wall));
        table.row(&title(compiler), figures.into_iter().chain(ratios));
    }
    table.print();
    Ok(())
}
