//! Links through the system's C compiler, which knows where the C library and its start-up code are.
//!
//! A linker reads its command line once, from left to right, and takes from each library only what
//! is wanted by then. sic spares its user that rule by putting all libraries last, in a group that
//! is searched until nothing more is found:
//!
//! ```text
//! -lm libtree.a main.o    =>    main.o --start-group -lm libtree.a --end-group
//! ```
//!
//! But options such as `--whole-archive` hold from where they stand, so a line that has any option
//! is kept in its order.

use std::ffi::OsString;
use std::path::Path;

use super::{explain, file_name, windows_stack_option};
use crate::framework::{Context, Diagnostic, Error, LinkWord, Os, Settings};
use crate::lang::toolchain::{
    CC, Executable, Linkage, MINGW_CC, Part, Runtime, TempFolder, is_archive, with_note,
};

/// The options that ask for something other than a position-independent executable.
const OTHER_KINDS: [&str; 6] = ["-shared", "-static", "--static", "-static-pie", "-no-pie", "-r"];

/// `why` tells someone who lacks that compiler what it was wanted for.
pub fn link(
    linkage: &Linkage,
    runtime: Runtime,
    cx: &mut Context,
    why: &str,
) -> Result<Executable, Error> {
    let settings = &cx.settings;
    if runtime.os == Os::Windows && has_option(settings, &["-shared"]) {
        // A DLL records the name of its file, which is not known here.
        let message = format!("`-shared` is not supported for {}", settings.target);
        return Err(Error::usage(Diagnostic::error(message)));
    }
    let tool = if runtime.os == Os::Windows { MINGW_CC } else { CC };
    let folder = TempFolder::new()?;
    // These come first among the parts. The compiler reads the others from the user's files.
    for (index, part) in linkage.parts.iter().enumerate().take(1 + settings.compiled.len()) {
        folder.write(&file_name(index), &part.object.bytes)?;
    }
    let attempt = |runtime: &Option<Part>| {
        let name = file_name(linkage.parts.len());
        runtime.iter().try_for_each(|part| folder.write(&name, &part.object.bytes))?;
        let runtime = runtime.as_ref().map(|_| folder.path().join(name));
        let arguments = arguments(settings, folder.path(), runtime.as_deref());
        folder.run_outside(tool, &arguments).map_err(|error| with_note(error, why))
    };

    // `-r` makes an object, which gets its runtime in a later link.
    let mut own = if has_option(settings, &["-r"]) { None } else { linkage.runtime(runtime)? };
    let mut result = attempt(&own)?;
    // Only the linker knows what a library wants.
    if result.as_ref().is_err_and(explain::lacks_runtime) {
        own = linkage.whole_runtime(runtime)?;
        result = attempt(&own)?;
    }
    match result {
        Ok(written) => {
            cx.chatter += &written.remarks;
            Ok(Executable { bytes: written.bytes })
        }
        Err(mut failure) => {
            failure.message = failure.message.replace(&format!("{}/", folder.path().display()), "");
            let parts: Vec<&Part> = linkage.parts.iter().chain(&own).collect();
            Err(explain::failure(failure, &parts, &settings.libraries))
        }
    }
}

fn has_option(settings: &Settings, choices: &[&str]) -> bool {
    settings.link_line.iter().filter_map(LinkWord::option).any(|word| choices.contains(&word))
}

/// The command line, where the objects that sic has made are in `folder`.
fn arguments(settings: &Settings, folder: &Path, runtime: Option<&Path>) -> Vec<OsString> {
    let mut words: Vec<OsString> = vec!["-Wl,--no-demangle".into()];
    if settings.target.os == Os::Windows {
        words.push(format!("-Wl,--no-insert-timestamp,{}", windows_stack_option()).into());
    } else {
        words.push("-Wl,-z,noexecstack".into());
        words.extend((!has_option(settings, &OTHER_KINDS)).then(|| "-pie".into()));
    }
    words.extend(settings.is_verbose.then(|| "-v".into()));
    words.extend(settings.library_folders.iter().flat_map(|it| ["-L".into(), it.into()]));
    words.extend(runtime.into_iter().flat_map(file));
    for word in ordered(settings) {
        match word {
            LinkWord::Program => words.extend(file(&folder.join(file_name(0)))),
            LinkWord::Compiled(index) => words.extend(file(&folder.join(file_name(1 + index)))),
            LinkWord::File(path) | LinkWord::Opaque(path) => words.extend(file(&path)),
            LinkWord::Library(name) => words.push(format!("-l{name}").into()),
            LinkWord::Option(text) => words.push(text.into()),
        }
    }
    words.extend((settings.target.os == Os::Windows).then(|| "-lkernel32".into()));
    words
}

/// Hands a file straight to the linker, so that the compiler cannot take it for a source.
fn file(path: &Path) -> [OsString; 2] {
    let looks_like_option = matches!(path.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
    ["-Xlinker".into(), Path::new(if looks_like_option { "." } else { "" }).join(path).into()]
}

/// All that is linked, in the order in which the linker is to meet it.
fn ordered(settings: &Settings) -> Vec<LinkWord> {
    let mut line = settings.link_line.clone();
    // Several source files may have been joined as the program. It stands where the first did.
    let mut has_program = false;
    line.retain(|word| *word != LinkWord::Program || !std::mem::replace(&mut has_program, true));
    // A dump or a plugin may have brought more than the command line has.
    let everything = [LinkWord::Program]
        .into_iter()
        .chain((0..settings.compiled.len()).map(LinkWord::Compiled))
        .chain(settings.objects.iter().cloned().map(LinkWord::File))
        .chain(settings.libraries.iter().cloned().map(LinkWord::Library));
    let (libraries, objects): (Vec<_>, Vec<_>) =
        everything.filter(|word| !line.contains(word)).partition(is_library);
    let line = [objects, line, libraries].concat();
    if line.iter().any(|word| word.option().is_some()) {
        return line;
    }
    let (libraries, objects): (Vec<_>, Vec<_>) = line.into_iter().partition(is_library);
    let option = |text: &str| vec![LinkWord::Option(text.into())];
    [objects, option("-Wl,--start-group"), libraries, option("-Wl,--end-group")].concat()
}

fn is_library(word: &LinkWord) -> bool {
    match word {
        LinkWord::File(path) => is_archive(path),
        LinkWord::Opaque(_) | LinkWord::Library(_) => true,
        LinkWord::Program | LinkWord::Compiled(_) | LinkWord::Option(_) => false,
    }
}
