//! How `cpp` is run. It may be gcc's or clang's.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{MainFile, builtins, c23, cross, markers, predefined};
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

/// With tracking, gcc cuts a line in pieces around each of the system's macros. Resolving the path
/// of each header would take it a thousand system calls.
const GCC_OPTIONS: [&str; 3] =
    ["-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", "-fno-canonical-system-headers"];
const CLANG_OPTIONS: [&str; 1] = ["-fno-caret-diagnostics"];

/// Preprocesses a file.
///
/// To ask first which `cpp` it is, or what the program includes, would slow every build. So the
/// usual case is tried, and `cpp` runs again if it turns out otherwise.
pub fn run(file: &MainFile, settings: &Settings) -> Result<Finished, Error> {
    let finished = run_as_asked(file, settings)?;
    let mut c: CSettings = settings.get();
    if !matches!(c.standard.as_deref(), None | Some("17" | "18"))
        || !c23::has_digit_separator(&finished)
    {
        return Ok(finished);
    }
    let mut settings = settings.clone();
    c.standard = Some("23".to_owned());
    // The program has not asked for C23, so it may have a `true` of its own.
    c.macros.insert(0, "-Utrue".to_owned());
    settings.set(&c)?;
    run_as_asked(file, &settings)
}

fn run_as_asked(file: &MainFile, settings: &Settings) -> Result<Finished, Error> {
    if HostMachine::CURRENT.simulates(settings.target) {
        return run_for_another_system(file, settings);
    }
    let tool = if settings.target.os == Os::Windows { MINGW_CPP } else { CPP };
    let attempt = |options: &[&str], own_headers: Option<&Path>| {
        let mut command = Command::new(tool.name);
        command.args(options);
        match own_headers {
            Some(headers) => command.arg("-isystem").arg(headers),
            // A rule for make must not name a temporary file, so the first run writes it.
            None => command.args(settings.get::<CSettings>().dependency_options),
        };
        let input = configure(&mut command, file, settings);
        process::run(&mut command, input, BOUNDS).map_err(|it| cannot_start(tool, &it))
    };
    let mut options = &GCC_OPTIONS[..];
    let mut finished = attempt(options, None)?;
    if is_from_clang(&finished) {
        options = &CLANG_OPTIONS;
        finished = attempt(options, None)?;
    }
    let needs_stdarg = c23::has_refused_va_start(&finished);
    let output = String::from_utf8_lossy(&finished.stdout);
    // With `-P` there are no markers to tell of the header.
    let needs_tgmath =
        markers::has_system_header(&output, "tgmath.h") || output.contains("__builtin_tgmath");
    if needs_stdarg || needs_tgmath {
        let folder = TempFolder::new()?;
        if needs_stdarg {
            folder.write("stdarg.h", include_str!("cross/stdarg.h"))?;
        }
        folder.write("tgmath.h", include_str!("tgmath.h"))?;
        finished = attempt(options, Some(folder.path()))?;
    }
    Ok(finished)
}

fn run_for_another_system(file: &MainFile, settings: &Settings) -> Result<Finished, Error> {
    let (tool, own_headers) = (cross::PREPROCESSOR.0, cross::own_headers()?);
    let attempt = |options: &[&str]| {
        let mut command = Command::new(tool.name);
        cross::configure(command.args(options), own_headers.path(), &settings.get());
        // sic's own headers are temporary files here, which a rule for make must not name.
        let dependencies = settings.get::<CSettings>().dependency_options;
        command.args(dependencies.iter().map(|word| match word.as_str() {
            "-M" => "-MM",
            "-MD" => "-MMD",
            word => word,
        }));
        let input = configure(&mut command, file, settings);
        process::run(&mut command, input, BOUNDS).map_err(|error| {
            with_note(cannot_start(tool, &error), "on macOS it comes with `xcode-select --install`")
        })
    };
    let finished = attempt(&GCC_OPTIONS)?;
    if is_from_clang(&finished) { attempt(&CLANG_OPTIONS) } else { Ok(finished) }
}

/// Whether a run with gcc's options has failed because of them.
fn is_from_clang(finished: &Finished) -> bool {
    let is_complaint =
        |line: &str| line.contains("unknown argument") && line.contains(GCC_OPTIONS[0]);
    String::from_utf8_lossy(&finished.stderr).lines().any(is_complaint)
}

/// Gives a command its options and its file, and returns its standard input.
fn configure<'a>(command: &mut Command, file: &'a MainFile, settings: &Settings) -> &'a [u8] {
    let c: CSettings = settings.get();
    let dialect = if c.strict { "c" } else { "gnu" };
    // Before gcc 14, C23 has only its provisional name.
    let year = c.standard.as_deref().unwrap_or("17").replace("23", "2x");
    command.arg(format!("-std={dialect}{year}")).arg("-xc");
    // The `cpp` of gcc 12 would take `true` for 0 in `#if`.
    command.args((year == "2x").then_some("-Dtrue=((_Bool)+1u)"));
    command.args(c.gnu_inline.then_some("-fgnu89-inline"));
    command.args(["-funsigned-char", "-D__CHAR_UNSIGNED__"].iter().filter(|_| c.unsigned_char));
    command.args(settings.is_verbose.then_some("-v"));
    command
        .args(predefined::options(settings.target))
        .args(builtins::macro_options(settings.target));
    if !file.is_preprocessed() {
        command.args(&c.macros).args(&c.cpp_options);
    }
    // sic cannot make the checks that this asks for, which only catch undefined behaviour.
    command.arg("-Wp,-U_FORTIFY_SOURCE");
    for included in &c.include_folders {
        command.arg("-I").arg(included);
    }
    // Its messages are read, so they must not be translated.
    file.add_to(command.env("LC_ALL", "C"))
}
