//! Measures sic against gcc and tcc: `cargo bench`, or `cargo bench -- NAME...` for a part.
//!
//! A name picks each row whose full name holds it, such as `si/digits`, `si/` or `scaling`. The
//! sections `allocators`, `without` and `machine` run only when named, as in `without/unroll`. To add
//! a program, put its files in a suite's folder. To add a suite, list it in `programs.rs`. To add
//! a section, list it in [`SECTIONS`].

mod allocators;
mod class;
mod compile_time;
mod compiler;
mod generate;
mod growth;
mod machine;
mod plot;
mod programs;
mod scaling;
mod selfhost;
mod table;
mod timing;
mod usage;
mod without;

use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each prints its own tables, and nothing if none of its rows is wanted.
const SECTIONS: &[fn(&Bench) -> Result<()>] = &[
    programs::measure,
    compile_time::measure,
    scaling::measure,
    growth::measure,
    selfhost::measure,
    class::measure,
    allocators::measure,
    without::measure,
    machine::measure,
];

/// What the sections share.
struct Bench {
    names: Vec<String>,
    folder: tempfile::TempDir,
}

impl Bench {
    /// Whether the command line asks for the row with this full name.
    fn wants(&self, row: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| row.contains(name))
    }

    /// The same for a row of a slow section, which only a name that starts with the section's picks.
    fn wants_of(&self, section: &str, row: &str) -> bool {
        let mut rests = self.names.iter().filter_map(|name| name.strip_prefix(section));
        rests.any(|rest| row.contains(rest.trim_start_matches('/')))
    }

    /// The path of a temporary file.
    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn run() -> Result<()> {
    // Cargo adds `--bench`.
    let names = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let bench = Bench { names, folder: tempfile::tempdir()? };
    println!(
        "Times are in ms. A build's is the best of up to {} interleaved runs.",
        timing::ROUNDS
    );
    SECTIONS.iter().try_for_each(|section| section(&bench))
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
