//! Assigns a convention's registers and stack offsets to the arguments of a call, in order.

use std::ops::Range;

use super::Convention;
use crate::{
    Area, Arg, Class, InstKind, Invocation, Place, Reg, RegSet, STACK_ALIGNMENT, Shape, Size, Slot,
};

/// Where one argument or result is passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// In registers. A value that is not an aggregate is one piece.
    Registers([Option<Piece>; 2]),
    /// On the stack, this many bytes into the area for arguments.
    Stack(u32),
}

/// The part of a value that one register carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub reg: Reg,
    pub offset: u32,
    /// From 1 to 8.
    pub bytes: u32,
}

impl Piece {
    /// The smallest size that a register has for it.
    pub fn size(self) -> Size {
        match (self.reg.class(), self.bytes) {
            (Class::General, ..=4) => Size::Dword,
            (Class::General, _) => Size::Qword,
            (Class::Vector, ..8) => Size::Single,
            (Class::Vector, _) => Size::Double,
        }
    }
}

impl Route {
    /// The place of a value that is not an aggregate. `area` is `Outgoing` for the caller, and
    /// `Incoming` for the callee.
    pub fn place(self, area: Area) -> Place {
        match self {
            Route::Registers([first, _]) => first.expect("a plain value is one piece").reg.into(),
            Route::Stack(offset) => Place::Slot(Slot { area, offset, var: None }),
        }
    }

    /// If a variadic call must pass this float in [an integer
    /// register](Convention::integer_register_for) too, returns that register and the instruction
    /// that copies the float there.
    pub fn copy_to_integer_register(
        self,
        from: Size,
        convention: &Convention,
    ) -> Option<(Reg, InstKind)> {
        let float = self.pieces().next()?.reg;
        let integer = convention.integer_register_for(float)?;
        let (dest, src) = (integer.into(), float.into());
        Some((integer, InstKind::Bitcast { from, size: from.integer(), dest, src }))
    }

    /// Its pieces. On the stack there are none.
    pub fn pieces(self) -> impl Iterator<Item = Piece> + Clone {
        let pieces = match self {
            Route::Registers(pieces) => pieces,
            Route::Stack(_) => [None; 2],
        };
        pieces.into_iter().flatten()
    }
}

/// The registers and stack that the arguments so far have been assigned.
#[derive(Clone, Copy, Debug)]
pub struct Placer {
    /// The registers that hold arguments.
    pub registers: RegSet,
    /// The bytes of stack that they need.
    pub stack_bytes: u32,
    /// The register of the hidden argument that points at the result, if the result is returned in
    /// memory.
    pub result_address: Option<Reg>,
    convention: &'static Convention,
    /// The argument registers of each class that are still free.
    free: [&'static [Reg]; 2],
}

impl Convention {
    /// Starts on the arguments of a call whose result has this shape.
    pub fn placer(&'static self, result: Option<&Shape>) -> Placer {
        let mut placer = self.with_registers([self.arguments, self.float_arguments]);
        if result.is_some_and(|shape| self.returns_in_memory(shape)) {
            placer.result_address = placer.take(Class::General);
        }
        placer
    }

    /// Places all these arguments.
    pub fn place_all<'a>(
        &'static self,
        result: Option<&Shape>,
        args: impl IntoIterator<Item = (Size, Option<&'a Shape>)>,
    ) -> Placer {
        let mut placer = self.placer(result);
        for (size, shape) in args {
            placer.place(size, shape);
        }
        placer
    }

    /// Where a result is returned. If that is `Stack`, it goes to the address that the caller
    /// passes, and that address is returned. One that is [returned in
    /// `st0`](Convention::returns_in_x87) has no pieces.
    pub fn result_route(&'static self, size: Size, shape: Option<&Shape>) -> Route {
        match shape {
            Some(shape) if self.returns_in_memory(shape) => Route::Stack(0),
            Some(shape) if self.returns_in_x87(shape) => Route::Registers([None; 2]),
            _ => self.with_registers([self.results, self.float_results]).place(size, shape),
        }
    }

    /// The registers that hold a result.
    pub fn returned_in(&'static self, size: Option<Size>, shape: Option<&Shape>) -> RegSet {
        match size.map(|size| self.result_route(size, shape)) {
            None => RegSet::EMPTY,
            Some(Route::Stack(_)) => self.result(Class::General).into(),
            Some(route) => route.pieces().map(|piece| piece.reg).collect(),
        }
    }

