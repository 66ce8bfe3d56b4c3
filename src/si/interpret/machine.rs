//! Runs translated code. Translation has checked that every operation finds its operands.

use std::convert::Infallible;

use super::code::{Check, Code, Format, Lvalue, Op, Routine};
use super::objects::{Objects, word};
use super::reserved::Reserved;
use super::{Value, arithmetic};
use crate::Type;
use crate::print::excerpt;
use sic_core::framework::{Ending, Host, Resource, Violation};
use sic_tac::runtime::{HEADER_BYTES, foreign};

pub(super) fn run(code: &Code, host: &mut Host) -> Ending {
    let mut machine = match Machine::new(code, host) {
        Ok(machine) => machine,
        Err(ending) => return ending,
    };
    let Err(ending) = machine.execute();
    let started = code.origins.partition_point(|&(start, ..)| start < machine.frame.next);
    match (ending, code.origins[..started].last()) {
        (Ending::Fault(fault), Some(&(_, stmt, function))) => {
            fault.at(excerpt(stmt), stmt.span).in_function(function).into()
        }
        (ending, _) => ending,
    }
}

/// One call that is under way.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The position of its next operation.
    next: usize,
    /// Where its slots start on the stack.
    base: usize,
}

#[derive(Clone, Copy)]
enum Constant {
    Untouched,
    /// Its operations are running, and then this one is next.
    Wanted(usize),
    Known(Value),
}

struct Machine<'a, 'h> {
    code: &'a Code<'a>,
    host: &'a mut Host<'h>,
    stack: Vec<Value>,
    frame: Frame,
    callers: Vec<Frame>,
    globals: Vec<Value>,
    constants: Vec<Constant>,
    statics: Vec<Value>,
    objects: Objects,
    reserved: Reserved,
}

const TRANSLATED: &str = "an operation comes after its operands";

impl<'a, 'h> Machine<'a, 'h> {
    fn new(code: &'a Code, host: &'a mut Host<'h>) -> Result<Self, Ending> {
        let mut objects = Objects::new(host.limits.memory)?;
        let statics = code.statics.iter().map(|&object| objects.new_static(object));
        Ok(Machine {
            stack: Vec::new(),
            frame: Frame::default(),
            callers: Vec::new(),
            globals: vec![0; code.globals],
            constants: vec![Constant::Untouched; code.constants.len()],
            statics: statics.collect::<Result<_, _>>()?,
            reserved: Reserved::new(host.limits.memory),
            objects,
            code,
            host,
        })
    }

    fn execute(&mut self) -> Result<Infallible, Ending> {
        loop {
            self.host.step()?;
            let op = &self.code.ops[self.frame.next];
            self.frame.next += 1;
            if let Some(result) = self.perform(op)? {
                self.stack.push(result);
            }
        }
    }

