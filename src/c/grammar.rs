//! The tree languages of C, each by its difference from the one before.

use super::{Arity, Bytes, Flag, Flags, Linking, Qualifiers, Type};
use sic_core::framework::{Span, Symbol};
use sic_tac::debug::Unit as DebugUnit;

sic_core::name_type! {
    /// The name of a variable, function, type, enumerator, tag or label.
    pub struct Ident;
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

sic_core::languages! {
    /// One translation unit of C as it was written, as a tree.
    ///
    /// - Names are well formed, and nothing is nested more than 10,000 deep in the source.
    /// - The program's `items` and a record's `members` are declarations and assertions, and the
    ///   program's may be definitions too.
    /// - A definition has a name, and its first step is a `Function`.
    /// - A literal has a type that suits it.
    pub mod surface {
        type Var = Symbol;
        type Block = Vec<Stmt>;

        /// A translation unit.
        struct Program { items: Block }

        /// What all the declarators of a declaration share.
        struct Specifiers {
            #[serde(default, skip_serializing_if = "is_default")] storage: Option<Storage>,
            #[serde(default, skip_serializing_if = "is_default")] inline: bool,
            #[serde(default, skip_serializing_if = "is_default")] qualifiers: Qualifiers,
            base: Base,
            #[serde(default, skip_serializing_if = "is_default")] attributes: Vec<Attribute>,
            /// Whether they are in one of the system's headers.
            #[serde(default, skip_serializing_if = "is_default")] is_system: bool,
            #[serde(default)] span: Span,
        }
        enum Storage { Typedef, Extern, Static, Auto, Register }

        /// The type that declarators start from.
        enum Base {
            /// One that keywords name, such as `unsigned long`.
            Keywords { ty: Type },
            Named { name: Var },
            /// A struct or a union. It is defined here if it has `members`.
            Record { is_union: bool, tag: Var, members: Option<Block>, attributes: Vec<Attribute> },
            /// It is held as the `underlying` type, if it names one, as in `enum e : short`.
            Enum {
                tag: Var,
                enumerators: Option<Vec<Enumerator>>,
                #[serde(default, skip_serializing_if = "is_default")] underlying: Option<Box<TypeName>>,
                #[serde(default, skip_serializing_if = "is_default")] attributes: Vec<Attribute>,
            },
            /// `typeof`.
            OfExpr { value: Box<Expr> },
            OfType { of: Box<TypeName> },
            /// `typeof_unqual`.
            Unqualified { of: Box<TypeName> },
        }
        struct Enumerator { name: Var, value: Option<Expr>, #[serde(default)] span: Span }

        /// An attribute that bears on layout or meaning. The parser drops those that do not.
        enum Attribute {
            /// `_Alignas` if it is `standard`, or else `aligned`.
            Aligned { bytes: Expr, standard: bool },
            /// `aligned` after a `*`, where it belongs to the type and so may lower an alignment.
            AlignedType { bytes: Expr },
            /// `constexpr`, which makes a variable usable in constant expressions.
            Constexpr,
            Packed,
            /// `#pragma pack`, on a record.
            Pack { bytes: u32 },
            /// `mode`, which chooses the size of an integer.
            Mode { bytes: u32 },
            /// `gnu_inline`, with which an `extern inline` definition serves its own file alone.
            GnuInline,
            /// `dllimport`, which implies `extern`. The linker finds the way into the DLL.
            Imported,
            MayAlias,
            /// The argument at `position` is a format for those from `values` on, counting from 1.
            Format { is_scanf: bool, position: u32, values: u32 },
            /// A parameter of this union's type takes a value for any of its members.
            TransparentUnion,
            /// `noinline`, `used` and the like.
            Flagged { flag: Flag },
            /// The function is called with the address of a local, as the local's scope ends.
            Cleanup { function: Var },
            /// `weak`, `section`, `_Thread_local` and the like.
            Linked { linking: Linking },
            /// `constructor` or `destructor`, with a priority.
            Prioritised { is_destructor: bool, priority: Expr },
            /// `__asm__("name")`.
            LinkedAs { symbol: Symbol },
            /// As it is spelt. Whatever it is on may be declared, but neither defined nor used.
            Unsupported { name: Symbol },
        }

        /// A name, and how its type is derived from the base.
        struct Declarator {
            #[serde(default, skip_serializing_if = "is_default")] name: Option<Var>,
            /// From the name outwards: `*a[3]` is an array, then a pointer.
            #[serde(default, skip_serializing_if = "is_default")] steps: Vec<Step>,
            #[serde(default, skip_serializing_if = "is_default")] attributes: Vec<Attribute>,
            /// The width of a bit-field.
            #[serde(default, skip_serializing_if = "is_default")] width: Option<Box<Expr>>,
            #[serde(default, skip_serializing_if = "is_default")] init: Option<Initialiser>,
            #[serde(default)] span: Span,
        }
        enum Step {
            Pointer { qualifiers: Qualifiers },
            /// Only the array that a parameter is declared as may have `qualifiers`.
            Array {
                length: Option<Box<Expr>>,
                qualifiers: Qualifiers,
                /// `[*]`, a variable length that a prototype does not state.
                #[serde(default, skip_serializing_if = "is_default")] is_starred: bool,
            },
            /// With an `Unknown` arity, it has `params` only in an old-style definition.
            Function { params: Vec<TypeName>, arity: Arity },
        }

        /// A type in a cast or the like, or a parameter, which may have a name.
        struct TypeName { specifiers: Specifiers, declarator: Declarator }

        enum Initialiser {
            Value { value: Box<Expr> },
            Braces { items: Vec<Item>, #[serde(default)] span: Span },
        }
        struct Item { designators: Vec<Designator>, init: Initialiser }
        enum Designator {
            Index { index: Expr },
            Member { name: Symbol, #[serde(default)] span: Span },
        }

        /// An arm of `_Generic`. `default` has no type.
        struct Association { of: Option<TypeName>, value: Expr }

        /// A statement. A label is a statement of its own, which marks the place after it.
        struct Stmt { kind: StmtKind, #[passed] #[serde(default)] span: Span }
        enum StmtKind {
            Declare { specifiers: Box<Specifiers>, declarators: Vec<Declarator> },
            /// A function, whose parameters share a scope with its body.
            Define { head: Box<TypeName>, body: Block, #[serde(default)] end_span: Span },
            /// `_Static_assert`.
            Assert { cond: Expr, message: Bytes },
            /// Evaluates an expression for its effects.
            Eval { value: Expr },
            Return { value: Option<Expr> },
            If { cond: Expr, then: Block, otherwise: Block },
            While { cond: Expr, body: Block },
            DoWhile { body: Block, cond: Expr },
            For { init: Block, cond: Option<Box<Expr>>, step: Option<Box<Expr>>, body: Block },
            Switch { value: Expr, body: Block },
            /// `case`, or `default` if it has no value.
            Case { value: Option<Expr> },
            Label { label: Ident },
            Goto { label: Ident },
            /// `goto *address`.
            ComputedGoto { address: Expr },
            Break,
            Continue,
            /// A block. From `c-typed` on, it lists the `locals` that end with it.
            Scope {
                body: Block,
                #[serde(default, skip_serializing_if = "is_default")] locals: Vec<Ident>,
            },
            /// Inline assembly in AT&T syntax. In the `template`, `%0` stands for the first operand.
            Assembly { template: Bytes, operands: Vec<AsmOperand>, clobbers: Vec<Symbol> },
            /// `asm goto`, which is refused if it turns out to be needed.
            Asm,
        }
        /// `[name] "constraint" (value)`. The constraint of an output starts with `=` or `+`.
        struct AsmOperand { name: Option<Symbol>, constraint: Symbol, value: Expr }

        struct Expr { kind: ExprKind, #[passed] #[serde(default)] span: Span }
        enum ExprKind {
            /// An integer or character constant, as the bits of its type.
            Integer { value: i64, of: Type },
            /// A floating constant, as the bits of a `double`.
            Floating { bits: u64, of: Type },
            /// A constant of type `long double`. `top` has its sign, above its exponent.
            LongFloat { significand: u64, top: u16 },
            /// A string of elements `of` this type, as it lies in memory, with its terminator.
            Text { value: Bytes, of: Type },
            Var { name: Var },
            Unary { op: UnaryOp, operand: Box<Expr> },
            Deref { pointer: Box<Expr> },
            AddressOf { place: Box<Expr> },
            Binary { op: BinaryOp, left: Box<Expr>, right: Box<Expr> },
            /// Evaluates `right` only if `left` does not decide the result.
            Logical { op: LogicalOp, left: Box<Expr>, right: Box<Expr> },
            Conditional { cond: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
            /// `value ?: otherwise`, which evaluates `value` once.
            OrElse { value: Box<Expr>, otherwise: Box<Expr> },
            /// `first ... last`, which only a `case` or a designator may hold.
            Range { first: Box<Expr>, last: Box<Expr> },
            /// `&&label`.
            LabelAddress { label: Ident },
            Comma { left: Box<Expr>, right: Box<Expr> },
            Assign { target: Box<Expr>, value: Box<Expr> },
            /// `target op= value`. If it is `postfix`, its result is what `target` held before.
            Update { op: BinaryOp, target: Box<Expr>, value: Box<Expr>, postfix: bool },
            /// `++` or `--`.
            Increment { op: BinaryOp, target: Box<Expr>, postfix: bool },
            Index { left: Box<Expr>, right: Box<Expr> },
            /// `base.name`. `p->name` is `(*p).name`.
            Member { base: Box<Expr>, name: Symbol },
            Call { callee: Box<Expr>, args: Vec<Expr> },
            Cast { to: Box<TypeName>, operand: Box<Expr> },
            SizeOf { operand: Box<Expr> },
            SizeOfType { of: Box<TypeName> },
            AlignOf { of: Box<TypeName> },
            /// gcc's `__alignof__` of an expression, which heeds how a variable was declared.
            AlignOfExpr { operand: Box<Expr> },
            /// `__builtin_constant_p`.
            IsConstant { operand: Box<Expr> },
            CompoundLiteral { of: Box<TypeName>, init: Box<Initialiser> },
            Generic { control: Box<Expr>, associations: Vec<Association> },
            /// `({ body value; })`. Its `locals` are like those of a `Scope`.
            Statements {
                body: Block,
                value: Option<Box<Expr>>,
                #[serde(default, skip_serializing_if = "is_default")] locals: Vec<Ident>,
            },
            VaStart { list: Box<Expr> },
            VaArg { list: Box<Expr>, of: Box<TypeName> },
        }
        /// `Likely` and `Unlikely` give their operand, and predict that it is not 0, or that it is.
        enum UnaryOp { Plus, Negate, Complement, Not, Likely, Unlikely }
        enum BinaryOp {
            Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight, Eq, Ne, Lt, Le, Gt, Ge,
        }
        enum LogicalOp { And, Or }
    }

    /// C in which a name says what it refers to, so that scopes no longer matter.
    ///
    /// The rules of `c-surface` hold, and:
    ///
    /// - A name is declared before it is used.
    /// - Names with linkage have no number. All others, and all tags, have one, and only a
    ///   `typedef` or a tag may be declared twice.
    /// - No definition is inside another.
    pub mod resolved extends surface {
        type Var = Ident;
    }

    /// C in which `break`, `continue` and `case` have become labels.
    ///
    /// The rules of `c-resolved` hold.
    pub mod labelled extends resolved {
        enum StmtKind {
            -While, -DoWhile, -For, -Switch, -Case, -Break, -Continue,
            /// Repeats `body` and then `step` while `cond` holds. Unless it `tests_first`, the
            /// first iteration runs regardless.
            Loop { tests_first: bool, cond: Option<Box<Expr>>, step: Option<Box<Expr>>, body: Block },
            /// Jumps to the label of the arm that `value` selects, or else past `body`.
            Dispatch { value: Expr, body: Block, arms: Vec<Arm> },
        }
        /// A `case`, or `default` if it has no value.
        struct Arm { value: Option<Expr>, label: Ident, #[serde(default)] span: Span }
    }

    /// C whose jumps all lead somewhere.
    ///
    /// The rules of `c-labelled` hold, and:
    ///
    /// - A function defines each label that it jumps to, and none twice.
    /// - No jump leads into a statement expression.
    pub mod jumping extends labelled {
        // Restating the root makes this a type of its own, which no pipeline can skip.
        struct Program {}
    }

    /// C in which every expression has a type, and declarations have become tables.
    ///
    /// Jumps keep the rules of `c-jumping`, and:
    ///
    /// - A record comes after those that it holds, and its members are complete.
    /// - A variable is a global, or one of its function's `params` or `locals`.
    /// - An expression has the type that C gives it, and its operands can be converted to the
    ///   types that it needs. A null pointer constant beside a pointer is converted already.
    /// - A pointer is on the left of the integer that is added to it.
    /// - An arm's value is an `Int` or an `Int128` of the promoted type of what is dispatched on.
    /// - A function that has a `ComputedGoto` has some `addressed_labels`, and defines them.
    /// - An initialiser's parts are in order, and within their object.
    pub mod typed extends jumping {
        -Specifiers; -Storage; -Base; -Enumerator; -Attribute; -Declarator; -Step; -TypeName;
        -Initialiser; -Item; -Designator; -Association;

        struct Program {
            -items,
            records: Vec<Record>,
            globals: Vec<Global>,
            functions: Vec<Function>,
            /// With `-g`, what a debugger is told. It has the types that the source declares.
            #[serde(default, skip_serializing_if = "is_default")] debug: Option<DebugUnit>,
        }

        /// The definition of a struct or a union.
        struct Record {
            ty: Type,
            members: Vec<Member>,
            /// The least alignment that it may have.
            #[serde(default, skip_serializing_if = "is_default")] align: Option<u32>,
            /// The most alignment that a member may have.
            #[serde(default, skip_serializing_if = "is_default")] pack: Option<u32>,
            /// Whether its bit-fields are laid out by Microsoft's rules.
            #[serde(default, skip_serializing_if = "is_default")] microsoft: bool,
        }
        /// One with no name is padding if it has a `width`, and otherwise an anonymous record.
        struct Member {
            name: Option<Symbol>,
            ty: Type,
            #[serde(default, skip_serializing_if = "is_default")] width: Option<u8>,
            #[serde(default, skip_serializing_if = "is_default")] align: Option<u32>,
            #[serde(default, skip_serializing_if = "is_default")] packed: bool,
        }

        /// A function, or a variable that lasts as long as the program. With no `init` it is zero.
        struct Global {
            name: Var,
            /// What the linker calls it.
            symbol: Symbol,
            ty: Type,
            linkage: Linkage,
            #[serde(default, skip_serializing_if = "is_default")] align: Option<u32>,
            #[serde(default, skip_serializing_if = "is_default")] flags: Flags,
            #[serde(default, skip_serializing_if = "is_default")] linking: Linking,
            #[serde(default, skip_serializing_if = "is_default")] init: Option<Init>,
            #[serde(default)] span: Span,
        }
        enum Linkage { Imported, Exported, Private }

        /// The code of the global with this name.
        struct Function {
            name: Var,
            params: Vec<Binding>,
            #[serde(default, skip_serializing_if = "is_default")] variadic: bool,
            result: Type,
            locals: Vec<Binding>,
            /// The labels whose addresses are taken. The first has the address 1, and so on.
            #[serde(default, skip_serializing_if = "is_default")] addressed_labels: Vec<Ident>,
            body: Block,
            #[serde(default)] span: Span,
            /// The span of its closing brace.
            #[serde(default)] end_span: Span,
        }
        struct Binding {
            name: Var,
            ty: Type,
            #[serde(default, skip_serializing_if = "is_default")] align: Option<u32>,
        }

        enum Init {
            /// A scalar, a record, or as much of a `Str` as fits an array.
            Whole { value: Box<Expr> },
            /// Some elements or members. The others are zero.
            Parts { parts: Vec<Part> },
        }
        struct Part { index: u64, init: Init }

        enum StmtKind {
            -Declare, -Define, -Assert,
            /// Gives a local its first value.
            Initialise { name: Var, init: Init },
            /// Starts the scope of a variable or a `typedef` whose type holds a variable length. No
            /// jump leads into the rest of this block. A variable-length array gets its storage here.
            Introduce { name: Var },
            /// Has `action` evaluated on every way out of the rest of this block.
            Defer { action: Expr },
        }

        struct Expr { #[passed] ty: Type }
        enum ExprKind {
            -Integer, -Floating, -Text, -Increment, -Index, -Member, -Cast, -SizeOf, -SizeOfType,
            -AlignOf, -AlignOfExpr, -IsConstant, -CompoundLiteral, -Generic, -VaArg,
            -OrElse, -Range, -LabelAddress,
            /// An integer or a pointer, extended to 64 bits as its type says.
            /// Both types of 128 bits extend its sign further.
            Int { value: i64 },
            /// An integer of 128 bits that no `Int` can stand for.
            Int128 { high: i64, low: u64 },
            /// The bits of a `double`, which the type holds exactly.
            Float { bits: u64 },
            /// An array that holds these bytes.
            Str { value: Bytes },
            /// The address of a `Var` that is a global, or of a `Str`, plus some bytes.
            Address { base: Box<Expr>, offset: i64 },
            /// A record's member, by its position. A bit-field has the type that it computes in.
            Field { base: Box<Expr>, index: u32 },
            Convert { operand: Box<Expr> },
            /// An object with no name.
            Literal { init: Init },
            /// Takes the next argument from a `va_list`.
            NextArg { list: Box<Expr> },
        }
    }

    /// Typed C in which a value selects at most one arm of a `Dispatch`.
    ///
    /// The rules of `c-typed` hold, and no two arms have the same value, or both none.
    pub mod cased extends typed {
        struct Program {}
    }

    /// Typed C in which every conversion is a `Convert`.
    ///
    /// The rules of `c-cased` hold, and each operand has just the type that its context needs, but
    /// for qualifiers. Only an `Update` still converts, from and to the type of its target.
    pub mod converted extends cased {
        struct Program {}
    }

    /// Typed C in which globals start from values that the linker can work out.
    ///
    /// The rules of `c-converted` hold, and each value in the `init` of a global is an `Int`, an
    /// `Int128`, a `Float`, a `LongFloat`, a `Str` or an `Address`.
    pub mod evaluated extends converted {
        struct Program {}
    }

    /// Typed C without what its headers brought in vain.
    ///
    /// The rules of `c-evaluated` hold, and each global is exported, `used` or mentioned somewhere.
    pub mod needed extends evaluated {
        struct Program {}
    }

    /// The C that sic can compile.
    ///
    /// The rules of `c-needed` hold, and:
    ///
    /// - There is no `Asm`.
    /// - No record that is aligned past 16 bytes is passed or returned.
    /// - The globals take at most 900 MiB, and a function's objects at most 64 MiB.
    pub mod supported extends needed {
        struct Program {}
    }

    /// C in which an initialiser is a list of values, each with its offset in the object.
    ///
    /// The rules of `c-supported` hold. Pieces are in order, and do not overlap. A `long double` is
    /// only copied, passed and returned, as a record is.
    pub mod flat extends supported {
        enum StmtKind { -Introduce, -Defer, -Asm, -Assembly, -ComputedGoto }
        -AsmOperand;
        enum ExprKind { -Int128 }
        enum Init {
            -Whole, -Parts,
            /// What no piece covers is zero.
            Pieces { pieces: Vec<Piece> },
        }
        -Part;
        struct Piece { spot: Spot, value: Expr }

        /// Where a part lies inside an object.
        struct Spot {
            offset: u64,
            #[serde(default, skip_serializing_if = "is_default")] bits: Option<Bits>,
            /// Whether it is in a union, and so may be read as another type than it was written.
            #[serde(default, skip_serializing_if = "is_default")] in_union: bool,
        }
        /// A bit-field, which starts `shift` bits into its first byte.
        #[derive(Copy)]
        struct Bits { shift: u8, width: u8, signed: bool }
    }

    /// C in which members are offsets, and pointers count in bytes.
    ///
    /// The rules of `c-flat` hold, and only pointers to bytes are subtracted from each other.
    pub mod low extends flat {
        enum ExprKind {
            -Field,
            /// A part of a record.
            Within { base: Box<Expr>, spot: Spot },
        }
    }

    /// Every tree language of C at once, for the tools that serve them all.
    pub mod any unites
        surface, resolved, labelled, jumping, typed, cased, converted, evaluated, needed,
        supported, flat, low
    {
        type Var = Ident;
    }
}
