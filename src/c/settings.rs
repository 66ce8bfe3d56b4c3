//! The settings of C's front end, which are the usual options of a C compiler.

use std::path::PathBuf;

use crate::Integer;

/// How to preprocess and compile C.
#[sic::settings]
#[derive(Clone, Debug)]
pub struct CSettings {
    /// `-I`: where the preprocessor looks for headers, before the system's own folders.
    pub include_folders: Vec<PathBuf>,
    /// What the preprocessor defines and undefines first, in order: `-DNAME=TEXT` or `-UNAME`.
    pub macros: Vec<String>,
    /// Further options for the preprocessor, as gcc spells them: `-include`, `-isystem` and so on.
    pub cpp_options: Vec<String>,
    /// `-M` and its kin, which have the preprocessor list the headers for make.
    pub dependency_options: Vec<String>,
    /// `-E`: the preprocessor's output is all that is wanted, and is kept just as it is.
    pub only_preprocesses: bool,
    /// `-std=c17` rather than `-std=gnu17`: headers declare only the names of ISO C.
    pub strict: bool,
    /// The year in `-std`, such as `99`, if one is asked for.
    pub standard: Option<String>,
    /// `-fpermissive`: pointers to different types may mix with no cast.
    pub permissive: bool,
    /// `-fgnu89-inline`: `inline` means what it did to gcc before C99.
    pub gnu_inline: bool,
    /// `-funsigned-char`: plain `char` is unsigned.
    pub unsigned_char: bool,
    /// `-frounding-math` or `-fsignaling-nans`: the program may use the floating-point environment.
    pub fenv_access: bool,
    /// `-fwrapv`: signed arithmetic wraps around when it overflows.
    pub wraps: bool,
    /// `-fno-strict-aliasing`: an object may be accessed through an lvalue of any type.
    pub aliases_freely: bool,
    /// `-fno-builtin` or `-ffreestanding`: a function such as `abs` may not be the C library's.
    pub no_builtins: bool,
    /// `-fexceptions`: unwinding the stack is to run cleanups, which sic cannot arrange.
    pub unwinds: bool,
}

impl CSettings {
    /// The type that `char` stands for.
    pub fn plain_char(&self) -> Integer {
        if self.unsigned_char { Integer::PlainUChar } else { Integer::Char }
    }

    /// Whether `inline` has gcc's old meaning, by the standard or because that is asked for.
    pub fn has_gnu_inline(&self) -> bool {
        self.gnu_inline || matches!(self.standard.as_deref(), Some("89" | "90"))
    }

    /// Whether `-std` asks for C23, whose new keywords are then reserved.
    pub fn is_c23(&self) -> bool {
        matches!(self.standard.as_deref(), Some("23" | "2x"))
    }
}
