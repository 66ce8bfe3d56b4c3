//! Reads the files that users name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The largest file of any kind: a source, a dump, an object or an archive.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The bytes of a file. One that is huge, or has no end, is refused before it fills the memory.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than the limit of 1 GiB");
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    let length = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if length as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}
