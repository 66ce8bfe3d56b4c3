//! gcc lets a static variable give values to its flexible array member, and makes it that much longer.

use super::drafts::Draft;
use super::initialisers::Path;
use super::{Checked, Checker};
use crate::framework::Span;
use crate::lang::c::{Kind, Type};

/// The most bytes that the member may be given.
const MOST_BYTES: u64 = 1 << 26;

impl Checker<'_> {
    /// Checks a `part` that is for the end of `path`, and says whether it takes any room there.
    /// Only an object that `may_grow` has room in a flexible array, and only in its own.
    pub(super) fn has_room(
        &mut self,
        path: &Path,
        part: &Draft,
        may_grow: bool,
        span: Span,
    ) -> Checked<bool> {
        let found = path
            .iter()
            .enumerate()
            .find_map(|(depth, &step)| Some((depth, self.flexible_member(step)?)));
        let Some((depth, array)) = found else { return Ok(true) };
        self.warner.extension(span, "in ISO C a flexible array member cannot be initialised");
        let Some(last) = path.get(depth + 1).map(|step| step.1).or(part.last_index()) else {
            return Ok(false);
        };
        let message =
            "a flexible array can be initialised only as the last member of a static variable";
        self.require(may_grow && depth == 0, span, message)?;
        let fits = self.layouts.part(array, last).is_some_and(|(_, it)| it.offset < MOST_BYTES);
        self.require(fits, span, "a flexible array member may be given at most 64 MiB")
            .map(|()| true)
    }

    fn flexible_member(&self, (record, index): (Type, u64)) -> Option<Type> {
        let field = self.layouts.get(record)?.fields.get(index as usize)?;
        matches!(field.ty.kind(), Kind::Array(_, None)).then_some(field.ty)
    }
}
