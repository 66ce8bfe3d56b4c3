//! What programs and headers are told of this compiler.
//!
//! `cpp` would describe the gcc or clang that it came with, and portable code would then choose
//! extensions that sic lacks. So its macros are corrected, and `__has_builtin` and `__has_attribute`
//! answer from sic's own lists. `__OPTIMIZE__` is never defined: headers take it as permission to
//! replace the library's functions with macros and with checking versions.

use super::builtins;
use crate::framework::{Os, Target};

/// The version of gcc that programs are told of, whichever `cpp` is installed.
const GCC_VERSION: &str = "9.5.0";

/// The macros that promise what sic lacks: vector intrinsics, other floating types, flags as outputs
/// of assembly, and segments. `linux` and `unix` are names that a program may want.
const UNDEFINED: &str = "\
    __MMX__ __MMX_WITH_SSE__ __SSE__ __SSE2__ __FXSR__ __SIZEOF_FLOAT128__ __SIZEOF_FLOAT80__ \
    __FLT16_MAX__ __FLT16_MANT_DIG__ __FLT128_MAX__ __FLT128_MANT_DIG__ __BITINT_MAXWIDTH__ \
    __DEC32_MANT_DIG__ __DEC64_MANT_DIG__ __DEC128_MANT_DIG__ __GCC_ASM_FLAG_OUTPUTS__ __SEG_FS \
    __SEG_GS __PRAGMA_REDEFINE_EXTNAME __HAVE_SPECULATION_SAFE_VALUE linux unix";

/// The attributes that sic honours, and the commonest of those that it may safely pass over.
const ATTRIBUTES: &str = "\
    alias aligned always_inline cleanup cold const constructor deprecated destructor fallthrough \
    format gnu_inline hot malloc may_alias mode noclone noinline noipa nonnull noreturn nothrow \
    packed pure returns_twice section transparent_union unused used visibility warn_unused_result \
    weak weakref";

/// The options that make `cpp` say all this.
pub fn options(target: Target) -> Vec<String> {
    let mut options: Vec<String> = UNDEFINED.split(' ').map(|name| format!("-U{name}")).collect();
    let mut redefine = |name: &str, rest: &str| {
        options.extend([format!("-U{name}"), format!("-D{name}{rest}")]);
    };
    let parts = ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"];
    for (name, number) in parts.into_iter().zip(GCC_VERSION.split('.')) {
        redefine(name, &format!("={number}"));
    }
    redefine("__VERSION__", &format!("=\"{GCC_VERSION} (sic)\""));
    // In `#if`, a name that is no macro counts as 0.
    redefine("__has_builtin", "(name)=__sic##name");
    redefine("__has_attribute", "(name)=__sic_##name");
    // These are passed on as one word, since gcc's driver takes time quadratic in its options.
    let mut answers = String::from("-Wp");
    for name in builtins::announced_names() {
        answers.extend([",-D__sic", &name]);
    }
    for name in ATTRIBUTES.split(' ') {
        answers.extend([",-D__sic_", name, ",-D__sic___", name, "__"]);
    }
    options.push(answers);

    options.extend(["-D__sic__", "-D__STDC_NO_COMPLEX__"].map(String::from));
    // Without these, Linux's headers swap bytes with inline assembly, which is slower here.
    options.extend(["-D__HAVE_BUILTIN_BSWAP32__", "-D__HAVE_BUILTIN_BSWAP64__"].map(String::from));
    if target.os == Os::Linux {
        // Portable code drops its `always_inline` if it sees the first. The second makes glibc offer
        // the bodies of some functions.
        options.extend(["-U__NO_INLINE__", "-D__USE_EXTERN_INLINES"].map(String::from));
    }
    options.extend((target.os == Os::Windows).then(|| "-D__STDC_NO_VLA__".to_owned()));
    options
}
