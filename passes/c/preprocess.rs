//! Runs the system's `cpp`, or for Windows MinGW's, which includes headers and expands macros.
//!
//!     #define TWICE(x) (2 * (x))    =>    int n = (2 * (3));
//!     int n = TWICE(3);
//!
//! Its line markers are taken out, and each line that remains is tied to the line of the file that
//! it comes from, so that every later message points there. `-I`, `-D` and the like are passed on.
//! Headers declare POSIX's names too, as gcc has it, unless `-std=c17` is given. Those of gcc's
//! built-ins that the program mentions are declared at its start.
//!
//! On a host that is not x86-64 Linux, the headers and macros are still those of the target.
//!
//! See the C17 standard, 6.10.

mod builtins;
mod c23;
mod cpp;
mod cross;
mod main_file;
mod markers;
mod predefined;
mod warnings;

pub use builtins::builtin_names;
use cpp::BOUNDS;
use main_file::MainFile;
use markers::Files;

use crate::framework::process::Stopped;
use crate::framework::{Blame, Context, Diagnostic, Error, HostMachine};
use crate::lang::c::{CSettings, Expanded, Origin, Source, Warner, decode_leniently};

#[sic::pass(known_as("preprocessing", "macro expansion"))]
pub fn preprocess(Source(source): Source, cx: &mut Context) -> Result<Expanded, Error> {
    let name = cx.sources.find(source.start).map_or("input.c", |(file, _)| &file.name).to_owned();
    let settings: CSettings = cx.settings.get();
    let is_cross = HostMachine::CURRENT.simulates(cx.settings.target);
    if is_cross && let Some(plain) = cross::without_preprocessor(&source.text, &settings) {
        let output = format!("# 1 \"{}\"\n{plain}", markers::escaped(&name));
        return Ok(Files::new(&name, &source, &mut cx.sources).expanded(&output));
    }
    let finished = cpp::run(&MainFile::new(&name, &source.text)?, &cx.settings)?;
    if let Some(bound) = finished.stopped {
        return Err(Error::input(Diagnostic::error(match bound {
            Stopped::Time => format!("`cpp` took over {:?} on `{name}`", BOUNDS.time),
            Stopped::Output => format!("`{name}` expands to over {} MiB", BOUNDS.output >> 20),
        })));
    }

    let warner = Warner::new(cx);
    let mut files = Files::new(&name, &source, &mut cx.sources);
    let output = decode_leniently(&finished.stdout);
    files.add_headers(&output);
    let message = String::from_utf8_lossy(&finished.stderr);
    warnings::pass_on(&message, &mut files, &warner);
    if finished.status.success() {
        if cx.settings.is_verbose || settings.cpp_options.iter().any(|word| word == "-H") {
            cx.chatter += &message;
        }
        if settings.only_preprocesses {
            let origins = vec![Origin::default(); output.lines().count()];
            return Ok(Expanded { text: output, origins });
        }
        let mut expanded = files.expanded(&output);
        builtins::declare(&mut expanded, cx.settings.target);
        return Ok(expanded);
    }
    let mistake =
        |line| files.mistake(line).map(|it| if is_cross { cross::explain(it, line) } else { it });
    let mistakes: Vec<_> = message.lines().filter_map(mistake).collect();
    if mistakes.is_empty() {
        let failure = Diagnostic::error(format!("`cpp` failed ({})", finished.status));
        return Err(Error::tool(failure.note(message.trim_end())));
    }
    Err(Error::new(Blame::Input, mistakes))
}
