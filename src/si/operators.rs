//! How operators are written, and what they take.

use std::fmt;

use super::tokens::Fixed;
use super::{BinaryOp, LogicalOp, Type, UnaryOp};

/// A binary operator, its token, its precedence, and the token that assigns with it.
type Row = (BinaryOp, Fixed, u8, Option<Fixed>);

/// The table that the parser and the printer share. All associate to the left.
const BINARY: &[Row] = &[
    (BinaryOp::Equal, Fixed::Equal, 3, None),
    (BinaryOp::NotEqual, Fixed::NotEqual, 3, None),
    (BinaryOp::Less, Fixed::Less, 4, None),
    (BinaryOp::LessEqual, Fixed::LessEqual, 4, None),
    (BinaryOp::Greater, Fixed::Greater, 4, None),
    (BinaryOp::GreaterEqual, Fixed::GreaterEqual, 4, None),
    (BinaryOp::BitOr, Fixed::Bar, 5, Some(Fixed::BarAssign)),
    (BinaryOp::BitXor, Fixed::Caret, 6, Some(Fixed::CaretAssign)),
    (BinaryOp::BitAnd, Fixed::Ampersand, 7, Some(Fixed::AmpersandAssign)),
    (BinaryOp::ShiftLeft, Fixed::ShiftLeft, 8, Some(Fixed::ShiftLeftAssign)),
    (BinaryOp::ShiftRight, Fixed::ShiftRight, 8, Some(Fixed::ShiftRightAssign)),
    (BinaryOp::Add, Fixed::Plus, 9, Some(Fixed::PlusAssign)),
    (BinaryOp::Subtract, Fixed::Minus, 9, Some(Fixed::MinusAssign)),
    (BinaryOp::Multiply, Fixed::Star, 10, Some(Fixed::StarAssign)),
    (BinaryOp::Divide, Fixed::Slash, 10, Some(Fixed::SlashAssign)),
    (BinaryOp::Remainder, Fixed::Percent, 10, Some(Fixed::PercentAssign)),
];

impl BinaryOp {
    /// The operator that a token stands for between two operands.
    pub fn from_token(token: Fixed) -> Option<BinaryOp> {
        BINARY.iter().find(|row| row.1 == token).map(|row| row.0)
    }

    /// The operator of a compound assignment such as `+=`.
    pub fn from_assignment(token: Fixed) -> Option<BinaryOp> {
        BINARY.iter().find(|row| row.3 == Some(token)).map(|row| row.0)
    }

    /// The higher it is, the tighter the operator binds.
    pub fn precedence(self) -> u8 {
        self.row().2
    }

    /// Whether it gives a `bool`. The others have a compound assignment.
    pub fn compares(self) -> bool {
        self.row().3.is_none()
    }

    /// Whether it is `==` or `!=`.
    pub fn is_equality(self) -> bool {
        matches!(self, BinaryOp::Equal | BinaryOp::NotEqual)
    }

    /// Whether its right operand is an `int` count. The others take two values of one type.
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    /// Whether its left operand may have this type.
    pub fn takes(self, ty: Type) -> bool {
        match self {
            _ if self.is_equality() => ty != Type::Void,
            BinaryOp::Add => ty.is_integer() || ty == Type::Str,
            _ => ty.is_integer(),
        }
    }

    /// The type of its result, given that of its left operand.
    pub fn result_ty(self, left: Type) -> Type {
        if self.compares() { Type::Bool } else { left }
    }

    fn row(self) -> &'static Row {
        BINARY.iter().find(|row| row.0 == self).expect("the table has every operator")
    }
}

impl LogicalOp {
    /// The operator that a token stands for between two operands.
    pub fn from_token(token: Fixed) -> Option<LogicalOp> {
        [LogicalOp::And, LogicalOp::Or].into_iter().find(|op| op.token() == token)
    }

    /// On the scale of [`BinaryOp::precedence`].
    pub fn precedence(self) -> u8 {
        match self {
            LogicalOp::Or => 1,
            LogicalOp::And => 2,
        }
    }

    fn token(self) -> Fixed {
        match self {
            LogicalOp::And => Fixed::And,
            LogicalOp::Or => Fixed::Or,
        }
    }
}

impl UnaryOp {
    /// The operator that a token stands for before an operand.
    pub fn from_token(token: Fixed) -> Option<UnaryOp> {
        [UnaryOp::Negate, UnaryOp::Not, UnaryOp::Complement]
            .into_iter()
            .find(|op| op.token() == token)
    }

    /// Whether its operand, and so its result, may have this type.
    pub fn takes(self, ty: Type) -> bool {
        if self == UnaryOp::Not { ty == Type::Bool } else { ty.is_integer() }
    }

    fn token(self) -> Fixed {
        match self {
            UnaryOp::Negate => Fixed::Minus,
            UnaryOp::Not => Fixed::Bang,
            UnaryOp::Complement => Fixed::Tilde,
        }
    }
}

impl fmt::Display for BinaryOp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.row().1.text())
    }
}

impl fmt::Display for LogicalOp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.token().text())
    }
}

impl fmt::Display for UnaryOp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.token().text())
    }
}
