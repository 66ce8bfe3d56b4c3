//! The other names by which compilers and headers call the functions of the C library.

/// Each alias, with the standard function that it stands for and the positions of its extra
/// arguments. The aliases of `_FORTIFY_SOURCE` check the size of a buffer, which the model of the
/// library does anyway.
const ALIASES: &[(&str, &str, &[usize])] = &[
    ("bcmp", "memcmp", &[]),
    ("_exit", "exit", &[]),
    ("_Exit", "exit", &[]),
    ("__stack_chk_fail", "abort", &[]),
    ("__error", "__errno_location", &[]),
    ("__printf_chk", "printf", &[0]),
    ("__vprintf_chk", "vprintf", &[0]),
    ("__fprintf_chk", "fprintf", &[1]),
    ("__vfprintf_chk", "vfprintf", &[1]),
    ("__sprintf_chk", "sprintf", &[1, 2]),
    ("__vsprintf_chk", "vsprintf", &[1, 2]),
    ("__snprintf_chk", "snprintf", &[2, 3]),
    ("__vsnprintf_chk", "vsnprintf", &[2, 3]),
    ("__fgets_chk", "fgets", &[1]),
];

/// The standard function that `name` stands for, and the positions of the arguments to ignore.
pub fn standard_function(name: &str) -> (&str, &'static [usize]) {
    if let Some(&(_, standard, extra)) = ALIASES.iter().find(|alias| alias.0 == name) {
        return (standard, extra);
    }
    // In functions such as `__memcpy_chk`, the extra argument comes last.
    let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    (checked.or(name.strip_prefix("__isoc23_")).unwrap_or(name), &[])
}
