//! The rules of initialisers, nested and flat.

use super::declarations::Checker;
use super::expressions::type_of;
use crate::any::{Expr, ExprKind, Init, Part, Piece, Spot};
use crate::stages::Stage;
use crate::{MAX_STATIC_BYTES, Type};
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

impl Checker<'_> {
    pub fn initialiser(&mut self, init: &Init, ty: Type, is_static: bool) -> Verdict {
        // A static variable is made long enough for what its flexible array member is given.
        self.size(if is_static { ty.element().unwrap_or(ty) } else { ty })?;
        match init {
            Init::Whole { value } => {
                self.constant(value, is_static)?;
                let Some(element) = ty.element() else { return self.operand(value, ty) };
                let unit =
                    type_of(value).element().filter(|_| matches!(value.kind, ExprKind::Str { .. }));
                let suits = element.is_integer()
                    && unit.is_some_and(|it| self.layouts.size(it) == self.layouts.size(element));
                require!(suits, "only a string of its elements can be the whole of `{ty:#}`");
                self.expr(value)
            }
            Init::Parts { parts } => self.parts(parts, ty, is_static),
            Init::Pieces { pieces } => self.pieces(pieces, ty, is_static),
        }
    }

    fn constant(&self, value: &Expr, is_static: bool) -> Verdict {
        use ExprKind::*;
        let is_constant = matches!(
            value.kind,
            Int { .. }
                | Int128 { .. }
                | Float { .. }
                | LongFloat { .. }
                | Str { .. }
                | Address { .. }
        );
        require!(
            is_constant || !is_static || self.stage < Stage::Evaluated,
            "a global starts from what is not a constant"
        );
        Ok(())
    }

    fn parts(&mut self, parts: &[Part], ty: Type, is_static: bool) -> Verdict {
        require!(!ty.is_scalar(), "`{ty:#}` has no parts");
        require!(parts.is_sorted_by(|a, b| a.index < b.index), "the parts are not in order");
        let is_union = ty.as_record().is_some_and(|tag| tag.is_union);
        require!(!is_union || parts.len() <= 1, "two members of a union are initialised");
        parts.iter().try_for_each(|Part { index, init }| {
            let part = self.layouts.part(ty, *index);
            let (part, _) =
                part.ok_or_else(|| Violation::new(format!("`{ty:#}` has no part {index}")))?;
            self.initialiser(init, part, is_static)
        })
    }

    fn pieces(&mut self, pieces: &[Piece], ty: Type, is_static: bool) -> Verdict {
        let is_whole = matches!(pieces, [only] if type_of(&only.value).bare() == ty.bare() && only.spot.bits.is_none());
        require!(is_whole || !ty.is_scalar(), "a scalar takes one piece, of its own type");
        let is_flexible = is_static && self.layouts.get(ty).is_some_and(|it| it.is_flexible);
        let room = if is_flexible { Type::CHAR.array(Some(MAX_STATIC_BYTES)) } else { ty };
        let mut free = 0;
        for Piece { spot, value } in pieces {
            self.constant(value, is_static)?;
            self.expr(value)?;
            let (start, end) = self.extent(spot, type_of(value), room)?;
            require!(start >= free, "pieces overlap, or are not in order");
            free = end;
        }
        Ok(())
    }

    /// The first bit of a `part` at this spot in a `whole`, and the bit after its last.
    pub fn extent(&self, spot: &Spot, part: Type, whole: Type) -> Result<(u128, u128), Violation> {
        let mut start = 8 * u128::from(spot.offset);
        // An array of no length takes no room.
        let mut length = 8 * u128::from(if part.element().is_some() {
            self.size(part).unwrap_or(0)
        } else {
            self.size(part)?
        });
        if let Some(bits) = spot.bits {
            let fits =
                part.is_integer() && bits.shift < 8 && (1..=length).contains(&bits.width.into());
            require!(fits, "`{part:#}` cannot be this bit-field");
            (start, length) = (start + u128::from(bits.shift), bits.width.into());
        }
        require!(
            start + length <= 8 * u128::from(self.size(whole)?),
            "a part lies outside `{whole:#}`"
        );
        Ok((start, start + length))
    }
}
