//! Runs outside tools, without a shell, in a private folder.
//!
//! Assemblers and linkers copy the paths that they are given into their output, and read some as options.
//! So they see only fixed, relative names. Builds are then the same bit for bit, and any number
//! can run side by side. Only a tool that is given the user's own paths and options runs outside.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::TempDir;

use crate::framework::cleanup::{self, Listed};
use crate::framework::{Diagnostic, Error, cannot};

/// The file that a tool is told to write. To a name with no dot, MinGW would add `.exe`.
const OUTPUT: &str = "output.bin";

/// A program that sic looks for on `PATH`.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// Its command.
    pub name: &'static str,
    /// The package that holds it.
    pub package: &'static str,
}

/// A run of a tool that ended badly.
#[derive(Debug)]
pub struct Failure {
    tool: Tool,
    status: ExitStatus,
    /// All that the tool printed.
    pub message: String,
}

impl Failure {
    /// Whether the tool gave up by itself, rather than crashing or being killed.
    pub fn is_refusal(&self) -> bool {
        self.status.code() == Some(1)
    }
}

impl From<Failure> for Error {
    fn from(Failure { tool, status, message }: Failure) -> Error {
        let diagnostic = Diagnostic::error(format!("`{}` failed ({status})", tool.name));
        Error::tool(match message.trim_end() {
            "" => diagnostic,
            message => diagnostic.note(message),
        })
    }
}

/// A run of a tool that ended well.
#[derive(Debug)]
pub struct Written {
    /// The file that it wrote.
    pub bytes: Vec<u8>,
    /// What it printed on standard error, such as warnings.
    pub remarks: String,
}

/// A temporary folder for tools to work in. Dropping it removes it.
#[derive(Debug)]
pub struct TempFolder {
    folder: Listed<TempDir>,
}

impl TempFolder {
    /// Makes an empty one.
    pub fn new() -> Result<TempFolder, Error> {
        let folder = cleanup::temporary(|| TempDir::with_prefix("sic-"))
            .map_err(cannot("make a temporary folder"))?;
        Ok(TempFolder { folder })
    }

    /// Where it is.
    pub fn path(&self) -> &std::path::Path {
        self.folder.path()
    }

    /// Puts a file in it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, contents).map_err(cannot(format_args!("write `{}`", path.display())))
    }

    /// Runs a tool that writes the file named after `-o`, and returns that file's bytes.
    ///
    /// The inner error is a run that ended badly, which the caller may explain better.
    pub fn run(
        &self,
        tool: Tool,
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Result<Vec<u8>, Failure>, Error> {
        let mut command = Command::new(tool.name);
        command.args(arguments).args(["-o", OUTPUT]);
        command.current_dir(self.folder.path()).stdout(Stdio::piped());
        Ok(self.finish(tool, command)?.map(|written| written.bytes))
    }

    /// The same in the user's working folder, so that the arguments may hold relative paths. The
    /// tool prints on sic's own standard output.
    pub fn run_outside(
        &self,
        tool: Tool,
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Result<Written, Failure>, Error> {
        let mut command = Command::new(tool.name);
        command.args(arguments).arg("-o").arg(self.folder.path().join(OUTPUT));
        self.finish(tool, command)
    }

    fn finish(&self, tool: Tool, mut command: Command) -> Result<Result<Written, Failure>, Error> {
        command
            // nasm would take further options from here.
            .env_remove("NASMENV")
            // Their messages are read, so they must not be translated.
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .stderr(Stdio::piped());
        let run = cleanup::spawn(&mut command)
            .and_then(|child| child.finish(Child::wait_with_output))
            .map_err(|error| cannot_start(tool, &error))?;
        let message = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        if !run.status.success() {
            return Ok(Err(Failure { tool, status: run.status, message }));
        }
        std::fs::read(self.folder.path().join(OUTPUT))
            .map(|bytes| Ok(Written { bytes, remarks: message }))
            .map_err(cannot(format_args!("read what `{}` wrote", tool.name)))
    }
}

/// Adds to the error of not being able to run a tool why it was wanted, or how to do without it.
pub fn with_note(mut error: Error, note: impl Into<String>) -> Error {
    if let Some(first) = error.diagnostics.first_mut() {
        *first = first.clone().note(note.into());
    }
    error
}

/// The error for a tool that could not be started.
pub fn cannot_start(Tool { name, package }: Tool, error: &io::Error) -> Error {
    if error.kind() != ErrorKind::NotFound {
        return cannot(format!("run `{name}`"))(error);
    }
    Error::machine(Diagnostic::error(format!("cannot find `{name}` on PATH")).help(format!(
        "install the package `{package}`; on Debian and Ubuntu, `sudo apt-get install {package}`"
    )))
}