    /// Does one operation, and returns the value that it pushes.
    #[inline(always)]
    fn perform(&mut self, op: &Op) -> Result<Option<Value>, Ending> {
        match *op {
            Op::Push(value) => return Ok(Some(value)),
            Op::Static(position) => return Ok(Some(self.statics[position])),
            Op::Constant(position) => return self.constant(position),
            Op::Define(position) => {
                if let Constant::Wanted(next) = self.constants[position] {
                    self.frame.next = next;
                }
                self.constants[position] = Constant::Known(*self.top());
            }
            Op::Copy(count) => self.stack.extend_from_within(self.stack.len() - count..),
            Op::Drop(count) => self.stack.truncate(self.stack.len() - count),
            Op::Load(lvalue) => return self.load(lvalue).map(Some),
            Op::Store(lvalue) => self.store(lvalue)?,

            Op::Unary(op, range) => *self.top() = arithmetic::unary(op, range, *self.top()),
            Op::Binary(op, range, pos) => {
                let [left, right] = self.pop_two();
                let result = arithmetic::binary(op, range, left, right);
                return result.map(Some).map_err(|error| self.host.runtime_error(error, pos));
            }
            Op::Cast(range) => *self.top() = range.wrap(*self.top()),

            Op::Jump(target) => self.frame.next = target,
            Op::JumpUnless(target) => {
                if self.pop() == 0 {
                    self.frame.next = target;
                }
            }
            Op::Count(target) => {
                let [counter, bound] = self.stack.last_chunk_mut().expect(TRANSLATED);
                if counter < bound {
                    return Ok(Some(std::mem::replace(counter, *counter + 1)));
                }
                self.frame.next = target;
            }
            Op::Call(routine) => self.enter(&self.code.routines[routine])?,
            Op::Apply(ty, check) => self.apply(ty, check)?,
            Op::CallAddress(ty) => {
                let address = self.take_callee(ty);
                self.enter(self.routine_at(address, ty)?)?;
            }
            Op::Runtime(service) => {
                let first = self.stack.len() - service.params.len();
                let value =
                    (service.run)(&self.stack[first..], &mut self.objects.memory, self.host)?;
                self.stack.truncate(first);
                return Ok(service.result.map(|_| value));
            }
            Op::Adopt(element) => {
                let array = self.pop();
                if array != 0 {
                    let bytes = self.objects.length(array as u64)? * Value::from(element.bytes());
                    let size = HEADER_BYTES as usize + bytes as usize;
                    self.reserved.adopt(array, size, !element.is_scalar())?;
                }
                return Ok(Some(array));
            }
            Op::PrintBool(end) => {
                let text = format!("{}{end}", self.pop() != 0);
                self.host.write(text.as_bytes())?;
            }
            Op::Foreign(symbol) => return Err(foreign(symbol)),
            Op::Return(ty) => return Ok(self.leave(ty)),
            Op::FallOff(function, brace) => {
                let violation = Violation::new("the function ends without its result");
                return Err(violation.at("}", brace).in_function(function).into());
            }
            Op::Exit => return Err(Ending::Exit(self.pop() as u8)),

            Op::Allocate(words) => return self.objects.allocate(words).map(Some),
            Op::Enclose => {
                let value = self.pop();
                return self.objects.enclose(value).map(Some);
            }
            Op::AllocateArray(element, check) => {
                let length = check.length(self.pop(), self.host)?;
                return self.objects.allocate_array(element, length).map(Some);
            }
            Op::Fill => {
                let [array, reference] = self.pop_two();
                // A later stage does this in a loop, and gets steps in proportion to ours.
                self.host.steps += self.objects.fill(array as u64, reference)?;
                return Ok(Some(array));
            }
            Op::Reserve { scanned } => {
                let bytes = self.pop();
                return self.reserved.reserve(bytes, scanned, &mut self.objects).map(Some);
            }
            Op::Length(check) => {
                let array = check.reference(self.pop(), self.host)?;
                return Ok(Some(self.objects.length(array)?));
            }
            Op::CheckNull(check) => _ = check.reference(*self.top(), self.host)?,
            Op::CheckIndex(pos) => {
                let [index, length] = self.pop_two();
                Check::At(pos).index(index, length, self.host)?;
            }
            Op::CheckLength(pos) => _ = Check::At(pos).length(self.pop(), self.host)?,
            Op::TraceStatement(_) | Op::TraceValue(..) => self.trace(op),
        }
        Ok(None)
    }

    #[cold]
    fn trace(&mut self, op: &Op) {
        // It is no part of the program, and must not use up the program's steps.
        self.host.steps -= 1;
        let Some(trace) = &mut self.host.trace else { return };
        if let Op::TraceStatement(position) = *op {
            let (_, stmt, _) = self.code.origins[position];
            trace.step(position, || (excerpt(stmt), stmt.span.start));
        } else if let Op::TraceValue(name, ty, slot) = *op {
            let position = slot.map_or(self.stack.len() - 1, |it| self.frame.base + it as usize);
            trace.assign(name, traced(ty, self.stack[position]));
        }
    }

    fn constant(&mut self, position: usize) -> Result<Option<Value>, Ending> {
        match self.constants[position] {
            Constant::Known(value) => Ok(Some(value)),
            Constant::Wanted(_) => Err(Violation::new("a constant depends on itself").into()),
            Constant::Untouched => {
                self.constants[position] = Constant::Wanted(self.frame.next);
                self.frame.next = self.code.constants[position];
                Ok(None)
            }
        }
    }

