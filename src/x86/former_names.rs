//! The names that some methods had in earlier releases, so that stored plugins still compile.

use super::allocation::graph::Vertex;
use super::allocation::{Assignment, Candidates};
use super::{Convention, Function, InstKind, Place, Placer, Reg, Route, Size};

#[doc(hidden)]
impl Candidates {
    pub fn home(&self, assignment: &Assignment, place: Place) -> Place {
        self.location(assignment, place)
    }

    pub fn rehouse(&self, function: &mut Function, assignment: &Assignment) {
        self.rewrite(function, assignment);
    }
}

#[doc(hidden)]
impl Vertex {
    pub fn tidy(&mut self) {
        self.sort_neighbours();
    }
}

#[doc(hidden)]
impl Convention {
    pub fn has_homes(&self) -> bool {
        self.has_shadow_space()
    }
}

#[doc(hidden)]
impl Placer {
    pub fn next_home(&self) -> u32 {
        self.next_argument_offset()
    }
}

#[doc(hidden)]
impl Route {
    pub fn twin(self, from: Size, convention: &Convention) -> Option<(Reg, InstKind)> {
        self.copy_to_integer_register(from, convention)
    }
}
