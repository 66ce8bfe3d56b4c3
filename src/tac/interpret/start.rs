//! The calls that the C library makes of a program: its constructors, its entry, its destructors.

use super::{FunctionId, Machine, Outcome};
use crate::{CONSTRUCTORS, DESTRUCTORS, Effect, runtime};
use sic_core::framework::Ending;

impl Machine<'_, '_> {
    /// Runs the whole program, which starts at the function `entry`.
    pub(super) fn run_program(&mut self, entry: FunctionId) -> Ending {
        let [constructors, destructors] = [CONSTRUCTORS, DESTRUCTORS].map(|list| self.listed(list));
        let (constructors, destructors) = match (constructors, destructors) {
            (Ok(constructors), Ok(destructors)) => (constructors, destructors),
            (Err(ending), _) | (_, Err(ending)) => return ending,
        };
        let ending = self.run_each(constructors).err().unwrap_or_else(|| self.run_entry(entry));
        match ending {
            Ending::Exit(_) => self.run_each(destructors.into_iter().rev()).err().unwrap_or(ending),
            _ => ending,
        }
    }

    fn listed(&self, list: &str) -> Outcome<Vec<FunctionId>> {
        let own = |symbol| {
            let id = self.ids.get(&symbol).copied().filter(|&id| id < self.functions.len());
            id.ok_or_else(|| runtime::foreign(symbol))
        };
        self.globals.listed_in(list).into_iter().map(own).collect()
    }

    fn run_entry(&mut self, entry: FunctionId) -> Ending {
        let status = self.run_outermost(entry).and_then(|result| self.exit_status(result));
        status.map_or_else(|ending| ending, Ending::Exit)
    }

    fn run_each(&mut self, functions: impl IntoIterator<Item = FunctionId>) -> Outcome {
        for id in functions {
            // If `exit` has been called, the calls that were under way never go on.
            self.callers.clear();
            self.frame.allowed = Effect::Any;
            self.run_outermost(id)?;
        }
        Ok(())
    }
}
