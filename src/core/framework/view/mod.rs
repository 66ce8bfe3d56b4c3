//! What a language can show of a program beyond its text: where each line comes from, pictures of
//! its functions, and a run step by step. All of it is optional, and none is made unless asked for.

mod dot;
mod listing;
mod notes;
mod picture;
mod recording;

pub use dot::{Graph, dot};
pub use listing::{Chunk, Line, Listing};
pub use notes::Notes;
pub use picture::{Edge, FlowBlock, FrameRegion, Picture, Purpose, Storage, Variable};
pub use recording::{Cue, Record, Recording, Snapshot, StackRow, Window};
