//! What each [`Probe`] does.

use super::{Machine, Outcome};
use crate::runtime::{Bits, Kind};
use crate::{Arg, Probe, Ty};
use sic_core::framework::{Ending, Resource, Violation};

/// Stands in `Machine::stacked` for an object whose lifetime has ended.
pub(super) const ENDED: u64 = 0;

impl Machine<'_, '_> {
    pub(super) fn probe(&mut self, probe: Probe, args: &[Arg]) -> Outcome<Bits> {
        // It is no part of the program, and must not use up the program's steps.
        self.host.steps -= 1;
        let [first, second] =
            [0, 1].map(|at| args.get(at).map_or(Bits::default(), |arg| self.read(arg.value)));
        // Unwritten bits are reported once something depends on them.
        if first.undefined | second.undefined != 0 {
            return Ok(first);
        }
        let (left, right) = (first.value, second.value);
        let mistake = match probe {
            Probe::Time => return self.set_time(left as u32).map(|()| first),
            Probe::Unset => return Ok(Bits { value: 0, undefined: u64::MAX }),
            Probe::Order => {
                self.memory.require_same_object(left, right)?;
                return Ok(first);
            }
            Probe::Equality => {
                self.memory.require_alive(left, right)?;
                return Ok(first);
            }
            Probe::Shift | Probe::Index if left < right => return Ok(first),
            Probe::Shift => format!("it shifts a value of {right} bits by {}", left as i64),
            Probe::Index => {
                format!("it uses offset {} of an array of {right} bytes", left as i64)
            }
            Probe::Unsequenced => {
                "it changes a variable and uses it again, and the two are unsequenced".to_owned()
            }
        };
        Err(Violation::new(mistake).into())
    }

    /// Ends and starts the lives of the running function's objects. A new life has a new address,
    /// so a pointer from the last iteration of a loop is of no use in the next.
    fn set_time(&mut self, now: u32) -> Outcome {
        let objects = &self.functions[self.frame.function].objects;
        for (position, object) in (self.frame.first_allocated - objects.len()..).zip(objects) {
            let is_alive = object.lifetime.is_none_or(|it| (it.first..=it.last).contains(&now));
            match (self.stacked[position], is_alive) {
                (ENDED, true) => {
                    let (bytes, align) = (object.bytes.into(), object.align.into());
                    let address = self.memory.allocate_blank(Kind::Stacked, bytes, align);
                    let address = address.or(Err(Ending::Exhausted(Resource::Stack)))?;
                    self.stacked[position] = address;
                    self.write(object.name, Ty::I64, Bits::known(address));
                }
                (ENDED, false) | (_, true) => {}
                (address, false) => {
                    self.memory.end_scope(address);
                    self.stacked[position] = ENDED;
                }
            }
        }
        Ok(())
    }
}
