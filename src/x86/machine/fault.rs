//! How a run stops, and the words for what went wrong.

use std::fmt::Display;

use super::value::{NOWHERE, Origin, Why};
use super::{Machine, Pc, Program};
use sic_core::framework::{Diagnostic, Ending, Violation};

/// Why the machine stopped.
#[derive(Debug)]
pub enum Stop {
    /// The entry returned.
    Returned,
    Fault(Fault),
    /// The host or the runtime ended the run.
    Ended(Ending),
}

/// Something that a program must not do.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// The instruction that did it.
    pub at: Pc,
    /// Other instructions that the message names, each with a label that says how it is involved.
    pub related: Vec<(Pc, &'static str)>,
}

impl Fault {
    /// The error for the author of `program`, which was read from text.
    pub fn diagnostic(self, program: &Program) -> Diagnostic {
        let span = |pc: Pc| program.sites[pc as usize].span;
        let diagnostic = Diagnostic::error(self.message).label(span(self.at), "");
        let related = self.related.into_iter();
        related.fold(diagnostic, |diagnostic, (pc, part)| diagnostic.related(span(pc), part))
    }
}

impl From<Ending> for Box<Stop> {
    #[cold]
    fn from(ending: Ending) -> Box<Stop> {
        Box::new(Stop::Ended(ending))
    }
}

impl Stop {
    /// The ending of a run of `program`, which exits with `status` if it has returned.
    pub(super) fn into_ending(self, program: &Program, status: u8) -> Ending {
        match self {
            Stop::Returned => Ending::Exit(status),
            Stop::Ended(ending) => ending,
            Stop::Fault(Fault { message, at, .. }) => {
                let site = program.sites[at as usize];
                let function = program.procedure_at(at).name;
                Violation::new(message).at(site.text, site.span).in_function(function).into()
            }
        }
    }
}

impl Machine<'_, '_> {
    /// A fault of the instruction that is running.
    #[cold]
    pub(super) fn fault(&self, message: impl Display) -> Box<Stop> {
        let (message, at) = (message.to_string(), self.position());
        Box::new(Stop::Fault(Fault { message, at, related: Vec::new() }))
    }

    /// Stops as a function outside the program asks, at the call to it.
    pub(super) fn stop_for(&self, ending: Ending) -> Box<Stop> {
        match ending {
            Ending::Fault(violation) => self.fault(violation),
            Ending::Undefined(violation) => {
                let at = self.position();
                let (site, function) =
                    (self.program.sites[at as usize], self.program.procedure_at(at));
                let placed = violation.at(site.text, site.span).in_function(function.name);
                Ending::Undefined(Box::new(placed)).into()
            }
            other => other.into(),
        }
    }

    /// The fault of using undefined bits. It is reported at the instruction that first read them.
    #[cold]
    pub(super) fn undefined(&self, origin: Origin, purpose: &str) -> Box<Stop> {
        let user = self.position();
        let at =
            if origin.reader == NOWHERE || origin.reader == self.pc { user } else { origin.reader };
        let cause = self.quote(origin.at, at);
        let mut message = match origin.why {
            Why::Unwritten | Why::ReturnAddress => {
                "an uninitialised slot is read: nothing has been written there".to_owned()
            }
            Why::NotPassed(reg) => {
                format!(
                    "{reg} is uninitialised: nothing has written it, and {cause} passes nothing in it"
                )
            }
            Why::Inherited(reg) => format!(
                "{reg} is uninitialised: it still holds the caller's value, which may only be saved \
                 and restored"
            ),
            Why::Clobbered(reg) => {
                format!("{reg} is caller-saved, and is read after {cause} has destroyed it")
            }
            Why::ArgumentsClobbered if self.program.convention.has_shadow_space() => format!(
                "a slot is read after {cause}, which is free to overwrite its shadow space and \
                 its arguments"
            ),
            Why::ArgumentsClobbered => format!(
                "an outgoing slot is read after {cause}, which is free to overwrite its arguments"
            ),
            Why::Narrow(size) => format!(
                "more is read than the {size} that {cause} gave: the upper bytes are undefined"
            ),
            Why::Flags => format!("a flag is read that {cause} has left undefined"),
        };
        let mut related = Vec::new();
        if at != user {
            message += &format!("; {} then uses the value {purpose}", self.quote(user, at));
            related.push((user, "used here"));
        } else if origin.why != Why::Flags {
            message += &format!("; it is used {purpose}");
        }
        if ![NOWHERE, at, user].contains(&origin.at) && !matches!(origin.why, Why::Inherited(_)) {
            related.push((origin.at, "undefined since here"));
        }
        Box::new(Stop::Fault(Fault { message, at, related }))
    }

    /// An instruction for a message about the one at `subject`, with its function if that differs.
    fn quote(&self, pc: Pc, subject: Pc) -> String {
        let Some(site) = self.program.sites.get(pc as usize) else {
            return "the start of the program".to_owned();
        };
        if site.procedure == self.program.sites[subject as usize].procedure {
            format!("`{}`", site.text)
        } else {
            format!("`{}` in `{}`", site.text, self.program.procedure_at(pc).name)
        }
    }
}
