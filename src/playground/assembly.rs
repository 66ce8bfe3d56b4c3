//! Assembly that was written by hand, as a language that the explorer can show and step through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::draft::Draft;
use sic_core::framework::view::Record;
use sic_core::framework::{Error, Input, Language, Printer, SourceText, Sources, Target, Verdict};
use sic_tac::runtime::Memory;
use sic_x86::assembly;
use sic_x86::machine::{Program, Rules, record_text};

/// A file that the x86 machine can read.
#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Assembly(SourceText);

impl Assembly {
    /// The draft's program, unless it has a mistake.
    pub fn input(draft: &Draft) -> Result<Input, Error> {
        let mut sources = Sources::default();
        let assembly = Assembly(sources.add(draft.file(), draft.program.as_bytes())?);
        assembly.read(Rules::Processor).map_err(|error| error.within(&sources))?;
        let mut input = Input::new(assembly);
        input.cx.sources = sources;
        Ok(input)
    }

    /// The target whose calling convention it follows.
    pub fn target(&self) -> Target {
        assembly::stated_target(&self.0.text).unwrap_or_default()
    }

    pub fn read(&self, rules: Rules) -> Result<(Program<'_>, Memory), Error> {
        assembly::read(&self.0, None, rules, self.target())
    }
}

impl Language for Assembly {
    const NAME: &'static str = "assembly";
    const ABOUT: &'static str = "X86lite or NASM, whichever the text shows, as `sic sim` reads it.";

    const RECORDER: Option<Record<Self>> = Some(|assembly, host| {
        let (program, memory) = assembly.read(Rules::Processor).expect("`input` has read it");
        host.target = assembly.target();
        record_text(&assembly.0, &program, memory, host)
    });

    fn print(&self, out: &mut Printer) {
        out.source(&self.0);
    }

    fn verify(&self) -> Verdict {
        Ok(())
    }
}
