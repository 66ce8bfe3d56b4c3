//! Assignments: handing them out, and marking what comes back. Nothing here names a pass.
//!
//! An [`Assignment`] is a folder of data. An [`Exam`] is one whose cases have been compiled up to
//! each pass and put in groups, once for the whole class. To mark a submission, each of its passes
//! runs on each case under a [warden], and what it writes is put on [trial] in a second process,
//! under a warden too. Only the first process, which runs no student's code or output, knows what
//! a case should do.

mod assignment;
mod cargo;
mod embedded;
mod exam;
mod files;
pub mod gradescope;
mod groups;
mod mark;
pub mod report;
mod spec;
pub mod starter;
mod submission;
pub mod trial;
mod verdict;
pub mod warden;
mod workplace;

pub use assignment::Assignment;
pub use embedded::{Sources, embed};
pub use exam::{Exam, Scope};
pub use mark::{Marks, Sheet};
pub use submission::assignment_of;
pub use workplace::{Site, User};

use sic_core::framework::{Diagnostic, Error};

/// Makes the error for a failure of this machine, which no student answers for.
fn cannot<E: std::fmt::Display>(action: impl std::fmt::Display) -> impl FnOnce(E) -> Error {
    move |error| Error::machine(Diagnostic::error(format!("cannot {action}: {error}")))
}

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();
