//! How fast the compiler in `book/examples/selfhost` compiles itself. It is the one large program in Si.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::compiler::sic_command;
use crate::table::Table;
use crate::timing::{finish, output_of};
use crate::{Bench, Result};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/book/examples/selfhost");

/// A run takes only milliseconds, so it needs more tries than others to find a quiet moment.
const RUNS: usize = 50;

pub fn measure(bench: &Bench) -> Result<()> {
    if !bench.wants("selfhost") {
        return Ok(());
    }
    let lines = lines_in(Path::new(FOLDER))?;
    let title = format!("The compiler in Si compiles its own {lines} lines to a file of assembly");
    let mut table = Table::new(title, ["built by", "time", "lines a second"]);
    let (compiler, assembly) = (bench.file("selfhost"), bench.file("selfhost.asm"));
    let mut first_output = None;
    for builder in ["default.ron", "quick.ron", "naive.ron", "itself"] {
        let mut build = sic_command();
        match builder {
            "itself" => build.arg(&assembly),
            pipeline => build.current_dir(FOLDER).args(["main.si", "--pipeline", pipeline]),
        };
        output_of(build.arg("-o").arg(&compiler))?;
        let seconds = best_time(&compiler, &assembly)?;
        let output = fs::read(&assembly)?;
        if *first_output.get_or_insert_with(|| output.clone()) != output {
            return Err(format!("built by {builder}, the compiler writes other assembly").into());
        }
        let cells = [format!("{:.1}", seconds * 1e3), format!("{:.0}", lines as f64 / seconds)];
        table.row(builder, cells);
    }
    table.print();
    Ok(())
}

/// The least wall time of the whole process, in seconds.
fn best_time(compiler: &Path, assembly: &Path) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let mut command = Command::new(compiler);
        command.current_dir(FOLDER).arg("main.si").stdout(File::create(assembly)?);
        let start = Instant::now();
        finish(&mut command)?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn lines_in(path: &Path) -> Result<usize> {
    if path.is_dir() {
        return fs::read_dir(path)?.map(|entry| lines_in(&entry?.path())).sum();
    }
    let is_source = path.extension().is_some_and(|it| it == "si");
    Ok(if is_source { fs::read_to_string(path)?.lines().count() } else { 0 })
}
