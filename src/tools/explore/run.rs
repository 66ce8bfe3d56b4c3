//! Records a run of the program for the page's stepper.

use serde::Serialize;

use super::store::{Pool, Runs, Store};
use sic_core::framework::view::{Recording, Snapshot, StackRow};
use sic_core::framework::{Ending, Host, Limits, Program, Replay, Resource, Sources, catch_panic};

/// The most that a recorded program may print.
const MOST_OUTPUT: usize = 1 << 20;

/// A [`Recording`], with what its steps have in common kept once.
#[derive(Serialize)]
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
    /// How the run ended, to follow "The program".
    ending: String,
}

/// Where it is, its changes, its stack, its remark and what it printed. It serialises as a list.
#[derive(Serialize)]
struct Step(Option<(usize, usize)>, usize, usize, String, String);

impl Run {
    /// Records up to `steps` steps of a program, unless it breaks the rules of its language.
    pub fn of(
        (stage, program): (usize, &dyn Program),
        steps: u64,
        input: &mut Replay,
        sources: &Sources,
        store: &mut Store,
    ) -> Option<Run> {
        catch_panic(|| program.check_rules()).ok()?.ok()?;
        let mut output = Vec::new();
        let limits = Limits { steps, output: MOST_OUTPUT, ..Limits::default() };
        let Recording { listing, snapshots, ending } =
            program.record(&mut Host::new(limits, sources, input, &mut output))?;
        let mut run = Run {
            stage,
            chunks: store.add(listing.chunks, sources),
            changes: Pool::default(),
            rows: Pool::default(),
            stacks: Pool::default(),
            steps: Vec::new(),
            ending: match ending {
                Ending::Exhausted(Resource::Steps) => {
                    "goes on, but the recording ends here: `--steps` sets its length".to_owned()
                }
                ending => ending.to_string(),
            },
        };
        let mut shown = 0;
        for Snapshot { at, remark, registers, stack, printed } in snapshots {
            let text = whole_characters(output.get(shown..printed).unwrap_or_default());
            shown += text.len();
            let stack = stack.into_iter().map(|row| run.rows.add(row)).collect();
            let (changes, stack) = (run.changes.add(registers), run.stacks.add(stack));
            run.steps.push(Step(at, changes, stack, remark, String::from_utf8_lossy(text).into()));
        }
        Some(run)
    }
}

/// A program may print a character byte by byte. It shows once it is complete.
fn whole_characters(bytes: &[u8]) -> &[u8] {
    match std::str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => &bytes[..error.valid_up_to()],
        _ => bytes,
    }
}
