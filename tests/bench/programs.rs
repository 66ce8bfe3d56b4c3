//! Run time and compile time of the programs in each suite's folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compiler::{C, Compiler, GCC_O2, SI_AND_SCALAR_TWINS, sic_command};
use crate::table::{Table, time_and_ratio};
use crate::timing::race;
use crate::usage::side_by_side;
use crate::{Bench, Result};

/// A folder of programs. Each has its output in `NAME.out`, and a source for every compiler.
struct Suite {
    folder: &'static str,
    compilers: &'static [Compiler],
}

const SUITES: &[Suite] = &[
    Suite { folder: "si", compilers: SI_AND_SCALAR_TWINS },
    Suite { folder: "full", compilers: SI_AND_SCALAR_TWINS },
    Suite { folder: "c", compilers: C },
];

/// What the ratios are to.
const BASELINE: Compiler = GCC_O2;

/// A program's name, and a time for each compiler.
type Row = (String, Vec<f64>);

pub fn measure(bench: &Bench) -> Result<()> {
    SUITES.iter().try_for_each(|suite| suite.measure(bench))
}

/// A program of any suite, as sic builds it.
pub struct Program {
    pub name: String,
    pub source: PathBuf,
}

pub fn all_programs() -> Result<Vec<Program>> {
    let mut all = Vec::new();
    for suite in SUITES {
        for path in suite.programs()? {
            let source = path.with_extension(suite.compilers[0].language().to_lowercase());
            all.push(Program { name: suite.name(&path), source });
        }
    }
    Ok(all)
}

impl Program {
    /// The command that builds it with a pipeline.
    pub fn build(&self, pipeline: &Path, output: &Path) -> Command {
        let mut command = sic_command();
        command.arg(&self.source).arg("--pipeline").arg(pipeline).arg("-o").arg(output);
        if self.source.extension().is_some_and(|extension| extension == "c") {
            command.arg("-lm");
        }
        command
    }

    /// What it must print.
    pub fn expected(&self) -> Result<Vec<u8>> {
        Ok(std::fs::read(self.source.with_extension("out"))?)
    }
}

impl Suite {
    fn name(&self, program: &Path) -> String {
        format!("{}/{}", self.folder, program.file_name().unwrap_or_default().display())
    }

    fn measure(&self, bench: &Bench) -> Result<()> {
        let executables: Vec<PathBuf> =
            self.compilers.iter().map(|compiler| bench.file(compiler.name)).collect();
        let (mut run_times, mut compile_times) = (Vec::new(), Vec::new());
        for program in self.programs()? {
            let name = self.name(&program);
            if !bench.wants(&name) {
                continue;
            }
            eprintln!("measuring {name}");
            let pairs = self.compilers.iter().zip(&executables);
            let mut builds: Vec<Command> =
                pairs.map(|(compiler, output)| compiler.build(&program, output)).collect();
            compile_times.push((name.clone(), race(&mut builds)?));

            let expected = std::fs::read(program.with_extension("out"))?;
            run_times.push((name, side_by_side(bench, &executables, &expected)?));
        }
        if !run_times.is_empty() {
            self.print("CPU time of a run", run_times);
            self.print("Compile time", compile_times);
        }
        Ok(())
    }

    /// The path of each program, without an extension.
    fn programs(&self) -> Result<Vec<PathBuf>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench").join(self.folder);
        let mut programs = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "out") {
                programs.push(path.with_extension(""));
            }
        }
        programs.sort();
        Ok(programs)
    }

    fn print(&self, what: &str, mut rows: Vec<Row>) {
        let baseline = self.compilers.iter().position(|compiler| compiler.name == BASELINE.name);
        let baseline = baseline.expect("every suite is also built by the baseline");
        let column = |at: usize| rows.iter().map(|(_, times)| times[at]).collect::<Vec<_>>();
        let means = (0..self.compilers.len()).map(|at| geometric_mean(&column(at))).collect();
        rows.push(("geometric mean".into(), means));

        let names = self.compilers.iter().map(|compiler| compiler.name);
        let title = format!("{what}, and its ratio to {}", BASELINE.name);
        let mut table = Table::new(title, std::iter::once("program").chain(names));
        for (name, times) in rows {
            table.row(&name, times.iter().map(|&time| time_and_ratio(time, times[baseline])));
        }
        table.print();
    }
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    let sum: f64 = values.iter().map(|value| value.ln()).sum();
    (sum / values.len() as f64).exp()
}
