//! Finds the outside pass behind a build that failed further on.
//!
//! No verifier knows all that later passes and tools will refuse, such as a name that is not
//! defined or a misspelt mnemonic. Their errors would blame the user's program.

use sic_core::framework::{
    Blame, Context, Diagnostic, Error, Event, Flow, Plan, Program, Registry, Watcher,
};

/// Keeps what each outside pass was given and what it made.
pub struct Suspects {
    names: Vec<&'static str>,
    goal: &'static str,
    runs: Vec<Run>,
}

struct Run {
    pass: &'static str,
    before: Box<dyn Program>,
    after: Box<dyn Program>,
    cx: Context,
}

impl Suspects {
    pub fn of(plan: &Plan) -> Suspects {
        let outside = plan.steps().into_iter().filter(|step| step.command.is_some());
        let names = outside.map(|step| step.name).collect();
        Suspects { names, goal: plan.output(), runs: Vec::new() }
    }

    /// The build's error, blamed on the pass whose input the reference passes can compile and whose
    /// output they cannot, if there is one.
    pub fn blame(&self, registry: &Registry, error: Error) -> Error {
        if error.blame == Blame::Pass || error.is_about_the_machine {
            return error;
        }
        let compiles = |program: &dyn Program, cx: &Context| {
            let plan = registry.reference_plan_for(program, self.goal)?;
            Some(plan.run(program.copy(), &mut cx.fork(), &mut []).is_ok())
        };
        let is_guilty = |Run { before, after, cx, .. }: &&Run| {
            compiles(&**after, cx) == Some(false) && compiles(&**before, cx) == Some(true)
        };
        match self.runs.iter().find(is_guilty) {
            Some(Run { pass, cx, .. }) => {
                let headline = Diagnostic::error(refusal(pass))
                    .help(format!("`--dump-after {pass}` shows the program"));
                let diagnostics = std::iter::once(headline).chain(error.diagnostics).collect();
                Error::new(Blame::Pass, diagnostics).caused_by(pass, None).within(&cx.sources)
            }
            None => error,
        }
    }
}

/// What is said of a pass whose output the reference passes refuse.
pub(super) fn refusal(pass: &str) -> String {
    format!("the pass `{pass}` makes a program that cannot be compiled")
}

impl Watcher for Suspects {
    fn watches(&self, name: &str) -> bool {
        self.names.contains(&name)
    }

    fn wants_input(&self) -> bool {
        true
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        if let (Some(before), Some(_)) = (event.before, &event.step.command) {
            let (before, after, cx) = (before.copy(), event.after.copy(), event.cx.fork());
            self.runs.push(Run { pass: event.step.name, before, after, cx });
        }
        Ok(Flow::Continue)
    }
}
