//! Connects an x86 function to the framework, which can then print it, load it and run it.
//!
//! This is the only file outside `machine` and `assembly` that names the simulator. Without the
//! feature `simulator` the x86 languages have no interpreter, and everything else works as before.

#[cfg(feature = "simulator")]
use super::machine;
use super::{Function, pictures};
use sic_core::framework::view::Notes;
#[cfg(feature = "simulator")]
use sic_core::framework::{ModuleInterpreter, view::Recording};
use sic_core::framework::{Printer, Routine, Symbol};
use sic_tac::{self as tac, Globals};

impl Routine for Function {
    type Globals = Globals;

    #[cfg(feature = "simulator")]
    const INTERPRETER: Option<ModuleInterpreter<Self>> = Some(machine::interpret);
    #[cfg(feature = "simulator")]
    const RECORDER: Option<ModuleInterpreter<Self, Recording>> = Some(machine::record_run);

    fn source_name(&self) -> Symbol {
        self.name
    }

    fn after_loading(&mut self) {
        self.adopt_names();
    }

    fn print(&self, out: &mut Printer) {
        let labels = self.list(out);
        pictures::draw(self, &labels, out);
    }

    fn print_globals(globals: &Globals, out: &mut Printer) {
        tac::Function::print_globals(globals, out);
    }

    fn sketch_change(&self, before: &Function, notes: &Notes) {
        pictures::sketch_allocation(before, self, notes);
    }
}
