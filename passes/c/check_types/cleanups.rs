//! The attribute `cleanup`, which has a function called as a local's scope ends.
//!
//!     int n [[cleanup(f)]] = 1;    =>    n := 1; defer f(&n);

use super::{Checked, Checker, written};
use crate::framework::Span;
use crate::lang::c::typed::StmtKind;
use crate::lang::c::{CSettings, Ident};

impl Checker<'_> {
    /// The call is checked as if the program had written it.
    pub(super) fn cleanup(
        &mut self,
        function: Ident,
        local: Ident,
        span: Span,
    ) -> Checked<StmtKind> {
        use written::ExprKind::{AddressOf, Call, Var};
        let message =
            "with `-fexceptions`, `cleanup` is not supported: `pthread_exit` would not run it";
        self.require(!self.cx.settings.get::<CSettings>().unwinds, span, message)?;
        let node = |kind| written::Expr { kind, span };
        let address = node(AddressOf { place: node(Var { name: local }).into() });
        let call = Call { callee: node(Var { name: function }).into(), args: vec![address] };
        Ok(StmtKind::Defer { action: self.value(node(call))? })
    }
}
