//! How `cpp` is run. It may be gcc's or clang's.

use std::path::{Path, absolute};
use std::process::Command;
use std::time::Duration;

use super::{builtins, cross, markers};
use crate::framework::process::{self, Bounds, Finished};
use crate::framework::tool::{TempFolder, Tool, cannot_start, with_note};
use crate::framework::{Error, HostMachine, MAX_SOURCE_BYTES, Os, Settings};
use crate::lang::c::CSettings;

/// The system's C preprocessor.
const CPP: Tool = Tool { name: "cpp", package: "cpp" };

/// MinGW's C preprocessor, which knows its headers.
const MINGW_CPP: Tool =
    Tool { name: "x86_64-w64-mingw32-cpp", package: "gcc-mingw-w64-x86-64-win32" };

pub const BOUNDS: Bounds = Bounds { time: Duration::from_secs(20), output: MAX_SOURCE_BYTES / 4 };

/// What programs and headers are told of this compiler. `__OPTIMIZE__` is never among it: headers
/// take that as permission to write functions in inline assembly.
const PREDEFINED: [&str; 8] = [
    "-D__sic__",
    "-D__STDC_NO_ATOMICS__",
    "-D__STDC_NO_COMPLEX__",
    "-D__STDC_NO_VLA__",
    // Without these, Linux's headers swap bytes with inline assembly.
    "-D__HAVE_BUILTIN_BSWAP32__",
    "-D__HAVE_BUILTIN_BSWAP64__",
    "-Ulinux",
    "-Uunix",
];

/// With tracking, gcc cuts a line in pieces around each of the system's macros.
const GCC_OPTIONS: [&str; 2] = ["-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"];
const CLANG_OPTIONS: [&str; 1] = ["-fno-caret-diagnostics"];

/// Preprocesses `input`, whose file is in `folder`.
///
/// To ask first which `cpp` it is, or what the program includes, would slow every build. So the
/// usual case is tried, and `cpp` runs again if it turns out otherwise.
pub fn run(input: &str, folder: &Path, settings: &Settings) -> Result<Finished, Error> {
    if HostMachine::CURRENT.simulates(settings.target) {
        return run_for_another_system(input, folder, settings);
    }
    let tool = if settings.target.os == Os::Windows { MINGW_CPP } else { CPP };
    let attempt = |options: &[&str], own_headers: Option<&Path>| {
        let mut command = Command::new(tool.name);
        command.args(options);
        if let Some(headers) = own_headers {
            command.arg("-isystem").arg(headers);
        }
        configure(&mut command, folder, settings);
        process::run(&mut command, input.as_bytes(), BOUNDS).map_err(|it| cannot_start(tool, &it))
    };
    let mut options = &GCC_OPTIONS[..];
    let mut finished = attempt(options, None)?;
    if is_from_clang(&finished) {
        options = &CLANG_OPTIONS;
        finished = attempt(options, None)?;
    }
    if markers::has_system_header(&String::from_utf8_lossy(&finished.stdout), "tgmath.h") {
        let folder = TempFolder::new()?;
        folder.write("tgmath.h", include_str!("tgmath.h"))?;
        finished = attempt(options, Some(folder.path()))?;
    }
    Ok(finished)
}

fn run_for_another_system(
    input: &str,
    folder: &Path,
    settings: &Settings,
) -> Result<Finished, Error> {
    let (tool, own_headers) = (cross::PREPROCESSOR.0, cross::own_headers()?);
    let attempt = |options: &[&str]| {
        let mut command = Command::new(tool.name);
        cross::configure(command.args(options), own_headers.path(), &settings.get());
        configure(&mut command, folder, settings);
        process::run(&mut command, input.as_bytes(), BOUNDS).map_err(|error| {
            with_note(cannot_start(tool, &error), "on macOS it comes with `xcode-select --install`")
        })
    };
    let finished = attempt(&GCC_OPTIONS)?;
    if is_from_clang(&finished) { attempt(&CLANG_OPTIONS) } else { Ok(finished) }
}

/// Whether a run with gcc's options has failed because of them.
fn is_from_clang(finished: &Finished) -> bool {
    String::from_utf8_lossy(&finished.stderr).contains(GCC_OPTIONS[0])
}

fn configure(command: &mut Command, folder: &Path, settings: &Settings) {
    let CSettings { include_folders, macros, strict, standard, .. } = settings.get();
    let dialect = if strict { "c" } else { "gnu" };
    command.arg(format!("-std={dialect}{}", standard.as_deref().unwrap_or("17")));
    command.args(PREDEFINED).args(builtins::macro_options(settings.target));
    // sic cannot make the checks that this asks for, which only catch undefined behaviour.
    command.args(&macros).arg("-U_FORTIFY_SOURCE");
    for included in &include_folders {
        command.arg("-I").arg(absolute(included).unwrap_or_else(|_| included.clone()));
    }
    // For piped text, `#include "..."` looks in the working folder first.
    if folder.is_dir() {
        command.current_dir(folder);
    }
    // Its messages are read, so they must not be translated.
    command.env("LC_ALL", "C").arg("-");
}
