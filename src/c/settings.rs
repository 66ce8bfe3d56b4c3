//! The settings of C's front end, which are the usual options of a C compiler.

use std::path::PathBuf;

/// How to preprocess and compile C.
#[sic::settings]
#[derive(Clone, Debug)]
pub struct CSettings {
    /// `-I`: where the preprocessor looks for headers, before the system's own folders.
    pub include_folders: Vec<PathBuf>,
    /// What the preprocessor defines and undefines first, in order: `-DNAME=TEXT` or `-UNAME`.
    pub macros: Vec<String>,
    /// `-std=c17` rather than `-std=gnu17`: headers declare only the names of ISO C.
    pub strict: bool,
    /// The year in `-std`, such as `99`, if one is asked for.
    pub standard: Option<String>,
    /// `-fpermissive`: pointers to different types may mix with no cast.
    pub permissive: bool,
    /// `-fwrapv`: signed arithmetic wraps around when it overflows.
    pub wraps: bool,
    /// `-fno-strict-aliasing`: an object may be accessed through an lvalue of any type.
    pub aliases_freely: bool,
}
