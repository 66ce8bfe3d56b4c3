//! The [shortcuts](crate::framework::Shortcut) of the front end. They are not passes of a pipeline,
//! and only save time: code that computes with integers alone has nothing for most passes to do.

mod skip_desugaring;
mod skip_layout;

pub use skip_desugaring::SkipDesugaring;
pub use skip_layout::SkipLayout;

const ABSENT: &str = "a shortcut applies only to code that lacks this form";
