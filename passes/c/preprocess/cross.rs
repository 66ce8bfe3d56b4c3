//! Preprocessing for x86-64 Linux on another host, whose own headers and macros would be wrong.
//!
//! The host's preprocessor is told to forget both. sic supplies the macros, and the few headers that
//! belong to a compiler. Those of the C library come from the user.

use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use crate::framework::tool::{TempFolder, Tool};
use crate::framework::{Diagnostic, Error};
use crate::lang::c::CSettings;

/// The host's preprocessor, with the options that make it one. Apple's `cpp` runs clang in the mode
/// of the C before the standard, so on macOS clang is run directly.
pub const PREPROCESSOR: (Tool, &[&str]) = if cfg!(target_os = "macos") {
    (Tool { name: "clang", package: "clang" }, &["-E", "-x", "c"])
} else {
    (Tool { name: "cpp", package: "cpp" }, &[])
};

/// The environment variable that names the folders of the C library's headers, as `PATH` would.
const HEADERS_VARIABLE: &str = "SIC_C_HEADERS";

/// Where Debian's and Ubuntu's package puts them.
const USUAL_FOLDER: &str = "/usr/x86_64-linux-gnu/include";

const PREDEFINED: &str = include_str!("cross/predefined.h");

const OWN_HEADERS: [(&str, &str); 10] = [
    ("float.h", include_str!("cross/float.h")),
    ("iso646.h", include_str!("cross/iso646.h")),
    ("limits.h", include_str!("cross/limits.h")),
    ("stdalign.h", include_str!("cross/stdalign.h")),
    ("stdarg.h", include_str!("cross/stdarg.h")),
    ("stdatomic.h", include_str!("cross/stdatomic.h")),
    ("stdbool.h", include_str!("cross/stdbool.h")),
    ("stddef.h", include_str!("cross/stddef.h")),
    ("stdnoreturn.h", include_str!("cross/stdnoreturn.h")),
    ("tgmath.h", include_str!("tgmath.h")),
];

/// Writes the headers that belong to a compiler.
pub fn own_headers() -> Result<TempFolder, Error> {
    let folder = TempFolder::new()?;
    OWN_HEADERS.iter().try_for_each(|(name, text)| folder.write(name, text))?;
    Ok(folder)
}

fn library_folders() -> Vec<PathBuf> {
    let folders = match std::env::var_os(HEADERS_VARIABLE) {
        Some(list) => std::env::split_paths(&list).filter_map(|it| absolute(it).ok()).collect(),
        None => vec![PathBuf::from(USUAL_FOLDER)],
    };
    folders.into_iter().filter(|folder| folder.is_dir()).collect()
}

/// Gives the preprocessor the target's macros and headers in the place of the host's.
pub fn configure(command: &mut Command, own_headers: &Path, settings: &CSettings) {
    command.args(PREPROCESSOR.1).args(["-undef", "-nostdinc", "-fsigned-char"]);
    let definitions = PREDEFINED.lines().filter_map(|line| line.strip_prefix("#define "));
    for (name, value) in definitions.map(|it| it.split_once(' ').unwrap_or((it, ""))) {
        command.arg(format!("-D{name}={value}"));
    }
    let is_old = settings.has_gnu_inline();
    command.arg(if is_old { "-D__GNUC_GNU_INLINE__" } else { "-D__GNUC_STDC_INLINE__" });
    command.args(settings.strict.then_some("-D__STRICT_ANSI__"));
    for folder in [own_headers.to_owned()].into_iter().chain(library_folders()) {
        command.arg("-isystem").arg(folder);
    }
}

/// Adds what to install to the mistake that a `line` of the preprocessor reports, if that is a
/// header which is missing because the C library's are.
pub fn explain(mistake: Diagnostic, line: &str) -> Diagnostic {
    let is_missing = line.contains("No such file or directory") || line.contains("file not found");
    if !is_missing || library_folders().iter().any(|folder| folder.join("stdio.h").exists()) {
        return mistake;
    }
    let mistake = match std::env::var_os(HEADERS_VARIABLE) {
        Some(list) => mistake.note(format!(
            "`{HEADERS_VARIABLE}` is `{}`, which names no folder that has `stdio.h`",
            list.display()
        )),
        None => mistake,
    };
    mistake
        .note("the program is for x86-64 Linux, so it needs that system's headers and not this host's")
        .help("on Debian and Ubuntu, `sudo apt-get install libc6-dev-amd64-cross`")
        .help(format!(
            "on macOS and elsewhere, `micromamba create -p ~/linux -c conda-forge sysroot_linux-64`, \
             and then `export {HEADERS_VARIABLE}=~/linux/x86_64-conda-linux-gnu/sysroot/usr/include`"
        ))
}

/// What a preprocessor would make of a text that asks nothing of it but to take out its comments.
pub fn without_preprocessor(text: &str, settings: &CSettings) -> Option<String> {
    // These may join lines, or be trigraphs.
    let signs = ["\\\n", "\\\r", "??"];
    if !settings.macros.is_empty()
        || !settings.cpp_options.is_empty()
        || !settings.dependency_options.is_empty()
        || settings.only_preprocesses
        || settings.standard.is_some()
        || signs.iter().any(|it| text.contains(it))
    {
        return None;
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/")? + 4,
            '"' | '\'' => quoted_length(rest)?,
            // A directive, or a name that may be predefined.
            _ if ["#", "%:", "__", "_LP64", "_Pragma"].iter().any(|it| rest.starts_with(it)) => {
                return None;
            }
            _ => first.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        if first == '/' && length > 1 {
            plain.push(' ');
            plain.extend(piece.matches('\n'));
        } else {
            plain += piece;
        }
    }
    Some(plain)
}

/// The length of the string or character that starts `text`, if it ends on its line.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut length) = (text.as_bytes(), 1);
    while *bytes.get(length).filter(|&&byte| byte != b'\n')? != bytes[0] {
        length += if bytes[length] == b'\\' { 2 } else { 1 };
    }
    Some(length + 1)
}
