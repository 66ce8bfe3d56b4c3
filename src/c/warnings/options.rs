//! What gcc's options say about a kind of warning.

use serde::{Deserialize, Serialize};

use sic_core::framework::{Pos, Span};

use super::Warning;

/// Which warnings are given about C.
#[sic::settings]
#[derive(Clone, Debug)]
pub struct WarningSettings {
    /// The options about warnings, in order and as gcc spells them: `-Wall`, `-pedantic-errors`.
    pub warning_options: Vec<String>,
    /// Where the source adds to those options, in order of position. `apply-pragmas` finds them.
    pub warning_regions: Vec<Region>,
}

/// A part of the source where further options hold, such as a system's header.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub span: Span,
    pub options: Vec<String>,
}

impl Region {
    pub(super) fn may_add_warnings(&self) -> bool {
        self.options.iter().any(|it| it.starts_with("-W") && !it.starts_with("-Wno-"))
    }
}

impl WarningSettings {
    /// Whether a word of gcc's command line belongs among the options about warnings.
    pub fn is_option(word: &str) -> bool {
        let is_for_a_tool = ["-Wl,", "-Wa,", "-Wp,"].iter().any(|tool| word.starts_with(tool));
        matches!(word, "-w" | "-pedantic" | "-pedantic-errors")
            || (word.starts_with("-W") && !is_for_a_tool)
    }

    /// Adds the regions of one more file. Files that share a header find its regions again.
    pub fn add_regions(&mut self, regions: impl IntoIterator<Item = Region>) {
        self.warning_regions.extend(regions);
        self.warning_regions.sort_by_key(|region| region.span.start);
        self.warning_regions.dedup_by(|next, kept| {
            let overlaps = next.span.start < kept.span.end && next.options == kept.options;
            if overlaps {
                kept.span.end = kept.span.end.max(next.span.end);
            }
            overlaps
        });
    }

    pub(super) fn region_at(&self, pos: Pos) -> Option<&Region> {
        let count = self.warning_regions.partition_point(|region| region.span.start <= pos);
        self.warning_regions[..count].last().filter(|region| pos < region.span.end)
    }
}

/// What becomes of a warning.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    Silent,
    Warning,
    ErrorByDefault,
    /// `-Werror` has made it an error.
    ErrorOnRequest,
    /// `-pedantic-errors` has.
    PedanticError,
}

impl Treatment {
    /// An option that names the warning outweighs one that names a group, whichever comes first.
    /// Of two that name the same, the later counts.
    pub(super) fn of<'a>(kind: Warning, options: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has = |wanted| options.clone().any(|option| option == wanted);
        let switches = options.clone().filter_map(Switch::parse);
        let last = |name: &str, what: fn(Switch) -> Option<bool>| {
            switches.clone().filter(|switch| switch.name == name).filter_map(what).last()
        };
        let names = || std::iter::once(&kind.name).chain(kind.groups).filter(|it| !it.is_empty());
        let is_on = names().find_map(|name| last(name, |it| it.is_on));
        let is_error = names().find_map(|name| last(name, |it| it.is_error));

        if !is_on.unwrap_or(kind.is_on_by_default) {
            Treatment::Silent
        } else if kind.is_error_by_default && is_error != Some(false) && !has("-fpermissive") {
            Treatment::ErrorByDefault
        } else if has("-w") {
            Treatment::Silent
        } else if kind.is_forbidden && is_error != Some(false) && has("-pedantic-errors") {
            Treatment::PedanticError
        } else if is_error.or(last("error", |it| it.is_on)) == Some(true) {
            Treatment::ErrorOnRequest
        } else {
            Treatment::Warning
        }
    }
}

/// What one option says about the warning or the group that it names.
#[derive(Clone, Copy)]
struct Switch<'a> {
    name: &'a str,
    is_on: Option<bool>,
    is_error: Option<bool>,
}

impl Switch<'_> {
    fn parse(option: &str) -> Option<Switch<'_>> {
        let text = match option {
            "-pedantic" | "-pedantic-errors" => "pedantic",
            "-W" => "extra",
            "-Werror-implicit-function-declaration" => "error=implicit-function-declaration",
            _ => option.strip_prefix("-W")?,
        };
        let (text, is_positive) = text.strip_prefix("no-").map_or((text, true), |it| (it, false));
        let (text, is_error) =
            text.strip_prefix("error=").map_or((text, None), |it| (it, Some(is_positive)));
        // Some warnings have levels, as in `-Wformat=2`.
        let (name, level) = text.split_once('=').unwrap_or((text, "1"));
        let is_on = (is_error != Some(false)).then_some(is_positive && level != "0");
        Some(Switch { name, is_on, is_error })
    }
}
