//! What a program can learn besides its standard input: its arguments, and the contents of files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The most bytes in a file that a program reads. `runtime/read_file.asm` has the same limit.
pub const LARGEST_FILE: u64 = 256 << 20;

/// How a program was started. By default it has no arguments, and no file exists for it.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The words that follow its name.
    pub arguments: Vec<Vec<u8>>,
    /// Whether it may read every file that this process may. Only a user's own program should.
    pub reads_files: bool,
}

impl Invocation {
    /// The bytes of the file at `path`, if the program can read it.
    pub fn read_file(&self, path: &[u8]) -> Option<Vec<u8>> {
        let file = File::open(as_path(path).filter(|_| self.reads_files)?).ok()?;
        let mut bytes = Vec::new();
        file.take(LARGEST_FILE + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= LARGEST_FILE).then_some(bytes)
    }

    /// Whether another process would get from `path` what [`read_file`](Self::read_file) got.
    /// It would not from a pipe, or from a name such as `/dev/stdin`, which depends on who asks.
    pub(super) fn is_same_for_all(&self, path: &[u8]) -> bool {
        let Some(path) = as_path(path) else { return true };
        let is_stream = || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        let is_own = ["/dev/stdin", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
        self.reads_files && !is_own && !is_stream()
    }
}

#[cfg(unix)]
fn as_path(bytes: &[u8]) -> Option<&Path> {
    Some(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)))
}

#[cfg(not(unix))]
fn as_path(bytes: &[u8]) -> Option<&Path> {
    str::from_utf8(bytes).ok().map(Path::new)
}
