//! Jumps, calls and returns, and the calling convention that they must keep.
//!
//! Each call clobbers all that the convention allows it to. The callee finds only its arguments
//! defined, and after the call the caller finds only the result and the callee-saved registers.

use super::stack::{STACK_TOP, Stack};
use super::trace::traced;
use super::value::{NOWHERE, Origin, Value, Why};
use super::{
    Action, EXIT_ADDRESS, Location, Machine, Outcome, Pc, Procedure, Rules, Signature, Stop,
    address_of,
};
use crate::Reg::Rsp;
use crate::Size::{Byte, Qword};
use crate::{Area, Class, Place, Reg, RegSet, Route, STACK_ALIGNMENT, Size};
use sic_core::framework::{Ending, Resource};
use sic_tac::runtime::library;

/// The activation record of a call in progress.
#[derive(Clone, Copy, Default)]
pub(super) struct Activation {
    /// The instruction that made it.
    site: Pc,
    /// Whether the host knows of it. It knows of no call to the runtime.
    is_reported: bool,
    /// Where its return address lies.
    pub return_slot: u64,
    /// The end of the arguments above that.
    pub frame_end: u64,
    /// The bytes of those arguments, as far as they are known.
    argument_bytes: u64,
    /// Where its virtual registers start.
    pub first_virtual: usize,
}

