//! What programs and headers are told of the target and of this compiler.
//!
//! Portable code chooses extensions by these macros, so they claim only what sic has. There is no
//! `__SSE2__` and no `__SIZEOF_FLOAT128__`. Nor is there `__OPTIMIZE__`: headers take it as
//! permission to replace the library's functions with macros and with checking versions.

use super::includes::Input;
use super::{File, Options, Outcome, Preprocessor, builtins};
use crate::framework::Os;

/// The attributes that sic honours, and the commonest of those that it may safely pass over.
const ATTRIBUTES: &str = "\
    alias aligned always_inline cleanup cold const constructor deprecated destructor fallthrough \
    format gnu_inline hot malloc may_alias mode noclone noinline noipa nonnull noreturn nothrow \
    packed pure returns_twice section transparent_union unused used visibility warn_unused_result \
    weak weakref";

const STANDARD_ATTRIBUTES: &str =
    "deprecated fallthrough maybe_unused nodiscard noreturn Noreturn reproducible unsequenced";

/// What `__has_c_attribute(scope::name)` gives.
pub fn attribute_version(scope: Option<&str>, name: &str) -> u32 {
    let is_in = |list: &str| list.split(' ').any(|known| known == name.trim_matches('_'));
    match scope {
        None if is_in(STANDARD_ATTRIBUTES) => 202_311,
        Some("gnu" | "__gnu__") => is_in(ATTRIBUTES).into(),
        _ => 0,
    }
}

impl Preprocessor<'_> {
    /// Defines the macros that a file starts with, and then obeys `-D` and `-U`.
    pub(super) fn predefine(&mut self) -> Outcome {
        let options = self.options;
        self.define_computed();
        // A text with its definitions in place may be compiled again, and then has these anyway.
        self.output.is_muted = true;
        self.obey(File::built_in(builtins::FILE_NAME.into(), builtins::macros(options.target)))?;
        self.output.is_muted = false;
        self.obey(File::built_in("<built-in>".into(), language_macros(options)))?;
        if !options.omits_target_macros {
            let (system, types) = match options.target.os {
                Os::Linux => (include_str!("predefined/linux.h"), &LINUX_TYPES),
                Os::Windows => (include_str!("predefined/windows.h"), &WINDOWS_TYPES),
            };
            let text = [include_str!("predefined/common.h"), system, &integer_macros(types)];
            self.obey(File::built_in("<built-in>".into(), text.concat()))?;
        }
        let mut directives = options.directives.iter().cloned();
        directives.try_for_each(|text| self.obey(File::built_in("<command-line>".into(), text)))
    }

    fn obey(&mut self, directives: File) -> Outcome {
        let mut input = Input::new(self.files.keep(directives), self.options.dialect);
        input.is_system = true;
        self.enter_file(input);
        self.read_to_end()
    }
}

/// The macros that depend on the standard, and on options.
fn language_macros(Options { c, dialect, is_freestanding, .. }: &Options) -> String {
    let version = match c.standard.as_deref() {
        _ if dialect.is_assembly => "__ASSEMBLER__ 1",
        Some("89" | "90") => "",
        Some("99") => "__STDC_VERSION__ 199901L",
        Some("11") => "__STDC_VERSION__ 201112L",
        _ if c.is_c23() => "__STDC_VERSION__ 202311L",
        _ => "__STDC_VERSION__ 201710L",
    };
    let definitions = [
        "__STDC__ 1",
        version,
        if *is_freestanding { "__STDC_HOSTED__ 0" } else { "__STDC_HOSTED__ 1" },
        "__STDC_UTF_16__ 1",
        "__STDC_UTF_32__ 1",
        "__STDC_NO_COMPLEX__ 1",
        "__sic__ 1",
        if c.strict { "__STRICT_ANSI__ 1" } else { "" },
        if c.has_gnu_inline() { "__GNUC_GNU_INLINE__ 1" } else { "__GNUC_STDC_INLINE__ 1" },
        if c.unsigned_char { "__CHAR_UNSIGNED__ 1" } else { "" },
    ];
    let definitions = definitions.into_iter().filter(|definition| !definition.is_empty());
    definitions.flat_map(|definition| ["#define ", definition, "\n"]).collect()
}

/// An integer type: its name, its width, its greatest value, and the suffix of its constants.
type Type = [&'static str; 4];

/// The signed and the unsigned type of one rank.
type Rank = [Type; 2];

const CHAR: Rank = [["signed char", "8", "0x7f", ""], ["unsigned char", "8", "0xff", ""]];
const SHORT: Rank = [["short int", "16", "0x7fff", ""], ["short unsigned int", "16", "0xffff", ""]];
const INT: Rank = [["int", "32", "0x7fffffff", ""], ["unsigned int", "32", "0xffffffff", "U"]];
const LONG: Rank = [
    ["long int", "64", "0x7fffffffffffffff", "L"],
    ["long unsigned int", "64", "0xffffffffffffffff", "UL"],
];
const LONG_LONG: Rank = [
    ["long long int", "64", "0x7fffffffffffffff", "LL"],
    ["long long unsigned int", "64", "0xffffffffffffffff", "ULL"],
];

/// The types of `<stdint.h>` and `<stddef.h>` that differ between systems.
struct Types {
    of_64_bits: Rank,
    fast_16: Rank,
    fast_32: Rank,
    wchar: Type,
    wint: Type,
}

const LINUX_TYPES: Types =
    Types { of_64_bits: LONG, fast_16: LONG, fast_32: LONG, wchar: INT[0], wint: INT[1] };
const WINDOWS_TYPES: Types =
    Types { of_64_bits: LONG_LONG, fast_16: SHORT, fast_32: INT, wchar: SHORT[1], wint: SHORT[1] };

/// Macros such as `__INT32_TYPE__`, `__SIZE_MAX__` and `__UINT64_C`.
fn integer_macros(&Types { of_64_bits: wide, fast_16, fast_32, wchar, wint }: &Types) -> String {
    let mut text = String::with_capacity(8192);
    let mut describe = |sign, stem, [name, width, greatest, suffix]: Type, has_constants: bool| {
        let mut define = |parts: &[&str]| {
            text.extend(["#define __", sign, stem].iter().chain(parts).copied().chain(["\n"]));
        };
        define(&["_TYPE__ ", name]);
        define(&["_MAX__ ", greatest, suffix]);
        if sign.is_empty() {
            define(&["_WIDTH__ ", width]);
        }
        if has_constants {
            define(&["_C(c) c", if suffix.is_empty() { "" } else { " ## " }, suffix]);
        }
    };
    let exact =
        [("INT8", CHAR), ("INT16", SHORT), ("INT32", INT), ("INT64", wide), ("INTMAX", wide)];
    let others = [
        ("INT_LEAST8", CHAR),
        ("INT_LEAST16", SHORT),
        ("INT_LEAST32", INT),
        ("INT_LEAST64", wide),
        ("INT_FAST8", CHAR),
        ("INT_FAST16", fast_16),
        ("INT_FAST32", fast_32),
        ("INT_FAST64", wide),
        ("INTPTR", wide),
    ];
    for (ranks, has_constants) in [(&exact[..], true), (&others[..], false)] {
        for &(stem, [signed, unsigned]) in ranks {
            describe("", stem, signed, has_constants);
            describe("U", stem, unsigned, has_constants);
        }
    }
    let single = [("SIZE", wide[1]), ("PTRDIFF", wide[0]), ("WCHAR", wchar), ("WINT", wint)];
    for (stem, ty) in single.into_iter().chain([("SIG_ATOMIC", INT[0])]) {
        describe("", stem, ty, false);
    }
    text
}
