//! What a configure script asks about the compiler: `-dumpversion`, `-print-search-dirs` and so on.

use std::process::Command;

use super::output;
use sic_core::framework::{Error, Os, Registry, Target, command_name};
use sic_object::{CC, MINGW_CC, cannot_start};

/// The version of gcc that C programs are told of, in `__GNUC__` and the macros that go with it.
const GCC_VERSION: &str = "9.5.0";

/// What `--version` adds. Build tools look in it for these names, to learn which options to write.
#[cfg(feature = "c")]
pub fn kinship() -> String {
    format!("It compiles C with the options of the Free Software Foundation's gcc {GCC_VERSION}.")
}

/// Prints the answer to one of those options, and gives the exit status.
pub fn answer(query: &str, target: Target) -> Result<u8, Error> {
    let answer = match query {
        "-dumpversion" => GCC_VERSION.split('.').next().unwrap_or(GCC_VERSION),
        "-dumpfullversion" => GCC_VERSION,
        "-dumpmachine" => triple(target),
        _ => return ask_linker([query], target),
    };
    output::to_stdout(format!("{answer}\n").as_bytes()).map(|()| 0)
}

/// Leaves a question about the link to the C compiler that does it.
pub fn ask_linker<'a>(
    words: impl IntoIterator<Item = &'a str>,
    target: Target,
) -> Result<u8, Error> {
    let tool = if target.os == Os::Windows { MINGW_CC } else { CC };
    let status = Command::new(tool.name).args(words).status();
    Ok(u8::from(!status.map_err(|error| cannot_start(tool, &error))?.success()))
}

/// Says what `-v` says first.
pub fn introduce(registry: &Registry, target: Target) {
    let version = registry.name_and_version().map_or(env!("CARGO_PKG_VERSION"), |(_, it)| it);
    let (name, triple) = (command_name(), triple(target));
    output::to_stderr(&format!(
        "Target: {triple}\nThread model: posix\n{name} version {version}, \
         compatible with gcc version {GCC_VERSION}\n"
    ));
}

/// What GNU's tools call a target.
fn triple(target: Target) -> &'static str {
    match target.os {
        Os::Linux => "x86_64-linux-gnu",
        Os::Windows => "x86_64-w64-mingw32",
    }
}
