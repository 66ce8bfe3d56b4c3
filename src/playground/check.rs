//! The button `--check`: runs the program after every pass, and compares what it does.

use serde::Serialize;

use crate::draft::{Draft, Language, limits};
use crate::explore::explore_with;
use crate::messages::Messages;
use crate::{REGISTRY, run};
use sic_tools::check::{self, Failure, Options};
use sic_tools::explore::Exploration;
use sic_x86::machine::Rules;

/// The steps that the program may take before the first pass. Every later stage runs it again.
const STEPS: u64 = 1_000_000;

#[derive(Serialize)]
pub struct Checked {
    verdict: Verdict,
    /// One sentence.
    summary: String,
    messages: Messages,
    /// The build up to where it failed, if it did.
    exploration: Option<Exploration>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Passed,
    Inconclusive,
    Failed,
}

impl Checked {
    fn new(verdict: Verdict, summary: impl Into<String>) -> Checked {
        Checked {
            verdict,
            summary: summary.into(),
            messages: Messages::default(),
            exploration: None,
        }
    }
}

pub fn check(draft: &Draft) -> Checked {
    match draft.language {
        Language::Asm => check_convention(draft),
        _ => check_passes(draft),
    }
}

fn check_passes(draft: &Draft) -> Checked {
    let mut checked = Checked::new(Verdict::Failed, "The program cannot be checked.");
    let explored = explore_with(draft, |build, explorer| {
        let options =
            Options { limits: limits(STEPS), input: draft.standard_input(), native: false };
        let kept = "Every pass kept the rules of its language";
        match check::check(&REGISTRY, build, options, &mut [explorer]) {
            Ok(_) => {
                let summary = format!("{kept}, and what the program does on this input.");
                checked = Checked::new(Verdict::Passed, summary);
            }
            Err(Failure::Inconclusive(why)) => {
                let summary = format!("{kept}, but the runs prove nothing: {why}.");
                checked = Checked::new(Verdict::Inconclusive, summary);
            }
            Err(Failure::Found(finding)) => {
                checked.summary = format!("The pass `{}` is at fault.", finding.pass);
                return Err(finding.error());
            }
            Err(Failure::Build(error)) => return Err(error),
        }
        Ok(())
    });
    let exploration = explored.exploration.filter(|_| checked.verdict == Verdict::Failed);
    Checked { messages: explored.messages, exploration, ..checked }
}

/// Assembly has no passes, so it is checked as `sic sim --check-convention` does.
fn check_convention(draft: &Draft) -> Checked {
    let ran = run::run_assembly(draft, Rules::Convention);
    let checked = match ran.is_complete {
        true => Checked::new(
            Verdict::Passed,
            "The program keeps the calling convention, and uses no uninitialised value.",
        ),
        false => Checked::new(Verdict::Failed, format!("The program {}.", ran.ending)),
    };
    Checked { messages: ran.messages, ..checked }
}
