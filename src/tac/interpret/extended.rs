//! Runs the intrinsics on 80-bit floats.

use std::cmp::Ordering;

use super::{Machine, Outcome};
use crate::runtime::library::Caller;
use crate::runtime::{Bits, Extended};
use crate::{Arg, ExtendedOp};
use sic_core::framework::Violation;

/// As with the narrower floats, it is no mistake to compute with what nothing has written. The
/// result is unknown too, and the mistake is to depend on that.
const UNKNOWN: Bits = Bits { value: 0, undefined: u64::MAX };

impl Machine<'_, '_> {
    pub(super) fn extended(&mut self, op: ExtendedOp, args: &[Arg]) -> Outcome<Option<Bits>> {
        use ExtendedOp::*;
        let result = match op {
            Add | Sub | Mul | Div => {
                self.load_both(args)?.map(|(left, right)| left.combined(op, right))
            }
            Neg => self.load_extended(args[0])?.map(Extended::negated),
            Abs => self.load_extended(args[0])?.map(Extended::abs),
            FromI64 | FromF64 => {
                let Bits { value, undefined } = self.read(args[0].value);
                (undefined == 0).then(|| Extended::from_scalar(args[0].ty, value as i64))
            }
            Eq => return self.compare_extended(args, Ordering::is_eq),
            Lt => return self.compare_extended(args, Ordering::is_lt),
            Le => return self.compare_extended(args, Ordering::is_le),
            Gt => return self.compare_extended(args, Ordering::is_gt),
            Ge => return self.compare_extended(args, Ordering::is_ge),
            ToI32 | ToI64 | ToF32 | ToF64 => {
                let ty = op.types().1.expect("a conversion has a result");
                let Some(number) = self.load_extended(args[0])? else { return Ok(Some(UNKNOWN)) };
                let value = number.to_scalar(ty).ok_or_else(|| {
                    Violation::new(format!("it converts a float to an {ty}, which cannot hold it"))
                })?;
                return Ok(Some(Bits::known(value as u64)));
            }
        };
        let dest = self.address(args[args.len() - 1].value)?;
        let parts = result.map(|it| [it.significand, it.top.into()].map(Bits::known));
        let [significand, top] = parts.unwrap_or([UNKNOWN; 2]);
        self.store(dest, 8, significand)?;
        self.store(dest.wrapping_add(8), 2, top)?;
        Ok(None)
    }

    fn compare_extended(
        &mut self,
        args: &[Arg],
        holds: fn(Ordering) -> bool,
    ) -> Outcome<Option<Bits>> {
        let truth = self.load_both(args)?.map(|(left, right)| left.order(right).is_some_and(holds));
        Ok(Some(Bits { value: (truth == Some(true)).into(), undefined: truth.is_none().into() }))
    }

    fn load_both(&mut self, args: &[Arg]) -> Outcome<Option<(Extended, Extended)>> {
        Ok(self.load_extended(args[0])?.zip(self.load_extended(args[1])?))
    }

    /// The float that an argument points to, if all of it has been written.
    fn load_extended(&mut self, pointer: Arg) -> Outcome<Option<Extended>> {
        let address = self.address(pointer.value)?;
        let (low, top) = (self.load(address, 8)?, self.load(address.wrapping_add(8), 2)?);
        let number = Extended { significand: low.value, top: top.value as u16 };
        Ok((low.undefined | top.undefined == 0).then_some(number))
    }
}
