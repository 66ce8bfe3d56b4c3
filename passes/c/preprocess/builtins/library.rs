//! The built-ins that stand for functions of the C library: `__builtin_strchr` calls `strchr`.
//!
//! They need no header, so `library.txt` gives their types. Each line has a type, and then the
//! functions that have it. A line with `real` serves `double`, and with the suffixes `f` and `l`
//! the other floating types. A `FILE *` and a `va_list` are written as `void *`, which both
//! convert to.

use rustc_hash::FxHashSet;

use super::PREFIX;

const LIST: &str = include_str!("library.txt");
const NEVER_RETURNING: [&str; 4] = ["abort", "exit", "_exit", "_Exit"];
const REALS: [(&str, &str); 3] = [("", "double"), ("f", "float"), ("l", "long double")];

/// A function of the list.
struct Entry {
    stem: &'static str,
    suffix: &'static str,
    ty: &'static str,
    /// What `real` means in its type.
    real: &'static str,
}

impl Entry {
    fn name(&self) -> String {
        [self.stem, self.suffix].concat()
    }

    fn prototype(&self) -> String {
        let ty = self.ty.replace("real", self.real).replace("size_t", "__typeof__(sizeof 0)");
        let name = self.name();
        let ends = NEVER_RETURNING.contains(&self.stem);
        let attribute = if ends { " __attribute__((__noreturn__))" } else { "" };
        format!("__typeof__({ty}) {PREFIX}{name} __asm__(\"{name}\"){attribute};\n")
    }
}

fn entries() -> impl Iterator<Item = Entry> {
    LIST.lines().filter_map(|line| line.split_once(": ")).flat_map(|(ty, stems)| {
        let reals = if ty.contains("real") { &REALS[..] } else { &REALS[..1] };
        stems.split(' ').flat_map(move |stem| {
            reals.iter().map(move |&(suffix, real)| Entry { stem, suffix, ty, real })
        })
    })
}

/// The names of all the functions.
pub fn names() -> impl Iterator<Item = String> {
    entries().map(|entry| entry.name())
}

/// The declarations of the built-ins for those of the `wanted` names that are in the list.
pub fn prototypes(wanted: &FxHashSet<&str>) -> String {
    if wanted.is_empty() {
        return String::new();
    }
    let needed = entries().filter(|entry| wanted.contains(entry.name().as_str()));
    needed.map(|entry| entry.prototype()).collect()
}
