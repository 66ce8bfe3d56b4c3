//! Joins the program, any further objects and the runtime into an executable.
//!
//!     program.o:  call sic_out_int       =>    401009:  call 401040
//!     runtime:    sic_out_int: ...             401040:  ...
//!
//! If the files define all that they use, the executable is static and has no C library. sic links
//! that itself, unless an object holds more than code, data and sic's own tables, which takes ld. If they do
//! not, or if `main` is in C, the system's C compiler makes a position-independent executable. Each
//! keeps its symbols, cannot run code on its stack, and holds only the parts of the runtime that it
//! uses.
//!
//! That compiler also makes whatever options for the linker ask for, such as a shared library.
//!
//! On a host that is not x86-64 Linux, or with `--simulate`, sic links every program for Linux itself.
//!
//! For Windows, MinGW's ld or its C compiler links, by the same rule, and kernel32 stands in for
//! the system calls.
//!
//! A symbol that no file defines, or that two do, is a mistake in the program.
//! See Levine, Linkers and Loaders.

mod built_in;
mod c_compiler;
mod c_library;
mod explain;

use self::built_in::Refusal;
use crate::framework::{Context, Diagnostic, Error, HostMachine, LinkWord, Os, Settings};
use crate::lang::toolchain::{
    Executable, Flavour, LD, Linkage, MINGW_LD, Object, Part, Runtime, TempFolder, with_note,
};
use crate::lang::x86::Abi;

#[sic::pass(known_as("linker", "link editing"))]
pub fn link(
    program: Object,
    cx: &mut Context,
    /// Collect at every allocation and poison the memory that is freed, so that a lost reference shows at once.
    #[default(false)]
    collect_always: bool,
    /// Leave every static executable to ld.
    #[default(false)]
    ld: bool,
) -> Result<Executable, Error> {
    let title = match cx.sources.files().next() {
        Some(source) => format!("`{}`", source.name),
        None => "the program".into(),
    };
    let linkage = Linkage::gather(Part::new(title, program), &cx.settings)?;
    let reason = linkage.reason_for_libc();
    let flavour = if reason.is_some() { Flavour::Libc } else { Flavour::Bare };
    let os = cx.settings.target.os;
    let runtime = Runtime { os, flavour, collect_always };
    let is_simulated = HostMachine::CURRENT.simulates(cx.settings.target);
    if let Some(reason) = reason.filter(|_| !is_simulated) {
        let why = format!("the program needs the C library, because {reason}");
        return c_compiler::link(&linkage, runtime, cx, &why);
    }

    let runtime = linkage.runtime(runtime)?;
    let parts: Vec<&Part> = linkage.parts.iter().chain(&runtime).collect();
    if is_simulated {
        return without_tools(&parts, flavour, &cx.settings);
    }
    let why = match os {
        Os::Windows => "it links programs for Windows".into(),
        Os::Linux if ld => "`--pipeline direct.ron` links without it".into(),
        Os::Linux => match built_in::link(&parts, flavour) {
            Ok(executable) => return Ok(executable),
            Err(Refusal::Mistake(error)) => return Err(error),
            Err(Refusal::Unsupported(reason)) => format!("it is needed because {reason}"),
        },
    };
    with_ld(&parts, &linkage.import_libraries, os, why)
}

/// Links on a host that has no linker for the target.
fn without_tools(
    parts: &[&Part],
    flavour: Flavour,
    settings: &Settings,
) -> Result<Executable, Error> {
    let library = settings.libraries.iter().find(|name| !["c", "m"].contains(&name.as_str()));
    let other = settings.link_line.iter().find_map(|word| match word {
        LinkWord::Opaque(path) => Some(format!("it needs `{}`", path.display())),
        LinkWord::Option(text) => Some(format!("it has the option `{text}`")),
        _ => None,
    });
    let linked = match library.map(|name| format!("it needs the library `{name}`")).or(other) {
        Some(reason) => Err(Refusal::Unsupported(reason)),
        None => built_in::link(parts, flavour),
    };
    linked.map_err(|refusal| match refusal {
        Refusal::Mistake(error) => error,
        Refusal::Unsupported(reason) => Error::input(
            Diagnostic::error(format!(
                "sic's own linker cannot link this program, because {reason}"
            ))
            .help("compile it with `-c`, and link it on x86-64 Linux"),
        ),
    })
}

/// Links a program that needs no C library. `why` tells someone who lacks ld what it was wanted for.
fn with_ld(
    parts: &[&Part],
    archives: &[Vec<u8>],
    os: Os,
    why: String,
) -> Result<Executable, Error> {
    let (tool, options) = match os {
        Os::Linux => (LD, "-static --eh-frame-hdr -z noexecstack --no-demangle"),
        Os::Windows => (MINGW_LD, "-e _start --no-insert-timestamp --no-demangle"),
    };
    let folder = TempFolder::new()?;
    let mut arguments: Vec<String> = options.split(' ').map(String::from).collect();
    for (index, part) in parts.iter().enumerate() {
        folder.write(&file_name(index), &part.object.bytes)?;
        arguments.push(file_name(index));
    }
    for (index, archive) in archives.iter().enumerate() {
        let name = format!("library-{index}.a");
        folder.write(&name, archive)?;
        arguments.push(name);
    }
    if os == Os::Windows {
        arguments.extend([windows_stack_option(), "-lkernel32".into()]);
    }
    match folder.run(tool, &arguments).map_err(|error| with_note(error, why))? {
        Ok(bytes) => Ok(Executable { bytes }),
        Err(failure) => Err(explain::failure(failure, parts, &[])),
    }
}

/// On Windows the executable says how large its stack is.
fn windows_stack_option() -> String {
    format!("--stack={}", Abi::Microsoft.convention().stack_bytes)
}

/// What the linker calls the part with this index.
fn file_name(index: usize) -> String {
    format!("part-{index}.o")
}
