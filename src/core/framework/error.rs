//! Why a build failed, and whose fault it is.

use std::fmt::Display;

use annotate_snippets::Renderer;

use super::render::render;
use super::{Diagnostic, Sources, Symbol};

/// How many diagnostics one failure shows.
const MOST_SHOWN: usize = 20;

/// Whose fault a failure is. Its value is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The input cannot be read, or the program is wrong.
    Input = 1,
    /// The command line or the pipeline is wrong.
    Usage = 2,
    /// A pass panicked, broke its language's rules or changed what the program does.
    Pass = 3,
    /// An outside tool is missing or failed, or the output cannot be written.
    Tool = 4,
}

/// The pass behind a failure.
#[derive(Clone, Copy, Debug)]
pub struct Culprit {
    /// Its name.
    pub pass: &'static str,
    /// The function that it got wrong, if that is known.
    pub function: Option<Symbol>,
}

/// A failed build. It displays as the user sees it, without colour.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.render(&Renderer::plain()))]
pub struct Error {
    /// Whose fault it is.
    pub blame: Blame,
    /// What went wrong.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether it would strike any program, as a missing tool or a full disk does.
    pub is_about_the_machine: bool,
    /// Set where a pass's output was judged. Otherwise the pass that was running has failed.
    pub culprit: Option<Culprit>,
    sources: Option<Sources>,
    appendices: Vec<Appendix>,
}

/// Plain text below the diagnostics.
#[derive(Clone, Debug)]
struct Appendix {
    text: String,
    /// Whether even the [brief](Error::brief) message needs it.
    tells_the_cause: bool,
}

impl Error {
    /// A failure with any number of causes.
    pub fn new(blame: Blame, diagnostics: Vec<Diagnostic>) -> Error {
        Error {
            blame,
            diagnostics,
            is_about_the_machine: false,
            culprit: None,
            sources: None,
            appendices: Vec::new(),
        }
    }

    /// See [`Blame::Input`].
    pub fn input(diagnostic: Diagnostic) -> Error {
        Error::new(Blame::Input, vec![diagnostic])
    }

    /// See [`Blame::Usage`].
    pub fn usage(diagnostic: Diagnostic) -> Error {
        Error::new(Blame::Usage, vec![diagnostic])
    }

    /// See [`Blame::Pass`].
    pub fn pass(diagnostic: Diagnostic) -> Error {
        Error::new(Blame::Pass, vec![diagnostic])
    }

    /// See [`Blame::Tool`].
    pub fn tool(diagnostic: Diagnostic) -> Error {
        Error::new(Blame::Tool, vec![diagnostic])
    }

    /// A [tool's failure](Blame::Tool) that is [about the machine](Error::is_about_the_machine).
    pub fn machine(diagnostic: Diagnostic) -> Error {
        Error { is_about_the_machine: true, ..Error::tool(diagnostic) }
    }

    /// Names its [culprit](Error::culprit).
    pub fn caused_by(self, pass: &'static str, function: Option<&str>) -> Error {
        Error { culprit: Some(Culprit { pass, function: function.map(Symbol::new) }), ..self }
    }

    /// The message without what [`with_appendix`](Error::with_appendix) added.
    pub fn brief(&self) -> String {
        let mut error = self.clone();
        error.appendices.retain(|appendix| appendix.tells_the_cause);
        error.to_string()
    }

    /// Adds plain text, such as a listing, below the diagnostics and what was added before.
    pub fn with_appendix(mut self, text: String) -> Error {
        self.appendices.push(Appendix { text, tells_the_cause: false });
        self
    }

    /// Adds what an outside program wrote on standard error as it failed.
    pub fn with_standard_error(mut self, text: &str) -> Error {
        let text = format!("Its standard error:\n{text}");
        self.appendices.push(Appendix { text, tells_the_cause: true });
        self
    }

    /// Says which files its spans are in, unless it knows already. A pass need not call this.
    pub fn within(mut self, sources: &Sources) -> Error {
        self.sources.get_or_insert_with(|| sources.clone());
        self
    }

    /// The files that its spans are in, if it knows them.
    pub fn sources(&self) -> Option<&Sources> {
        self.sources.as_ref()
    }

    /// The message with the colour codes of a terminal.
    pub fn coloured(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let sources = self.sources.clone().unwrap_or_default();
        let shown = self.diagnostics.iter().take(MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|each| render(each, &sources, renderer)).collect();
        if self.diagnostics.len() > MOST_SHOWN {
            parts.push(format!("Only the first {MOST_SHOWN} errors are shown."));
        }
        parts.extend(self.appendices.iter().map(|appendix| appendix.text.clone()));
        parts.join("\n\n")
    }
}

/// Makes the error for a failure [of this machine](Error::machine) out of its cause, as in
/// `.map_err(cannot("read standard input"))`.
pub fn cannot<E: Display>(action: impl Display) -> impl FnOnce(E) -> Error {
    move |cause| Error::machine(Diagnostic::error(format!("cannot {action}: {cause}")))
}
