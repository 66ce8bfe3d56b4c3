//! `#pragma GCC optimize`, which gives gcc's `-O` and `-f` options to the functions after it.
//!
//! Most of them choose among optimisations, or allow one, as `fast-math` does. A program cannot rely
//! on those. A few change what the program means.

use crate::lang::c::{Flag, Flags};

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

/// What these options ask for.
pub fn flags(options: &[&str]) -> Result<Flags, String> {
    options.iter().try_fold(Flags::default(), |flags, option| {
        let option = option.strip_prefix("-f").unwrap_or(option);
        match option.split_once('=').map_or(option, |(name, _)| name) {
            "wrapv" | "no-strict-overflow" => Ok(flags.with(Flag::Wrapv)),
            "no-strict-aliasing" => Ok(flags.with(Flag::NoStrictAliasing)),
            "rounding-math" | "signaling-nans" => Ok(flags.with(Flag::FenvAccess)),
            name if REFUSED.contains(&name) => {
                Err(format!("`#pragma GCC optimize` is not supported with `{name}`"))
            }
            _ => Ok(flags),
        }
    })
}