    fn returns_in_memory(&self, shape: &Shape) -> bool {
        (self.classify)(shape).is_none() && !self.returns_in_x87(shape)
    }

    fn with_registers(&'static self, free: [&'static [Reg]; 2]) -> Placer {
        let (registers, stack_bytes) = (RegSet::EMPTY, self.shadow_space);
        Placer { registers, stack_bytes, result_address: None, convention: self, free }
    }
}

impl Invocation {
    /// The shape of its result.
    pub fn result_shape(&self) -> Option<&Shape> {
        self.result.as_ref()?.shape.as_ref()
    }

    /// The registers and stack that its arguments need.
    pub fn placed(&self, convention: &'static Convention) -> Placer {
        let args = self.args.iter().map(|Arg { size, shape, .. }| (*size, shape.as_ref()));
        convention.place_all(self.result_shape(), args)
    }

    /// The bytes of the `Outgoing` area for each argument that the convention
    /// [passes a copy](Convention::passes_copy) of. They lie above the arguments, and are aligned.
    pub fn copies(&self, convention: &'static Convention) -> Vec<Range<u32>> {
        let shapes = self.args.iter().filter_map(|arg| arg.shape.as_ref());
        let mut end = None;
        let place = |shape: &Shape| {
            let free = end.unwrap_or_else(|| self.placed(convention).stack_bytes);
            let start = free.next_multiple_of(STACK_ALIGNMENT);
            start..*end.insert(start + shape.bytes)
        };
        shapes.filter(|shape| convention.passes_copy(shape)).map(place).collect()
    }
}

impl Placer {
    /// Places the next argument. An aggregate goes wholly in registers, or wholly on the stack.
    /// If the convention [passes a copy](Convention::passes_copy) of it, this is its address's route.
    pub fn place(&mut self, size: Size, shape: Option<&Shape>) -> Route {
        let (classes, bytes, align) = match shape {
            Some(shape) if self.convention.passes_copy(shape) => {
                return self.place(Size::Qword, None);
            }
            Some(shape) => ((self.convention.classify)(shape), shape.bytes, shape.align),
            None => (Some([Some(size.class()), None]), size.bytes(), 8),
        };
        let has_room = |classes: &[Option<Class>; 2]| {
            let needed = |class| classes.iter().filter(|&&it| it == Some(class)).count();
            Class::ALL.into_iter().all(|class| needed(class) <= self.free[class as usize].len())
        };
        let Some(classes) = classes.filter(has_room) else {
            let offset = self.stack_bytes.next_multiple_of(align);
            self.stack_bytes = offset + bytes.next_multiple_of(8);
            return Route::Stack(offset);
        };
        Route::Registers([0, 8].map(|offset: u32| {
            let reg = self.take(classes[offset as usize / 8]?)?;
            Some(Piece { reg, offset, bytes: (bytes - offset).min(8) })
        }))
    }

    /// Places an 80-bit float, and gives its offset on the stack, unless it is passed by reference.
    pub fn place_extended(&mut self) -> Option<u32> {
        let shape = Shape { bytes: 16, align: 16, cells: Vec::new(), extended: true };
        match self.place(Size::Qword, Some(&shape)) {
            Route::Stack(offset) if !self.convention.passes_copy(&shape) => Some(offset),
            _ => None,
        }
    }

    /// How many registers of a class are taken.
    pub fn taken(&self, class: Class) -> u32 {
        (self.registers & class.registers()).len() as u32
    }

    /// The argument registers of a class that are left.
    pub fn free(&self, class: Class) -> &'static [Reg] {
        self.free[class as usize]
    }

    /// The offset of the next argument in the `Incoming` area, once the register arguments have
    /// been stored in the [shadow space](Convention::has_shadow_space).
    pub fn next_argument_offset(&self) -> u32 {
        self.stack_bytes - 8 * self.free(Class::General).len() as u32
    }

    fn take(&mut self, class: Class) -> Option<Reg> {
        let (&reg, rest) = self.free(class).split_first()?;
        if self.convention.is_positional {
            self.free = self.free.map(|free| &free[1..]);
        } else {
            self.free[class as usize] = rest;
        }
        self.registers |= reg;
        Some(reg)
    }
}
