//! Random C types, most of them small enough for registers, and values for them.

use std::fmt::Write;
use std::rc::Rc;

use crate::x86_native::generate::Random;

/// Those from `int` on pass through `...` unchanged.
const SCALARS: [&str; 16] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "float",
    "float",
    "int",
    "unsigned",
    "long",
    "char *",
    "double",
    "double",
    "long double",
    "__int128",
];
const FIRST_PROMOTED: usize = 8;

#[derive(Clone)]
pub enum Type {
    Scalar(&'static str),
    Record(Rc<Record>),
}

pub struct Record {
    name: String,
    is_union: bool,
    members: Vec<Member>,
}

enum Member {
    Plain(Type),
    Array(Type, usize),
    /// An unsigned bit-field of this width.
    Bits(usize),
    /// A bit-field with no name.
    Gap,
}

/// The structs and unions that have been made.
#[derive(Default)]
pub struct Types {
    pub definitions: String,
    /// Whether to leave out `__int128`, which no function can return on Windows.
    is_for_windows: bool,
    count: usize,
}

impl Types {
    pub fn for_windows() -> Types {
        Types { is_for_windows: true, ..Types::default() }
    }

    pub fn any(&mut self, depth: u32, is_promoted: bool, random: &mut Random) -> Type {
        if depth == 0 || random.below(4) < 4 - depth as usize {
            let first = if is_promoted { FIRST_PROMOTED } else { 0 };
            let end = SCALARS.len() - usize::from(self.is_for_windows);
            return Type::Scalar(random.pick(&SCALARS[first..end]));
        }
        let (is_union, mut body, mut members) = (random.below(4) == 0, String::new(), Vec::new());
        for at in 0..random.pick(&[1, 1, 2, 2, 2, 3, 4]) {
            let (ty, length) =
                (self.any(depth - 1, false, random), random.pick(&[1, 2, 3, 3, 5, 7, 11, 30]));
            let (unit, most) = random.pick(&[("char", 8), ("int", 32), ("long long", 64)]);
            let (name, width) = (ty.name().to_owned(), 1 + random.below(most));
            let (member, text) = match random.below(16) {
                0..=2 if matches!(ty, Type::Scalar(_)) => {
                    (Member::Array(ty, length), format!("{name} m{at}[{length}]"))
                }
                3 => (Member::Array(ty, 2), format!("{name} m{at}[2]")),
                4 | 5 => (Member::Bits(width), format!("unsigned {unit} m{at} : {width}")),
                6 if at > 0 && !is_union => {
                    (Member::Gap, format!("unsigned {unit} : {}", width - 1))
                }
                7 if at == 0 && random.below(2) == 0 => {
                    (Member::Plain(ty), format!("_Alignas(16) {name} m{at}"))
                }
                _ => (Member::Plain(ty), format!("{name} m{at}")),
            };
            write!(body, " {text};").unwrap();
            members.push(member);
        }
        self.count += 1;
        let name = format!("{} t{}", if is_union { "union" } else { "struct" }, self.count);
        writeln!(self.definitions, "{name} {{{body} }};").unwrap();
        Type::Record(Rc::new(Record { name, is_union, members }))
    }
}

impl Type {
    pub fn name(&self) -> &str {
        match self {
            Type::Scalar(name) => name,
            Type::Record(record) => &record.name,
        }
    }

    /// Each scalar in the object at `place`, with a value for it. A union has those of one member.
    pub fn scalars(&self, place: &str, random: &mut Random) -> Vec<(String, String)> {
        let record = match self {
            Type::Record(record) => record,
            Type::Scalar(name @ ("float" | "double")) => {
                return vec![(place.into(), format!("({name}){}.3", random.next() as i16))];
            }
            Type::Scalar("long double") => {
                return vec![(place.into(), format!("{}.3L", random.next() as i16))];
            }
            Type::Scalar("__int128") => {
                let (high, low) = (random.next() >> 1, random.next());
                return vec![(place.into(), format!("((__int128){high} << 64 | {low}ul)"))];
            }
            Type::Scalar(name) => {
                return vec![(place.into(), format!("({name}){:#x}ul", random.next()))];
            }
        };
        let chosen = random.below(record.members.len());
        let mut scalars = Vec::new();
        for (at, member) in record.members.iter().enumerate() {
            let place = format!("{place}.m{at}");
            match member {
                _ if record.is_union && at != chosen => {}
                Member::Plain(ty) => scalars.extend(ty.scalars(&place, random)),
                Member::Array(ty, length) => {
                    for index in if *length > 3 {
                        vec![0, length / 2, length - 1]
                    } else {
                        (0..*length).collect()
                    } {
                        scalars.extend(ty.scalars(&format!("{place}[{index}]"), random));
                    }
                }
                Member::Bits(width) => {
                    scalars.push((place, format!("{}ul", random.next() >> (64 - width))))
                }
                Member::Gap => {}
            }
        }
        scalars
    }
}
