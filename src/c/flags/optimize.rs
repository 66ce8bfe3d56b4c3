//! gcc's `-O` and `-f` options, as the pragma and the attribute `optimize` give them to a function.
//!
//! Most of them choose among optimisations, or allow one, as `fast-math` does. A program cannot rely
//! on those. A few change what the program means.

use super::{Flag, Flags};

const REFUSED: [&str; 9] = [
    "trapv",
    "wrapv-pointer",
    "no-delete-null-pointer-checks",
    "trivial-auto-var-init",
    "single-precision-constant",
    "short-enums",
    "short-wchar",
    "pack-struct",
    "pcc-struct-return",
];

impl Flags {
    /// What these options ask for, or else the name of one that cannot be honoured.
    pub fn from_options<'a>(options: &[&'a str]) -> Result<Flags, &'a str> {
        options.iter().try_fold(Flags::default(), |flags, option| {
            let option = option.strip_prefix("-f").unwrap_or(option);
            match option.split_once('=').map_or(option, |(name, _)| name) {
                "wrapv" | "no-strict-overflow" => Ok(flags.with(Flag::Wrapv)),
                "no-strict-aliasing" => Ok(flags.with(Flag::NoStrictAliasing)),
                "rounding-math" | "signaling-nans" => Ok(flags.with(Flag::FenvAccess)),
                name if REFUSED.contains(&name) => Err(name),
                _ => Ok(flags),
            }
        })
    }
}
