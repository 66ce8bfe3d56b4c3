//! Si as text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use sic_core::framework::{Language, Printer, SourceText, Verdict};

sic_core::source_language! {
    /// The text of a Si file.
    pub struct Source;
    name: "si-source", extension: "si",
}

/// The texts of all the files of a program.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Files {
    pub files: Vec<SourceText>,
}

impl Language for Files {
    const NAME: &'static str = "si-files";
    const ABOUT: &'static str = "The text of a Si file, and of every file that it imports.";

    fn print(&self, out: &mut Printer) {
        for file in &self.files {
            out.gap();
            out.source(file);
        }
    }

    fn verify(&self) -> Verdict {
        Ok(())
    }
}
