//! Keeps a pass's panic from ending the process.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Diagnostic;

/// A panic that was caught.
#[derive(Debug, Default)]
pub struct Panic {
    message: String,
    location: Option<String>,
    backtrace: Option<String>,
}

impl Panic {
    /// The message for the user. `culprit` starts it: "the pass `parse`".
    pub fn diagnostic(self, culprit: impl std::fmt::Display) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(format!("{culprit} panicked: {}", self.message));
        for note in self
            .location
            .map(|place| format!("the panic is at {place}"))
            .into_iter()
            .chain(self.backtrace)
        {
            diagnostic = diagnostic.note(note);
        }
        diagnostic
    }
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Panic> = RefCell::default();
}

/// Runs `work`, and returns its panic instead of printing it.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let was_guarded = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(was_guarded);
    result.map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Panic { message: message.to_owned(), ..CAUGHT.take() }
    })
}

/// Only a hook learns where a panic happened.
fn install_hook() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !GUARDED.get() {
            return usual_hook(info);
        }
        let backtrace = std::backtrace::Backtrace::capture();
        let was_asked_for = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
        CAUGHT.set(Panic {
            message: String::new(),
            location: info.location().map(ToString::to_string),
            backtrace: was_asked_for.then(|| format!("backtrace:\n{backtrace}")),
        });
    }));
}
