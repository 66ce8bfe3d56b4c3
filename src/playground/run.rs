//! Runs the compiled program to its end, and counts its instructions.

use serde::Serialize;

use crate::REGISTRY;
use crate::assembly::Assembly;
use crate::draft::{Draft, Language, limits};
use crate::messages::Messages;
use sic_core::framework::{Build, Diagnostic, Ending, Error, Host, Pos, Resource, Sources, Span};
use sic_tools::check::{Runner, without_place};
use sic_x86::Reg;
use sic_x86::machine::{Machine, Rules, Stop};

/// After this many steps, a program is taken to be in an endless loop.
const STEPS: u64 = 20_000_000;

#[derive(Default, Serialize)]
pub struct Ran {
    output: String,
    /// How the run ended, to follow "The program".
    pub ending: String,
    /// Whether it ended by itself, so that its count can be compared with another's.
    pub is_complete: bool,
    /// The instructions that it executed, if the pipeline goes as far as x86. A call of the
    /// runtime counts as one.
    instructions: Option<u64>,
    pub messages: Messages,
}

pub fn run(draft: &Draft) -> Ran {
    match draft.language {
        Language::Asm => run_assembly(draft, Rules::Processor),
        _ => compile_and_run(draft).unwrap_or_else(|error| Ran::refused(&error)),
    }
}

impl Ran {
    fn refused(error: &Error) -> Ran {
        Ran { ending: "cannot be run".to_owned(), messages: Messages::of(error), ..Ran::default() }
    }
}

fn compile_and_run(draft: &Draft) -> Result<Ran, Error> {
    let Build { program, plan, mut cx } = draft.build()?;
    let program = plan.run(program, &mut cx, &mut [])?;
    let mut runner = Runner { registry: &REGISTRY, input: draft.standard_input(), native: false };
    let behaviour = runner.run_with_errors(&*program, &cx, limits(STEPS))?;

    let mut messages = Messages::default();
    if let Ending::RuntimeError(message) = &behaviour.ending
        && let Some(span) = place_in(message, &cx.sources)
    {
        let diagnostic = Diagnostic::error(without_place(message)).label(span, "as it ran");
        messages.add(&Error::input(diagnostic).within(&cx.sources));
    }
    Ok(Ran {
        output: String::from_utf8_lossy(&behaviour.output).into(),
        ending: match &behaviour.ending {
            Ending::Fault(_) if behaviour.steps == 0 && draft.language == Language::Si => {
                "has no `main` to start at".to_owned()
            }
            ending => describe(ending),
        },
        is_complete: behaviour.is_conclusive(),
        instructions: instructions(&behaviour.counts),
        messages,
    })
}

/// Runs X86lite or NASM as `sic sim` does.
pub fn run_assembly(draft: &Draft, rules: Rules) -> Ran {
    simulate(draft, rules).unwrap_or_else(|error| Ran::refused(&error))
}

fn simulate(draft: &Draft, rules: Rules) -> Result<Ran, Error> {
    let Build { program, cx, .. } = draft.build()?;
    let assembly: &Assembly = program.downcast_ref().expect("the draft is assembly");
    let (mut program, mut memory) = assembly.read(rules)?;
    loop {
        let (mut input, mut output) = (draft.standard_input(), Vec::new());
        let mut host = Host::new(limits(STEPS), &cx.sources, &mut input, &mut output);
        host.target = assembly.target();
        host.merges_errors = true;
        let (stop, rax) = match Machine::new(&program, memory, &mut host) {
            Ok(mut machine) => (machine.run(), machine.register(Reg::Rax) as i64),
            Err(stop) => (*stop, 0),
        };
        // X86lite has a small stack. A program that overflows it runs again on one of the usual size.
        let overflows = matches!(stop, Stop::Ended(Ending::Exhausted(Resource::Stack)));
        if overflows && program.small_stack.take().is_some() {
            memory = assembly.read(rules)?.1;
            continue;
        }
        let mut ran = Ran { instructions: instructions(&host.counts), ..Ran::default() };
        ran.output = String::from_utf8_lossy(&output).into();
        (ran.ending, ran.is_complete) = match stop {
            Stop::Returned => (format!("ends with rax = {rax}"), true),
            Stop::Ended(Ending::Exit(status)) => {
                (format!("exits with status {status}, and rax = {rax}"), true)
            }
            Stop::Ended(ending) => (describe(&ending), false),
            Stop::Fault(fault) => {
                ran.messages.add(&Error::input(fault.diagnostic(&program)).within(&cx.sources));
                ("goes wrong".to_owned(), false)
            }
        };
        return Ok(ran);
    }
}

/// The x86 machine's count of instructions, among an interpreter's counts.
fn instructions(counts: &[(&str, u64)]) -> Option<u64> {
    counts.iter().find(|(name, _)| *name == "instructions").map(|&(_, count)| count)
}

/// Words an ending to follow "The program".
fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Exhausted(Resource::Steps) => format!(
            "was stopped after {} million steps: it may be in an endless loop",
            STEPS / 1_000_000
        ),
        Ending::Exhausted(Resource::Output) => {
            format!("was stopped when it had printed {} KiB", limits(STEPS).output >> 10)
        }
        ending => ending.to_string(),
    }
}

/// The place in the program's own file that a runtime error's message ends with.
fn place_in(message: &str, sources: &Sources) -> Option<Span> {
    let file = sources.files().next()?;
    let (_, place) = message.rsplit_once(&format!(" at {}:", file.name))?;
    let (line, column) = place.split_once(':')?;
    let [line, column] = [line, column].map(|it| it.parse::<usize>().ok()?.checked_sub(1));
    let above: usize = file.text.split_inclusive('\n').take(line?).map(str::len).sum();
    let (before, _) = file.text[above..].char_indices().nth(column?)?;
    // The first file starts at position 1.
    Some(Pos((1 + above + before) as u32).into())
}
