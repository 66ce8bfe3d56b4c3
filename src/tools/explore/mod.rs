//! The whole of a compilation as one web page.
//!
//! An [`Explorer`] watches a build, and keeps the listing of every stage. [`page`] puts those, as
//! JSON, beside the HTML, CSS and scripts in the folder `page`, which do all the layout. Nothing here
//! names a language: the page shows whatever each [offers](sic_core::framework::view).

mod excerpt;
mod explorer;
mod html;
mod run;
mod store;

pub use excerpt::{Excerpt, Start};
pub use explorer::{Exploration, Explorer};
pub use html::{empty_page, page};
