//! Records a run of the program for the page's stepper.
//!
//! A page has room for a few thousand steps, and most programs take millions. So a recording is one
//! or two stretches of the run, and the rest is run without being recorded.

use serde::Serialize;

use super::store::{Pool, Runs, Store, place};
use super::{Excerpt, Start};
use sic_core::framework::view::{Cue, Recording, Snapshot, StackRow, Window};
use sic_core::framework::{
    Ending, Host, Limits, Pos, Program, Replay, Resource, Sources, Symbol, catch_panic,
};

/// The most that a recorded program may print.
const MOST_OUTPUT: usize = 1 << 20;
/// The most of its output after the recording, and of its errors, that is shown.
const MOST_LATER_OUTPUT: usize = 16 << 10;
/// How many steps may go unrecorded for each that is recorded.
const UNRECORDED_PER_STEP: u64 = 1000;

/// A [`Recording`], with what its steps have in common kept once.
#[derive(Default, Serialize)]
pub struct Run {
    /// The stage whose program ran.
    stage: usize,
    chunks: Runs,
    /// Each is a list of registers and their values.
    changes: Pool<Vec<(&'static str, String)>>,
    rows: Pool<StackRow>,
    /// Each is a list of rows.
    stacks: Pool<Runs>,
    steps: Vec<Step>,
    /// For each stretch, its position in `steps`, and how many steps of the run came before it.
    stretches: Vec<(usize, u64)>,
    /// Where it was asked to start, if it does.
    from: Option<String>,
    /// Why it does not.
    pub(super) missed: Option<String>,
    /// What the program printed after the last step, and on its standard error.
    later_output: String,
    errors: String,
    /// How the run ended, to follow "The program".
    ending: String,
}

/// Where it is, its changes, its stack, its remark and what it printed. It serialises as a list.
#[derive(Serialize)]
struct Step(Option<(usize, usize)>, usize, usize, String, String);

/// A program that can be run again and again on the same input.
struct Subject<'a> {
    program: &'a dyn Program,
    input: &'a mut Replay,
    sources: &'a Sources,
}

/// One run of it, and the stretch that was recorded.
struct Take {
    recording: Recording,
    skipped: u64,
    steps: u64,
    first_output: Option<u64>,
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Subject<'_> {
    fn take(&mut self, cue: Cue, steps: u64, most_unrecorded: u64) -> Option<Take> {
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        let limits = Limits { steps, output: MOST_OUTPUT, ..Limits::default() };
        let mut host = Host::new(limits, self.sources, self.input, &mut output);
        host.window = Window { cue, most_unrecorded, skipped: 0 };
        host.errors = Some(&mut errors);
        let recording = self.program.record(&mut host)?;
        let (skipped, steps, first_output) = (host.window.skipped, host.steps, host.first_output);
        Some(Take { recording, skipped, steps, first_output, output, errors })
    }

    /// The steps from `start` on, or why there are none.
    fn take_from(
        &mut self,
        start: &Start,
        steps: u64,
        store: &Store,
    ) -> Option<Result<Take, String>> {
        let sources = self.sources;
        let places = match start.places(store, sources) {
            Ok(places) => places,
            Err(diagnostic) => return Some(Err(diagnostic.message)),
        };
        let is_start = |function: Symbol, pos: Pos| {
            start.names(function.as_str()) || places.contains(&place(pos, sources))
        };
        let take = self.take(Cue::Code(&is_start), steps, steps * UNRECORDED_PER_STEP)?;
        Some(match take.recording.ending {
            _ if !take.recording.snapshots.is_empty() => Ok(take),
            Ending::Exhausted(Resource::Steps) => {
                Err(format!("no code of {start} runs in the first {} steps", take.steps))
            }
            _ => Err(format!("no code of {start} runs")),
        })
    }

    /// The first steps. If they print nothing, half of them give way to those around the first output.
    fn take_start_and_output(&mut self, steps: u64) -> Option<(Take, Option<Take>)> {
        let mut opening = self.take(Cue::Start, steps, steps * UNRECORDED_PER_STEP)?;
        let Some(first) = opening.first_output.filter(|&first| first > steps && steps >= 4) else {
            return Some((opening, None));
        };
        opening.recording.snapshots.truncate(1 + steps as usize / 2);
        let from = first - steps / 4;
        Some((opening, self.take(Cue::Step(from), steps / 2, from)))
    }
}

impl Run {
    /// Records a part of a program's run, unless it breaks the rules of its language.
    pub fn of(
        (stage, program): (usize, &dyn Program),
        &Excerpt { steps, ref from }: &Excerpt,
        input: &mut Replay,
        sources: &Sources,
        store: &mut Store,
    ) -> Option<Run> {
        catch_panic(|| program.check_rules()).ok()?.ok()?;
        let mut subject = Subject { program, input, sources };
        let mut run = Run { stage, ..Run::default() };
        let (first, second) = match from.as_ref().and_then(|it| subject.take_from(it, steps, store))
        {
            Some(Ok(take)) => {
                run.from = from.as_ref().map(Start::to_string);
                (take, None)
            }
            missed => {
                run.missed = missed.and_then(Result::err);
                subject.take_start_and_output(steps)?
            }
        };
        let Take { recording, skipped, steps: all_steps, output, errors, .. } = first;
        run.chunks = store.add(recording.listing.chunks, sources);
        let mut shown = 0;
        let mut last_step = 0;
        let second = second.map(|take| (take.skipped, take.recording.snapshots));
        for (skipped, snapshots) in [(skipped, recording.snapshots)].into_iter().chain(second) {
            run.stretches.push((run.steps.len(), skipped));
            last_step = (skipped + snapshots.len() as u64).saturating_sub(1);
            for snapshot in snapshots {
                let text =
                    whole_characters(output.get(shown..snapshot.printed).unwrap_or_default());
                shown += text.len();
                run.add_step(snapshot, text);
            }
        }
        (run.later_output, run.errors) = (beginning(&output[shown..]), beginning(&errors));
        run.ending = match (recording.ending, all_steps.saturating_sub(last_step)) {
            (Ending::Exhausted(Resource::Steps | Resource::Output), _) => {
                "goes on, but the recording ends here".to_owned()
            }
            (ending, 0) => ending.to_string(),
            (ending, _) => format!("goes on unrecorded up to step {all_steps}, and {ending}"),
        };
        Some(run)
    }

    fn add_step(&mut self, Snapshot { at, remark, registers, stack, .. }: Snapshot, text: &[u8]) {
        let stack = stack.into_iter().map(|row| self.rows.add(row)).collect();
        let (changes, stack) = (self.changes.add(registers), self.stacks.add(stack));
        self.steps.push(Step(at, changes, stack, remark, String::from_utf8_lossy(text).into()));
    }
}

fn beginning(output: &[u8]) -> String {
    match output.get(..MOST_LATER_OUTPUT) {
        Some(start) => format!("{}...\n", String::from_utf8_lossy(whole_characters(start))),
        None => String::from_utf8_lossy(output).into(),
    }
}

/// A program may print a character byte by byte. It shows once it is complete.
fn whole_characters(bytes: &[u8]) -> &[u8] {
    match std::str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => &bytes[..error.valid_up_to()],
        _ => bytes,
    }
}
