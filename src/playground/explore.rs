//! Keeps every stage of a build for the explorer's page.

use serde::Serialize;

use crate::REGISTRY;
use crate::draft::{Draft, optional_passes};
use crate::messages::Messages;
use sic_core::framework::{Blame, Build, Error};
use sic_tools::explore::{Excerpt, Exploration, Explorer};

/// The steps that are recorded for the stepper.
const STEPS: u64 = 5_000;

#[derive(Default, Serialize)]
pub struct Explored {
    /// There is none if the build could not start.
    pub exploration: Option<Exploration>,
    /// Whether the program or the pipeline has a mistake.
    is_refused: bool,
    pub messages: Messages,
    /// The passes that can be switched off.
    optional: Vec<&'static str>,
}

pub fn explore(draft: &Draft) -> Explored {
    explore_with(draft, |build, explorer| build.run(&mut [explorer]).map(drop))
}

/// Explores the draft's build, which `drive` runs.
pub fn explore_with(
    draft: &Draft,
    drive: impl FnOnce(Build, &mut Explorer) -> Result<(), Error>,
) -> Explored {
    let optional = draft.written_pipeline().map(|it| optional_passes(&it)).unwrap_or_default();
    let mut explored = Explored { optional, ..Explored::default() };
    let exploration = draft.build().and_then(|mut build| {
        let mut explorer = Explorer::new(&REGISTRY, &mut build)?;
        let (warnings, sources) = (build.cx.warnings.clone(), build.cx.sources.clone());
        let error = drive(build, &mut explorer).err();
        error.iter().for_each(|error| explored.report(error));
        if let warnings @ [_, ..] = &warnings.take()[..] {
            explored.messages.add(&Error::new(Blame::Input, warnings.to_vec()).within(&sources));
        }
        let from = draft.from.as_ref().and_then(|from| from.parse().ok());
        // A recording can take longer than the build. One step is enough for the page to offer it.
        let steps = if draft.records { STEPS } else { 1 };
        explorer.finish(error.as_ref(), Excerpt { steps, from }, &mut draft.standard_input())
    });
    match exploration {
        Ok(mut exploration) => {
            exploration.title = draft.file().to_owned();
            explored.exploration = Some(exploration);
        }
        Err(error) => explored.report(&error),
    }
    explored
}

impl Explored {
    fn report(&mut self, error: &Error) {
        self.is_refused |= error.blame != Blame::Pass;
        self.messages.add(error);
    }
}
