//! What each optimisation buys: how much longer the programs run when it is left out.
//!
//! The rows are `without/PASS`. A program counts as 1 if its executable stays the same.

use std::fs;
use std::path::PathBuf;

use crate::compiler::{DIRECT, sic_command};
use crate::programs::{Program, all_programs, geometric_mean};
use crate::timing::output_of;
use crate::usage::side_by_side;
use crate::{Bench, Result};

/// How many passes' executables share one run of the whole pipeline's.
const BATCH: usize = 12;

pub fn measure(bench: &Bench) -> Result<()> {
    let programs = all_programs()?;
    let mut passes = optimisations(&programs[0])?;
    passes.retain(|pass| bench.wants_of("without", pass));
    if passes.is_empty() {
        return Ok(());
    }
    println!("\nCPU time without a pass, as a ratio, over {} programs\n", programs.len());
    println!("| pass | programs changed | geometric mean | worst program | its ratio |");
    println!("| --- | ---: | ---: | --- | ---: |");
    for batch in passes.chunks(BATCH) {
        let mut changes = vec![Vec::new(); batch.len()];
        for program in &programs {
            for (position, ratio) in ratios(bench, program, batch)? {
                changes[position].push((ratio, program.name.as_str()));
            }
        }
        for (pass, changes) in batch.iter().zip(changes) {
            let mut all: Vec<f64> = changes.iter().map(|&(ratio, _)| ratio).collect();
            all.resize(programs.len(), 1.0);
            let (count, mean) = (changes.len(), geometric_mean(&all));
            let worst = changes.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            let (ratio, name) = worst.unwrap_or((1.0, "-"));
            println!("| `{pass}` | {count} | {mean:.3} | {name} | {ratio:.2} |");
        }
    }
    Ok(())
}

/// The passes from `ssa` or an x86 language to itself, in the order of the pipeline.
fn optimisations(program: &Program) -> Result<Vec<String>> {
    let listing = output_of(sic_command().arg("passes").arg(&program.source))?;
    let mut passes = Vec::new();
    for line in String::from_utf8(listing)?.lines() {
        if let [pass, from, "->", to, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && from == to
            && (from == "ssa" || from.starts_with("x86"))
            && !passes.iter().any(|known| known == pass)
        {
            passes.push(pass.to_string());
        }
    }
    Ok(passes)
}

/// The position of each pass that changes the program, and the ratio of run times without it.
fn ratios(bench: &Bench, program: &Program, passes: &[String]) -> Result<Vec<(usize, f64)>> {
    let build = |name: &str, options: &[&str]| -> Result<PathBuf> {
        let executable = bench.file(name);
        output_of(program.build(DIRECT.name.as_ref(), &executable).args(options))?;
        Ok(executable)
    };
    let mut executables = vec![build("whole", &[])?];
    let (whole, mut positions) = (fs::read(&executables[0])?, Vec::new());
    for (position, pass) in passes.iter().enumerate() {
        let executable = build(pass, &["--skip", pass])?;
        if fs::read(&executable)? != whole {
            executables.push(executable);
            positions.push(position);
        }
    }
    if positions.is_empty() {
        return Ok(Vec::new());
    }
    let times = side_by_side(bench, &executables, &program.expected()?)?;
    Ok(positions.into_iter().zip(times[1..].iter().map(|time| time / times[0])).collect())
}
