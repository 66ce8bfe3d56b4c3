//! Writes what a command makes: whole or not at all, and never over an input.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sic_core::framework::{Context, Diagnostic, Error, cleanup};

/// The files that a command reads.
#[derive(Default)]
pub struct Inputs {
    paths: Vec<PathBuf>,
}

impl Inputs {
    pub fn extend<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) {
        self.paths.extend(paths.into_iter().map(Path::to_owned));
    }

    /// Refuses an output that is one of them, by any name.
    pub fn protect(&self, output: &Path) -> Result<(), Error> {
        // A device loses nothing by being written, and probes compile `/dev/null` to itself.
        let Some(file) = output.metadata().ok().filter(Metadata::is_file) else { return Ok(()) };
        // Resolving a path takes a system call for each of its parts, so the inodes are compared first.
        let is_output = |input: &PathBuf| {
            input.metadata().is_ok_and(|input| input.ino() == file.ino())
                && input.canonicalize().ok() == output.canonicalize().ok()
        };
        if self.paths.iter().any(is_output) {
            let message = format!("the output `{}` is an input of this build", output.display());
            return Err(Error::usage(Diagnostic::error(message).help("name another output")));
        }
        Ok(())
    }
}

/// Shows what a build has to say apart from its errors: warnings, and what outside passes wrote.
pub fn remarks(cx: &Context) {
    to_stderr(&cx.warnings.take_coloured(&cx.sources));
    to_stderr(&cx.chatter);
}

/// Refuses an output that names a folder, before any work is done for it.
pub fn refuse_folder(path: &Path) -> Result<(), Error> {
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        let message = format!("cannot write `{}`: it names a folder", path.display());
        return Err(Error::tool(Diagnostic::error(message).help("give `-o` the name of a file")));
    }
    Ok(())
}

/// Writes a file, and makes its folder if need be.
pub fn write_file(
    path: &Path,
    bytes: &[u8],
    executable: bool,
    inputs: &Inputs,
) -> Result<(), Error> {
    let cannot = |error| {
        Error::tool(Diagnostic::error(format!("cannot write `{}`: {error}", path.display())))
    };
    // The folders come first: `new/../input` names an input only once `new` exists.
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot)?;
    inputs.protect(path)?;
    replace(path, bytes, executable).map_err(cannot)
}

/// Makes a temporary folder that outlives the command.
pub fn new_folder(prefix: &str) -> Result<PathBuf, Error> {
    let cannot = |error| Error::tool(Diagnostic::error(format!("cannot make a folder: {error}")));
    tempfile::TempDir::with_prefix(prefix).map(tempfile::TempDir::keep).map_err(cannot)
}

fn replace(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    // A device or a pipe is written to, not replaced.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut builder = tempfile::Builder::new();
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if executable {
        0o777
    } else {
        0o666
    }));
    let folder = path.parent().unwrap_or(&path);
    let mut file = cleanup::temporary(|| builder.prefix(".sic-").tempfile_in(folder))?;
    file.write_all(bytes)?;
    file.finish(|file| file.into_temp_path().persist(&path)).map_err(|failure| failure.error)
}

/// Prints on standard output. A reader that has left, as `head` does, is no error.
pub fn to_stdout(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(cannot_print(error)),
        _ => Ok(()),
    }
}

/// Prints on standard error, with its colours only on a terminal.
pub fn to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn cannot_print(error: io::Error) -> Error {
    Error::machine(Diagnostic::error(format!("cannot write to standard output: {error}")))
}

/// Prints the table of `--stats`.
pub fn counts_to_stderr(counts: impl IntoIterator<Item = (impl std::fmt::Display, u64)>) {
    let rows = counts.into_iter().map(|(name, count)| format!("{name:<44} {count:>12}\n"));
    to_stderr(&rows.collect::<String>());
}
