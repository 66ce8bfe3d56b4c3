//! Runs nasm to turn assembly into an object file.
//!
//!     xor eax, eax     =>    31 c0
//!     ret                    c3
//!
//! The command is `nasm -f elf64 -Werror`, or for Windows `-f win64`. Its messages call generated
//! assembly `program.asm`; `sic -S` writes that file. For Linux, the labels of blocks are then
//! taken out of the symbols, where a profiler would take them for functions, and each use of a
//! stand-in such as `f.@@late` becomes one of `f`. With `-g`, the lines of hand-written assembly are
//! its own.
//!
//! On a host that is not x86-64 Linux, or with `--simulate`, sic's own assembler stands in for nasm.
//!
//! The tables that `emit-nasm` writes for debuggers count the bytes of the code. So a nasm that
//! makes other bytes of that text than sic expects is refused.

use std::path::Path;

use crate::framework::{Blame, Context, Diagnostic, Error, HostMachine, Os, Target};
use crate::lang::toolchain::{
    MachineCode, NASM, Nasm, Object, SIZE_WARNING, TempFolder, with_note,
};
use crate::lang::x86::assembly::{HEADING, stated_target};

const SOURCE: &str = "program.asm";
const ALTERNATIVE: &str =
    "`--pipeline direct.ron` and the command `run` compile source files without it";

#[sic::pass(known_as("assembler"))]
pub fn assemble(nasm: Nasm, cx: &mut Context) -> Result<Object, Error> {
    let target = cx.settings.target;
    if let Some(stated) = stated_target(&nasm.text).filter(|&stated| stated != target) {
        let message = format!("the assembly says that it is for {stated}, not {target}");
        let help = format!("give `--target {stated}`");
        return Err(Error::usage(Diagnostic::error(message).help(help)));
    }
    if HostMachine::CURRENT.simulates(target) {
        return without_nasm(&nasm, cx);
    }
    // Several of nasm's warnings mean wrong code, such as an immediate that was cut short.
    // But nasm 3.00 takes any label further down for an absolute address, and warns of that.
    let mut options = vec!["-Werror", "-w-ea-absolute", SOURCE];
    let expected = nasm.expected_code();
    if nasm.text.contains(SIZE_WARNING) {
        // That warning would stop a text that was edited on purpose.
        options.push("-w-user");
    }
    options.extend(match target.os {
        Os::Linux => &["-f", "elf64"][..],
        // Left to itself, it would write the time into the file.
        Os::Windows => &["-f", "win64", "--reproducible"],
    });
    let own_name = cx.sources.files().find(|file| file.text == nasm.text).map(|it| &it.name);
    let mut text = nasm.text;
    if let Some(folder) = &cx.settings.debug_folder
        && !text.contains("\nsection .debug_line")
    {
        if let Some(name) = own_name {
            text.insert_str(0, &line_directive(&folder.join(name)));
            options.extend(["-g", "-F", "dwarf"]);
        } else if text.contains(HEADING) {
            let message = "cannot honour `-g`: the assembly was written without it";
            return Err(Error::usage(Diagnostic::error(message)));
        }
    }

    let folder = TempFolder::new()?;
    folder.write(SOURCE, text)?;
    let run = folder.run(NASM, &options).map_err(|error| match target.os {
        Os::Linux => with_note(error, ALTERNATIVE),
        Os::Windows => error,
    })?;
    let mut object = run.map(|bytes| Object { bytes }).map_err(|mut failure| {
        // Assembly that the user wrote goes by its own name, and its mistakes are the user's.
        let Some(name) = own_name else { return Error::from(failure) };
        let is_about_text = failure.is_refusal() && names_a_line(&failure.message);
        failure.message = failure.message.replace(SOURCE, name);
        let mut error = Error::from(failure);
        if is_about_text {
            error.blame = Blame::Input;
        }
        error
    })?;
    if expected.is_some_and(|code| !code.is_in(&object)) {
        return Err(unexpected_code(target));
    }
    if target.os == Os::Linux {
        object.replace_stand_ins();
        object.drop_labels();
    }
    if options.contains(&"-g") {
        object.repair_debug_addends();
    }
    Ok(object)
}

/// Assembles with sic's own assembler.
fn without_nasm(nasm: &Nasm, cx: &Context) -> Result<Object, Error> {
    if cx.settings.debug_folder.is_some() && !nasm.text.contains("\nsection .debug_line") {
        let message = "cannot honour `-g`: the assembly was written without it";
        return Err(Error::usage(Diagnostic::error(message)));
    }
    let code = MachineCode::assemble(&nasm.text).map_err(|refusal| {
        let own_name = cx.sources.files().find(|file| file.text == nasm.text).map(|it| &*it.name);
        let line = refusal.line.map_or(String::new(), |line| format!(":{line}"));
        let place = format!("{}{line}", own_name.unwrap_or(SOURCE));
        let mut diagnostic = Diagnostic::error(format!("{place}: {}", refusal.message));
        if let Some(text) = refusal.line.and_then(|line| nasm.text.lines().nth(line - 1)) {
            diagnostic = diagnostic.note(format!("the line is `{}`", text.trim()));
        }
        if !refusal.is_certain {
            diagnostic =
                diagnostic.note("here sic's own assembler stands in for nasm, which knows more");
        }
        let diagnostic = refusal.help.into_iter().fold(diagnostic, Diagnostic::help);
        if own_name.is_some() { Error::input(diagnostic) } else { Error::tool(diagnostic) }
    })?;
    let mut object = Object::new(&code);
    if nasm.expected_code().is_some_and(|code| !code.is_in(&object)) {
        return Err(Error::tool(
            Diagnostic::error("sic's assembler and its encoder disagree on this program")
                .note(ALTERNATIVE),
        ));
    }
    object.replace_stand_ins();
    object.drop_labels();
    Ok(object)
}

/// Whether nasm's output has an error in the form `FILE:LINE: error: ...`. Its complaints about
/// options, memory or the disk have no line.
fn names_a_line(message: &str) -> bool {
    let places = message.lines().filter_map(|line| {
        line.split_once(": error: ").or_else(|| line.split_once(": fatal: ")).map(|it| it.0)
    });
    places.filter_map(|place| place.rsplit_once(':')).any(|(_, line)| line.parse::<u32>().is_ok())
}

fn unexpected_code(target: Target) -> Error {
    let diagnostic =
        Diagnostic::error("this `nasm` encodes the program otherwise than sic expects")
            .note("the unwind and line tables count the bytes of the code, so they could be wrong")
            .help("use a nasm from 2.15 to 3.02; `nasm -v` shows the version");
    Error::tool(if target.os == Os::Linux { diagnostic.note(ALTERNATIVE) } else { diagnostic })
}

/// Tells nasm that what follows is the file at `path`.
fn line_directive(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped: Vec<String> = bytes.map(|byte| format!("\\x{byte:02x}")).collect();
    format!("%line 0+1 `{}`\n", escaped.concat())
}
