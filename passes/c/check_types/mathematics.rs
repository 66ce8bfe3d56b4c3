//! The calls of `<math.h>` that gcc takes for constants, where a constant is needed.
//!
//!     static double pi = acos(-1);    =>    static double pi = 3.141592653589793;

use super::{Checker, Entity};
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{Constant, Evaluator, Floating, Type};

impl Checker<'_> {
    /// The value of such a call on `double` or `float`, if it is a finite number.
    pub(super) fn mathematical_constant(&self, call: &Expr) -> Option<Expr> {
        let ExprKind::Call { callee, args } = &call.kind else { return None };
        let ExprKind::Var { name } = callee.kind else { return None };
        let &Entity::Global(index) = self.names.get(&name)? else { return None };
        let declared = &self.globals[index];
        let symbol = declared.definition.is_none().then_some(declared.global.symbol.as_str())?;
        let (stem, precision) = match call.ty {
            ty if ty == Type::DOUBLE => (symbol, Floating::Double),
            ty if ty == Type::FLOAT => (symbol.strip_suffix('f')?, Floating::Float),
            _ => return None,
        };
        let number = |arg: &Expr| {
            let evaluator = Evaluator { layouts: &self.layouts, known: None };
            match evaluator.value(&arg.clone().converted(call.ty))? {
                Constant::Float(number) => Some(number),
                _ => None,
            }
        };
        let numbers: Vec<f64> = args.iter().map(number).collect::<Option<_>>()?;
        let value =
            apply(stem, &numbers).map(|it| precision.round(it)).filter(|it| it.is_finite())?;
        if name.text().as_str() == symbol {
            self.warner.extension(call.span, "in ISO C a call is not a constant");
        }
        Some(Expr { kind: ExprKind::Float { bits: value.to_bits() }, ..*call })
    }
}

fn apply(function: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (function, numbers) {
        ("sqrt", [x]) => x.sqrt(),
        ("cbrt", [x]) => x.cbrt(),
        ("fabs", [x]) => x.abs(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("round", [x]) => x.round(),
        ("trunc", [x]) => x.trunc(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", &[y, x]) => y.atan2(x),
        ("hypot", &[x, y]) => x.hypot(y),
        ("pow", &[x, y]) => x.powf(y),
        _ => return None,
    })
}
