//! Compares the three register allocators. The rows are `allocators/SUITE/PROGRAM`.

use std::fs;
use std::path::Path;

use sic::framework::Pipeline;

use crate::compiler::DEFAULT;
use crate::programs::{Program, all_programs, geometric_mean};
use crate::table::{Table, time_and_ratio};
use crate::timing::{ROUNDS, finish};
use crate::usage::side_by_side;
use crate::{Bench, Result};

/// The first is the one in the built-in pipelines.
const ALLOCATORS: [&str; 3] = ["allocate-registers", "scan-registers", "pin-registers"];

/// What one allocator does with the programs.
#[derive(Default)]
struct Totals {
    run_times: Vec<f64>,
    in_pass: f64,
    whole_build: f64,
    instructions: f64,
    spills: f64,
}

pub fn measure(bench: &Bench) -> Result<()> {
    let mut programs = all_programs()?;
    programs.retain(|program| bench.wants_of("allocators", &program.name));
    if programs.is_empty() {
        return Ok(());
    }
    let built_in = Pipeline::built_in(&sic::registry(), DEFAULT.name);
    let text = built_in.map_err(|error| error.to_string())?.to_ron();
    let executables = ALLOCATORS.map(|allocator| bench.file(allocator));
    for (allocator, executable) in ALLOCATORS.iter().zip(&executables) {
        let pipeline = text.replace(ALLOCATORS[0], allocator);
        fs::write(executable.with_extension("ron"), pipeline)?;
    }

    let mut totals: [Totals; 3] = Default::default();
    for program in &programs {
        eprintln!("measuring allocators/{}", program.name);
        for ((totals, allocator), executable) in totals.iter_mut().zip(ALLOCATORS).zip(&executables)
        {
            totals.build(program, allocator, executable)?;
        }
        let times = side_by_side(bench, &executables, &program.expected()?)?;
        totals.iter_mut().zip(times).for_each(|(totals, time)| totals.run_times.push(time));
    }

    let title = format!("Allocators on {} programs: the mean run time, and sums", programs.len());
    let headings = ["allocator", "run", "in the pass", "whole build", "instructions", "spills"];
    let mut table = Table::new(title, headings);
    let first = &totals[0];
    for (allocator, own) in ALLOCATORS.iter().zip(&totals) {
        let cells = [
            time_and_ratio(geometric_mean(&own.run_times), geometric_mean(&first.run_times)),
            time_and_ratio(own.in_pass, first.in_pass),
            time_and_ratio(own.whole_build, first.whole_build),
            own.instructions.to_string(),
            own.spills.to_string(),
        ];
        table.row(allocator, cells);
    }
    table.print();
    Ok(())
}

impl Totals {
    /// Builds a program with the pipeline that lies beside `executable`, and adds what sic reports.
    fn build(&mut self, program: &Program, allocator: &str, executable: &Path) -> Result<()> {
        let report = |option: &str| -> Result<String> {
            let mut command = program.build(&executable.with_extension("ron"), executable);
            Ok(String::from_utf8(finish(command.args(["-j1", option]))?.stderr)?)
        };
        let timings = (0..ROUNDS).map(|_| report("--time-passes")).collect::<Result<Vec<_>>>()?;
        let best = |row| -> Result<f64> {
            timings.iter().try_fold(f64::INFINITY, |best, it| Ok(best.min(figure(it, row)?)))
        };
        self.in_pass += best(allocator)?;
        self.whole_build += best("wall time")?;

        let stats = report("--stats")?;
        self.instructions += figure(&stats, "lines of assembly")?;
        // With no spills, there is no row.
        self.spills += figure(&stats, "spills").unwrap_or(0.0);
        Ok(())
    }
}

/// The number that follows the name of a row.
fn figure(report: &str, row: &str) -> Result<f64> {
    let number = |line: &str| line.strip_prefix(row)?.split_whitespace().next()?.parse().ok();
    Ok(report.lines().find_map(number).ok_or(format!("sic does not report {row:?}"))?)
}
