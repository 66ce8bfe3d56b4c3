//! Whether a call fits the function that it calls.

use super::{Arg, Extern, Function, Intrinsic, Param, Passing, Ty};
use sic_core::framework::{Symbol, Verdict, commas};
use sic_core::require;

/// What a function takes and gives.
pub struct Signature {
    symbol: Symbol,
    params: Vec<Ty>,
    result: Option<Ty>,
    passing: Passing,
}

impl Function {
    /// What it takes and gives.
    pub fn signature(&self) -> Signature {
        let params = self.params.iter().map(|param| param.ty).collect();
        Signature {
            symbol: self.symbol,
            params,
            result: self.result,
            passing: self.passing.clone(),
        }
    }
}

impl Extern {
    /// What it takes and gives, if that is known.
    pub fn signature(&self) -> Option<Signature> {
        let Extern { symbol, result, .. } = *self;
        let (params, passing) = (self.params.clone(), Passing::default());
        (!self.unchecked).then_some(Signature { symbol, params, result, passing })
    }
}

impl Intrinsic {
    /// What it takes and gives.
    pub fn signature(self) -> Signature {
        let (symbol, (params, result)) = (Symbol::new(&format!("@{self}")), self.types());
        Signature { symbol, params, result, passing: Passing::default() }
    }
}

impl Signature {
    /// Checks that a call with these parts may name the function directly.
    pub fn admits(&self, result: Option<Param>, args: &[Arg], passing: &Passing) -> Verdict {
        let Signature { symbol, params, .. } = self;
        require!(
            passing.fixed == self.passing.fixed,
            "the call and `{symbol}` differ on which arguments are variadic"
        );
        let given = passing.split(args).0.iter().map(|arg| &arg.ty);
        require!(
            given.clone().take(passing.fixed.unwrap_or(usize::MAX)).eq(params),
            "`{symbol}` takes ({}), but is given ({})",
            commas(params),
            commas(given)
        );
        let is_same = |position| passing.shape(position) == self.passing.shape(position);
        require!(
            (0..params.len()).all(is_same) && passing.result == self.passing.result,
            "the call and `{symbol}` differ on the shape of an aggregate"
        );
        if let Some(Param { ty, .. }) = result {
            require!(self.result == Some(ty), "`{symbol}` does not return an {ty}");
        }
        Ok(())
    }
}
