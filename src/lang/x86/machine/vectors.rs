//! The instructions on all 16 bytes of a vector register.
//!
//! Such an operand is two words. Scalar instructions never touch the upper one, so that they pay
//! nothing for it: what they have done to it is worked out from the lower one when it is next read.

use super::value::{Origin, Value, Why};
use super::{Location, Machine, Op, Outcome, Pointer, Rules, floats};
use crate::lang::x86::Size::{self, Qword};
use crate::lang::x86::{FloatOp, LaneOp, PackedOp};

/// The lower word, and the upper.
type Words = [Value; 2];

impl Location {
    /// Where the upper word is.
    fn upper(self) -> Location {
        match self {
            Location::Register(register) => Location::Register(register.upper()),
            Location::Virtual(index) => Location::Virtual(index + 1),
            Location::Constant(_) => self,
            Location::Memory(at) => Location::Memory(Pointer { offset: at.offset + 8, ..at }),
        }
    }
}

impl Machine<'_, '_> {
    fn read_words(&mut self, location: &Location) -> Outcome<Words> {
        let (low, reads) = (self.read(location, Qword)?, self.reads);
        let high = self.read(&location.upper(), Qword)?;
        self.reads = reads;
        let is_lost = match low.origin.why {
            _ if matches!(location, Location::Memory(_)) => false,
            Why::Narrow(_) => self.rules >= Rules::Language,
            Why::Clobbered(_) | Why::NotPassed(_) => low.undefined == u64::MAX,
            _ => false,
        };
        Ok([low, if is_lost { Value { origin: low.origin, ..Value::UNWRITTEN } } else { high }])
    }

    fn write_words(&mut self, location: &Location, words: Words) -> Outcome {
        let writes = self.writes;
        for (location, word) in [*location, location.upper()].into_iter().zip(words) {
            let word = if word.undefined == 0 { Value::known(word.bits) } else { word };
            match location {
                Location::Register(register) => self.registers[register.index()] = word,
                Location::Virtual(index) => {
                    self.writes = writes + 1;
                    self.virtuals[self.call.first_virtual + index as usize] = word;
                }
                _ => {
                    self.writes = writes;
                    self.write(&location, Qword, word)?;
                }
            }
        }
        Ok(())
    }

    fn check_aligned(&self, location: &Location) -> Outcome {
        match location {
            Location::Memory(at) if !self.address(at).is_multiple_of(16) => {
                Err(self.fault("this works on 16 bytes, whose address must be a multiple of 16"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn move_vector(&mut self, Op { first, second, .. }: &Op, aligned: bool) -> Outcome {
        if aligned {
            self.check_aligned(first)?;
            self.check_aligned(second)?;
        }
        let words = self.read_words(second)?;
        self.write_words(first, words)
    }

    pub(super) fn move_clearing(&mut self, op: &Op, from: Size) -> Outcome {
        let low = self.read(&op.second, from)?;
        self.write_words(&op.first, [low, Value::known(0)])
    }

    pub(super) fn packed(&mut self, Op { first, second, .. }: &Op, packed: PackedOp) -> Outcome {
        if packed.op == LaneOp::Xor && first == second {
            return self.write_words(first, [Value::known(0); 2]);
        }
        self.check_aligned(second)?;
        let operands = [self.read_words(first)?, self.read_words(second)?];
        let joined = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
        let [left, right] = operands.map(|[low, high]| joined(low.bits, high.bits));
        let undefined = operands.map(|[low, high]| joined(low.undefined, high.undefined));
        let undefined = packed.undefined([left, right], undefined);
        let bits = match float_op(packed) {
            Some(op) => {
                packed.each_lane(left, right, |a, b| floats::binary(op, packed.lane.into(), a, b))
            }
            None => packed.apply(left, right),
        };
        let culprit = operands.as_flattened().iter().find(|word| word.undefined != 0);
        let origin = culprit.map_or(Origin::UNWRITTEN, |word| word.origin);
        let word = |at: u32| Value {
            bits: (bits >> at) as u64,
            undefined: (undefined >> at) as u64,
            origin,
        };
        self.write_words(first, [word(0), word(64)])
    }
}

/// What is done to each lane, if the processor has rules for the NaN that may come of it.
fn float_op(PackedOp { op, lane }: PackedOp) -> Option<FloatOp> {
    match op {
        _ if !lane.ty().is_float() => None,
        LaneOp::Add => Some(FloatOp::Add),
        LaneOp::Sub => Some(FloatOp::Sub),
        LaneOp::Mul => Some(FloatOp::Mul),
        LaneOp::Div => Some(FloatOp::Div),
        _ => None,
    }
}
