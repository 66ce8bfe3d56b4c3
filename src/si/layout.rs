//! Where the fields of a struct lie, which the code and a debugger must agree on.

use std::cmp::Reverse;

use super::surface::{Member, Struct};

impl Struct {
    /// Each field with its offset. They go from the largest to the smallest, so none needs padding.
    pub fn offsets(&self) -> impl Iterator<Item = (&Member, u32)> {
        let mut sorted: Vec<_> = self.fields.iter().collect();
        sorted.sort_by_key(|field| Reverse(field.ty.bytes()));
        sorted.into_iter().scan(0, |end, field| {
            *end += field.ty.bytes();
            Some((field, *end - field.ty.bytes()))
        })
    }
}
