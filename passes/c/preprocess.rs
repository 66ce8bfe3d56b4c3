//! Runs the system's `cpp`, or for Windows MinGW's, which includes headers and expands macros.
//!
//! Its line markers are taken out, and each line that remains is tied to the line of the file that
//! it comes from, so that every later message points there. `-I`, `-D` and `-U` are passed on.
//! Headers declare POSIX's names too, as gcc has it, unless `-std=c17` is given. Those of gcc's
//! built-ins that the program mentions are declared at its start.

mod builtins;
mod markers;

use std::path::{Path, absolute};
use std::process::Command;
use std::time::Duration;

use markers::Files;

use crate::framework::process::{self, Bounds, Stopped};
use crate::framework::{
    Blame, Context, Diagnostic, Error, MAX_SOURCE_BYTES, Pass, Settings, System,
};
use crate::lang::c::{Expanded, Source, decode_leniently};
use crate::lang::toolchain::{CPP, MINGW_CPP, Tool, cannot_start};

const BOUNDS: Bounds = Bounds { time: Duration::from_secs(20), output: MAX_SOURCE_BYTES / 4 };

/// What programs and headers are told of this compiler.
const PREDEFINED: [&str; 6] = [
    "-D__sic__",
    "-D__STDC_NO_ATOMICS__",
    "-D__STDC_NO_COMPLEX__",
    "-D__STDC_NO_VLA__",
    "-Ulinux",
    "-Uunix",
];

#[sic::pass]
pub struct Preprocess;

impl Pass for Preprocess {
    const NAME: &'static str = "preprocess";
    type Input = Source;
    type Output = Expanded;

    fn run(&self, Source(source): Source, cx: &mut Context) -> Result<Expanded, Error> {
        let name =
            cx.sources.find(source.start).map_or("input.c", |(file, _)| &file.name).to_owned();
        let folder = Path::new(&name).parent().unwrap_or(Path::new(""));
        // The text is piped in, since it may not be on disk, or not as it is here.
        let input = format!("#line 1 \"{}\"\n{}", markers::escaped(&name), source.text);
        let finished = process::run(&mut command(folder, &cx.settings), input.as_bytes(), BOUNDS)
            .map_err(|error| cannot_start(tool(&cx.settings), &error))?;
        if let Some(bound) = finished.stopped {
            return Err(Error::input(Diagnostic::error(match bound {
                Stopped::Time => format!("`cpp` took over {:?} on `{name}`", BOUNDS.time),
                Stopped::Output => format!("`{name}` expands to over {} MiB", BOUNDS.output >> 20),
            })));
        }

        let mut files = Files::new(&name, &source, folder, &mut cx.sources);
        let output = decode_leniently(&finished.stdout);
        files.add_headers(&output);
        if finished.status.success() {
            let mut expanded = files.expanded(&output);
            builtins::declare(&mut expanded, cx.settings.target);
            return Ok(expanded);
        }
        let message = String::from_utf8_lossy(&finished.stderr);
        let mistakes: Vec<_> = message.lines().filter_map(|line| files.mistake(line)).collect();
        if mistakes.is_empty() {
            let failure = Diagnostic::error(format!("`cpp` failed ({})", finished.status));
            return Err(Error::tool(failure.note(message.trim_end())));
        }
        Err(Error::new(Blame::Input, mistakes))
    }
}

fn tool(settings: &Settings) -> Tool {
    if settings.target == System::Windows { MINGW_CPP } else { CPP }
}

fn command(folder: &Path, settings: &Settings) -> Command {
    let mut command = Command::new(tool(settings).name);
    command.arg(if settings.strict { "-std=c17" } else { "-std=gnu17" });
    // With tracking, a line is cut in pieces around each of the system's macros.
    command.args(["-w", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"]);
    command.args(PREDEFINED).args(builtins::macro_options(settings.target));
    // Without this macro, MinGW's headers would try to declare the type themselves.
    if settings.target != System::Windows {
        command.arg("-U__SIZEOF_INT128__");
    }
    command.args(&settings.macros);
    for included in &settings.include_folders {
        command.arg("-I").arg(absolute(included).unwrap_or_else(|_| included.clone()));
    }
    // For piped text, `#include "..."` looks in the working folder first.
    if folder.is_dir() {
        command.current_dir(folder);
    }
    // Its messages are read, so they must not be translated.
    command.env("LC_ALL", "C").arg("-");
    command
}