impl<'a> Machine<'a, '_> {
    /// Calls the entry.
    pub(super) fn start(&mut self) -> Outcome {
        let top = self.stack_range().end;
        let rsp = top - self.shadow_space() - if self.program.starts_process { 16 } else { 8 };
        self.registers[Rsp as usize] = Value::known(rsp);
        self.store(rsp, Qword, Value::known(EXIT_ADDRESS))?;
        let mut arguments = RegSet::EMPTY;
        if self.program.is_c {
            let values = library::main_arguments(&mut self.memory)?;
            for (&reg, value) in self.program.convention.arguments.iter().zip(values) {
                self.registers[reg as usize] = Value::known(value as u64);
                arguments |= reg;
            }
        }
        if !self.rules.are_strict() {
            return Ok(());
        }
        // Each callee-saved register starts with a different value, or restoring one from another's
        // slot would go unnoticed. The values only tell them apart, so they count as undefined.
        for &(_, word) in &self.callee_saved {
            self.registers[word] = Value { bits: word as u64, ..Value::UNWRITTEN };
        }
        self.call.return_slot = STACK_TOP;
        self.activate(NOWHERE, arguments)
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, target: &Location) -> Outcome {
        let address = self.need(target, Qword, "as the address to go to")?;
        self.go_to(address)
    }

    pub(super) fn jump_through(&mut self, index: &Location, table: u32) -> Outcome {
        let targets = &self.program.tables[table as usize];
        let index = self.need(index, Qword, "as an index")?;
        match targets.get(index as usize) {
            Some(&target) => self.go_to(address_of(target)),
            None => Err(self.fault(format!("a table of {} has no entry {index}", targets.len()))),
        }
    }

    #[inline(always)]
    fn go_to(&mut self, address: u64) -> Outcome {
        self.next = match self.program.instruction_at(address) {
            Some(pc) => pc,
            None => match self.memory.function_at(address) {
                Ok(index) => self.program.procedures[index].entry,
                Err(_) if address == EXIT_ADDRESS && self.program.is_x86lite => {
                    return Err(Box::new(Stop::Returned));
                }
                Err(_) => {
                    return Err(self.fault(format!("there is no instruction at {address:#x}")));
                }
            },
        };
        self.came_from = self.pc;
        Ok(())
    }

    pub(super) fn call(&mut self, target: &Location, arguments: RegSet) -> Outcome {
        self.jump(target)?;
        self.check_alignment(self.register(Rsp))?;
        self.push(Value::known(address_of(self.pc + 1)))?;
        if self.rules.are_strict() { self.activate(self.pc, arguments) } else { Ok(()) }
    }

    pub(super) fn check_alignment(&self, rsp: u64) -> Outcome {
        let excess = rsp % u64::from(STACK_ALIGNMENT);
        if excess != 0 && self.rules.have_real_frames() {
            return Err(self.fault(format!(
                "rsp is misaligned at this call: it must be a multiple of {STACK_ALIGNMENT}, but is \
                 {excess} more than one"
            )));
        }
        Ok(())
    }

    fn shadow_space(&self) -> u64 {
        self.program.convention.shadow_space.into()
    }

    /// Starts the function at `self.next`, whose return address has just been pushed.
    fn activate(&mut self, site: Pc, arguments: RegSet) -> Outcome {
        let callee = self.program.procedure_at(self.next);
        let return_slot = self.register(Rsp);
        if !Stack::spans(return_slot) {
            return Err(self.fault("rsp does not point into the stack"));
        }
        self.stack_word(return_slot)?.origin.why = Why::ReturnAddress;
        let shadow = self.shadow_space();
        if shadow > 0 && return_slot + 8 + shadow > self.call.return_slot {
            return Err(self.fault(format!(
                "this call has no shadow space: the {shadow} bytes above rsp are the callee's to \
                 overwrite, but they hold this function's return address"
            )));
        }
        let argument_bytes = callee.stack_bytes().unwrap_or(shadow);
        let frame_end = match callee.stack_bytes() {
            Some(bytes) => return_slot + 8 + bytes,
            // Any part of the caller's frame could be an argument.
            None => self.call.return_slot.max(return_slot + 8),
        };
        let is_own = self.program.ops[self.next as usize].action != Action::Runtime;
        // To the host, a call that the runtime makes for a tail call is that tail call.
        let is_reported = is_own && Some(site) != self.program.tail_call_site;
        let first_virtual = self.virtuals.len();
        self.callers.push(self.call);
        self.call =
            Activation { site, is_reported, return_slot, frame_end, argument_bytes, first_virtual };
        for &(reg, word) in &self.callee_saved {
            let register = &mut self.registers[word];
            self.preserved.push(*register);
            register.clobber(Why::Inherited(reg), site);
        }
        self.pass_only_arguments(callee, site, arguments)?;
        if is_reported {
            let arguments = self.traced_arguments(callee);
            self.host.enter(callee.name, || arguments)?;
        } else if is_own {
            let arguments = self.traced_arguments(callee);
            self.host.replace(callee.name, || arguments);
        }
        Ok(())
    }

    pub(super) fn tail_jump(&mut self, target: &Location, arguments: RegSet) -> Outcome {
        self.jump(target)?;
        let callee = self.program.procedure_at(self.next);
        if self.rules >= Rules::Language {
            self.check_departure()?;
            let room = self.call.frame_end - (self.call.return_slot + 8);
            let needed = callee.stack_bytes().unwrap_or(room);
            if needed > room {
                return Err(
                    self.fault("the callee takes more arguments than this frame has room for")
                );
            }
            self.call.frame_end = self.call.return_slot + 8 + needed;
            self.pass_only_arguments(callee, self.pc, arguments)?;
        }
        // In assembly text, only the state of the stack tells a tail call from any other jump.
        let is_tail_call = self.register(Rsp) == self.call.return_slot;
        if is_tail_call && self.program.ops[self.next as usize].action != Action::Runtime {
            let arguments = self.traced_arguments(callee);
            self.host.replace(callee.name, || arguments);
        }
        Ok(())
    }

    /// Makes everything undefined for the function that is starting, except its arguments.
    fn pass_only_arguments(&mut self, callee: &Procedure, site: Pc, arguments: RegSet) -> Outcome {
        self.clobber_caller_saved(arguments, site, Why::NotPassed);
        let params = callee.signature.iter().flat_map(|signature| &signature.params);
        for (position, &param) in params.enumerate() {
            let Some((size, route)) = param else { continue };
            let value = self.argument(position, size, route)?.narrowed(size, site);
            match route.place(Area::Incoming) {
                Place::Slot(slot) => {
                    self.store(self.argument_address(slot.offset), Qword, value)?
                }
                Place::Reg(reg) => self.registers[reg as usize] = value,
                Place::Var(_) => unreachable!("no argument is passed in a virtual register"),
            }
        }
        let end = self.call.first_virtual + callee.virtuals;
        if end * size_of::<Value>() > self.host.limits.memory {
            return Err(Ending::Exhausted(Resource::Stack).into());
        }
        self.virtuals.truncate(self.call.first_virtual);
        self.virtuals.resize(end, Value::UNWRITTEN);
        Ok(())
    }

    #[inline(always)]
    fn clobber_caller_saved(&mut self, preserved: RegSet, site: Pc, why: fn(Reg) -> Why) {
        for &reg in &self.caller_saved {
            if !preserved.contains(reg) {
                self.registers[reg as usize].clobber(why(reg), site);
            }
        }
        self.clobber_flags(site);
    }

    /// Where an argument on the stack lies, as a function starts.
    pub(super) fn argument_address(&self, offset: u32) -> u64 {
        self.register(Rsp).wrapping_add(8 + u64::from(offset))
    }

    /// An argument of the function that is starting. It must be defined.
    pub(super) fn argument(&mut self, position: usize, size: Size, route: Route) -> Outcome<Value> {
        let value = match route.place(Area::Incoming) {
            Place::Slot(slot) => self.load(self.argument_address(slot.offset), size)?,
            Place::Reg(reg) => self.registers[reg as usize].part(0, size),
            Place::Var(_) => unreachable!("no argument is passed in a virtual register"),
        };
        if value.undefined != 0 {
            return Err(self.undefined(value.origin, &format!("as argument {}", position + 1)));
        }
        Ok(value)
    }

    fn traced_arguments(&mut self, callee: &Procedure) -> Vec<Option<i64>> {
        if self.host.trace.is_none() {
            return Vec::new();
        }
        let Some(signature) = &callee.signature else {
            // Assembly does not say how many there are, but the call has left the rest undefined.
            let registers = self.program.convention.arguments.iter();
            let values = registers.map(|&reg| self.registers[reg as usize]);
            let passed = values.take_while(|value| value.undefined != u64::MAX);
            return passed.map(|value| self.traced_of_any_size(value)).collect();
        };
        let argument = |(position, param): (usize, &Option<(Size, Route)>)| {
            let (size, route) = (*param)?;
            traced(self.argument(position, size, route).ok()?, size)
        };
        signature.params.iter().enumerate().map(argument).collect()
    }

    /// Checks that a function leaves the stack and the callee-saved registers as it found them.
    fn check_departure(&self) -> Outcome {
        let (rsp, expected) = (self.register(Rsp), self.call.return_slot);
        if rsp != expected {
            let side = if rsp < expected { "below" } else { "above" };
            return Err(self.fault(format!(
                "rsp is {} bytes {side} the return address as the function leaves: it must pop just \
                 what it has pushed",
                rsp.abs_diff(expected)
            )));
        }
        let preserved = &self.preserved[self.preserved.len() - self.callee_saved.len()..];
        for (&(reg, word), before) in self.callee_saved.iter().zip(preserved) {
            let now = &self.registers[word];
            // Only a copy of the caller's value is still wholly undefined.
            if now.bits != before.bits || now.undefined != u64::MAX {
                if now.origin.why == Why::ArgumentsClobbered {
                    return Err(self.undefined(now.origin, &format!("to restore {reg}")));
                }
                return Err(self.fault(format!(
                    "{reg} is callee-saved, but has changed as the function leaves: it must be \
                     saved before it is written, and restored"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn ret(&mut self, results: RegSet) -> Outcome {
        if !self.rules.are_strict() {
            return match self.pop()?.bits {
                EXIT_ADDRESS => Err(Box::new(Stop::Returned)),
                address => self.go_to(address),
            };
        }
        self.check_departure()?;
        let Activation { site, is_reported, return_slot, argument_bytes, .. } = self.call;
        let expected = if site == NOWHERE { EXIT_ADDRESS } else { address_of(site + 1) };
        if self.pop()?.signed(Qword) != Some(expected as i64) {
            return Err(self.fault("the return address has been overwritten"));
        }
        let result = self.result(results, site == NOWHERE)?;
        if is_reported {
            self.host.leave(result);
        }
        if site == NOWHERE {
            return Err(Box::new(Stop::Returned));
        }

        self.clobber_caller_saved(results, site, Why::Clobbered);
        let clobbered =
            Value { origin: Origin::new(Why::ArgumentsClobbered, site), ..Value::UNWRITTEN };
        for offset in (0..argument_bytes).step_by(8) {
            self.store(return_slot + 8 + offset, Qword, clobbered)?;
        }
        self.deactivate();
        self.next = site + 1;
        Ok(())
    }

    /// Ends the call in progress, which has just left by a jump, as if it had returned.
    pub(super) fn abandon_call(&mut self) -> Outcome {
        if self.rules.are_strict() {
            self.check_departure()?;
            if self.call.site == NOWHERE {
                return Err(self.fault("the return address has been overwritten"));
            }
            self.deactivate();
        }
        Ok(())
    }

    /// Gives the caller its activation record back, and its callee-saved registers.
    fn deactivate(&mut self) {
        let first_preserved = self.preserved.len() - self.callee_saved.len();
        for (&(_, word), before) in
            self.callee_saved.iter().zip(self.preserved.drain(first_preserved..))
        {
            self.registers[word] = before;
        }
        self.virtuals.truncate(self.call.first_virtual);
        self.call = self.callers.pop().expect("only the entry has no caller");
    }

    /// Checks the result of the function that is returning, and gives it if it is known.
    fn result(&mut self, results: RegSet, is_last: bool) -> Outcome<Option<i64>> {
        let convention = self.program.convention;
        if let Some(Signature { result: Some(size), .. }) =
            self.program.procedure_at(self.pc).signature
        {
            let reg = convention.result(size.class());
            let bits = self.need(&reg.into(), size, "as the result")?;
            self.set_register(reg.into(), size, Value::known(bits));
        }
        let reg = convention.result(Class::General);
        if is_last {
            if results.is_empty() {
                return Err(self.fault("the program ends without an exit status"));
            }
            self.need(&reg.into(), Byte, "as the program's result")?;
        }
        let is_wanted = self.host.trace.is_some() && results.contains(reg);
        Ok(is_wanted.then(|| self.traced_of_any_size(self.registers[reg as usize])).flatten())
    }
}

impl Procedure {
    /// The bytes of its arguments on the stack, if they are known.
    fn stack_bytes(&self) -> Option<u64> {
        self.signature.as_ref()?.stack_bytes.map(u64::from)
    }
}