    #[inline(always)]
    fn load(&mut self, lvalue: Lvalue) -> Result<Value, Ending> {
        Ok(match lvalue {
            Lvalue::Slot(slot) => self.stack[self.frame.base + slot],
            Lvalue::Global(position) => self.globals[position],
            Lvalue::Word(position, format, check) => {
                let object = check.reference(self.pop(), self.host)?;
                self.objects.load(word(object, position), format)?
            }
            Lvalue::Element(format, check) => {
                let operands = self.pop_two();
                let address = self.objects.element(operands, format, check, self.host)?;
                self.objects.load(address, format)?
            }
            Lvalue::Bytes(access) => {
                let operands = self.pop_two();
                self.reserved.load(operands, access, &self.objects)?
            }
        })
    }

    #[inline(always)]
    fn store(&mut self, lvalue: Lvalue) -> Result<(), Ending> {
        let value = self.pop();
        match lvalue {
            Lvalue::Slot(slot) => self.stack[self.frame.base + slot] = value,
            Lvalue::Global(position) => self.globals[position] = value,
            Lvalue::Word(position, format, check) => {
                let object = check.reference(self.pop(), self.host)?;
                self.objects.store(word(object, position), format, value)?;
            }
            Lvalue::Element(format, check) => {
                let operands = self.pop_two();
                let address = self.objects.element(operands, format, check, self.host)?;
                self.objects.store(address, format, value)?;
            }
            Lvalue::Bytes(access) => {
                let operands = self.pop_two();
                self.reserved.store(operands, access, value, &mut self.objects)?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, ty: Type, check: Check) -> Result<(), Ending> {
        let closure = check.reference(self.take_callee(ty), self.host)?;
        let routine = self.routine_at(self.objects.load(closure, Format::of(Type::Long))?, ty)?;
        self.enter(routine)?;
        for position in 1..=routine.captures {
            self.host.step()?;
            self.stack.push(self.objects.load(word(closure, position), Format::of(Type::Long))?);
        }
        Ok(())
    }

    /// Removes what lies under the arguments of a function of type `ty`.
    fn take_callee(&mut self, ty: Type) -> Value {
        let arguments = ty.parts().count() - 1;
        self.stack.remove(self.stack.len() - arguments - 1)
    }

    fn routine_at(&self, address: Value, ty: Type) -> Result<&'a Routine, Violation> {
        let routine = self.code.routine_at(address);
        let routine = routine.ok_or_else(|| Violation::new("it calls what is no function"))?;
        let has_the_type = ty.parts().eq(routine.params.iter().copied().chain([routine.result]));
        sic_core::require!(has_the_type, "it calls `{}` as if that were a {ty}", routine.name);
        Ok(routine)
    }

    /// Starts a call, whose arguments are on top of the stack.
    #[inline]
    fn enter(&mut self, routine: &Routine) -> Result<(), Ending> {
        let base = self.stack.len() - routine.params.len();
        let args = routine.params.iter().zip(&self.stack[base..]);
        self.host.enter(routine.name, || args.map(|(&ty, &arg)| traced(ty, arg)).collect())?;
        self.callers.push(std::mem::replace(&mut self.frame, Frame { next: routine.start, base }));
        // Between two calls, the stack grows by no more than the size of one function.
        if size_of_val(&self.stack[..]) + size_of_val(&self.callers[..]) > self.host.limits.memory {
            return Err(Ending::Exhausted(Resource::Stack));
        }
        Ok(())
    }

    #[inline]
    fn leave(&mut self, ty: Type) -> Option<Value> {
        let result = (!matches!(ty, Type::Void)).then(|| self.pop());
        self.host.leave(result.and_then(|result| traced(ty, result)));
        self.stack.truncate(self.frame.base);
        self.frame = self.callers.pop().expect("only a routine returns");
        result
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.stack.pop().expect(TRANSLATED)
    }

    #[inline]
    fn pop_two(&mut self) -> [Value; 2] {
        let second = self.pop();
        [self.pop(), second]
    }

    #[inline]
    fn top(&mut self) -> &mut Value {
        self.stack.last_mut().expect(TRANSLATED)
    }
}

/// A reference is another number at every stage, so a trace leaves it out.
fn traced(ty: Type, value: Value) -> Option<Value> {
    (!ty.is_reference()).then_some(value)
}
