//! `-M` and its kin, which write a rule for make that lists the headers of a source file:
//!
//! ```text
//! main.o: main.c list.h
//! ```
//!
//! The preprocessor writes the rule. It does not know the output of the build, so it is told what
//! follows from that: the rule's target, and the file that the rule goes in.

use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "make")]
pub struct Args {
    /// The words of those options, as gcc spells them.
    #[arg(long = "dependencies", hide = true)]
    words: Vec<String>,
    /// The file that `-o` names.
    #[arg(skip)]
    pub output: Option<PathBuf>,
}

impl Args {
    /// Whether the rule is all that is wanted, and nothing is to be compiled.
    pub fn are_the_output(&self) -> bool {
        self.words.iter().any(|word| word == "-M" || word == "-MM")
    }

    /// The options for the preprocessor.
    pub(super) fn options(&self) -> Vec<String> {
        let mut options = self.words.clone();
        let has = |starts: [&str; 2]| {
            self.words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
        };
        if let Some(output) = self.output.as_ref().filter(|_| has(["-MD", "-MMD"])) {
            // The last `-MF` counts, so one that is given overrides this.
            let usual = output.with_extension("d").display().to_string();
            options.splice(..0, ["-MF".to_owned(), usual]);
            if !has(["-MT", "-MQ"]) {
                options.extend(["-MQ".to_owned(), output.display().to_string()]);
            }
        }
        options
    }
}
