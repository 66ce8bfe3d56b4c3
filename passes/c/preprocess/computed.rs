//! The macros that have no fixed body, such as `__LINE__` and `__has_include`.

use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use super::includes::{Header, Input};
use super::scanner::{Kind, Token, quote};
use super::{Macro, Outcome, Preprocessor, builtins, predefined};

#[derive(Clone, Copy)]
pub enum Computed {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    HasInclude {
        is_next: bool,
    },
    HasBuiltin,
    HasAttribute,
    HasStandardAttribute,
    /// `_Pragma` counts as defined, but is obeyed only when it is about to be written.
    Pragma,
}

const COMPUTED: [(&str, Computed); 16] = [
    ("__LINE__", Computed::Line),
    ("__FILE__", Computed::File),
    ("__FILE_NAME__", Computed::FileName),
    ("__BASE_FILE__", Computed::BaseFile),
    ("__INCLUDE_LEVEL__", Computed::IncludeLevel),
    ("__COUNTER__", Computed::Counter),
    ("__DATE__", Computed::Date),
    ("__TIME__", Computed::Time),
    ("__TIMESTAMP__", Computed::Timestamp),
    ("__has_include", Computed::HasInclude { is_next: false }),
    ("__has_include_next", Computed::HasInclude { is_next: true }),
    ("__has_builtin", Computed::HasBuiltin),
    ("__has_attribute", Computed::HasAttribute),
    ("__has_c_attribute", Computed::HasStandardAttribute),
    ("__has_cpp_attribute", Computed::HasStandardAttribute),
    ("_Pragma", Computed::Pragma),
];

impl<'a> Preprocessor<'a> {
    pub(super) fn define_computed(&mut self) {
        for (name, computed) in COMPUTED {
            let new = Macro::new(name, Some(computed), (self.input.file, 0));
            self.macros.insert(name, Rc::new(new));
        }
    }

    /// The token that replaces such a macro.
    pub(super) fn compute(&mut self, computed: Computed, name: Token<'a>) -> Outcome<Token<'a>> {
        let text = match computed {
            Computed::Pragma => return Ok(name),
            Computed::Line => self.input.line_number(name.offset).to_string(),
            Computed::File => quote(&self.options.map_prefix(self.input.name)),
            Computed::FileName => quote(self.input.name.rsplit('/').next().unwrap_or_default()),
            Computed::BaseFile => {
                let main = self.includers.first().unwrap_or(&self.input);
                quote(&self.options.map_prefix(&main.file.name))
            }
            Computed::IncludeLevel => self.includers.len().to_string(),
            Computed::Counter => {
                self.counter += 1;
                (self.counter - 1).to_string()
            }
            Computed::Date | Computed::Time => {
                let now = time_of_build().map_err(|why| self.mistake(name, why))?;
                let Moment { year, month, day, time, .. } = Moment::at(now);
                let is_date = matches!(computed, Computed::Date);
                quote(&if is_date { format!("{month} {day:2} {year}") } else { time })
            }
            Computed::Timestamp => {
                let path = self.input.file.path.as_ref();
                let changed = path.and_then(|path| path.metadata().ok()?.modified().ok());
                let Moment { year, month, day, weekday, time } =
                    Moment::at(changed.map_or(0, seconds));
                quote(&format!("{weekday} {month} {day:2} {time} {year}"))
            }
            Computed::HasInclude { is_next } => {
                let header = Header::new(self.operand(name, Self::header_from_tokens)?, is_next);
                let found = self.find(&header, self.own_folder())?;
                // sic cannot compile the system's intrinsics, such as those of `immintrin.h`.
                let is_usable = |it: &Input| !(it.is_system && header.name.ends_with("intrin.h"));
                u8::from(found.as_ref().is_some_and(is_usable)).to_string()
            }
            Computed::HasBuiltin => {
                let (_, builtin) = self.operand(name, Self::scoped_name)?;
                u8::from(builtins::exists(builtin)).to_string()
            }
            Computed::HasAttribute | Computed::HasStandardAttribute => {
                let (scope, attribute) = self.operand(name, Self::scoped_name)?;
                let scope = scope.or(matches!(computed, Computed::HasAttribute).then_some("gnu"));
                predefined::attribute_version(scope, attribute).to_string()
            }
        };
        let kind = if text.starts_with('"') { Kind::Str } else { Kind::Number };
        Ok(Token { kind, text: self.keep(&text, name.offset)?, ..name })
    }

    /// Reads the parentheses after `operator`, and has `read` read what is between them.
    pub(super) fn operand<T>(
        &mut self,
        operator: Token<'a>,
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let was_in_arguments = std::mem::replace(&mut self.expansions.is_in_arguments, true);
        if self.next_expanded()?.text == "(" {
            let operand = read(self)?;
            if self.next_expanded()?.text == ")" {
                self.expansions.is_in_arguments = was_in_arguments;
                return Ok(operand);
            }
        }
        Err(self
            .mistake(operator, format!("`{}` takes one operand, in parentheses", operator.text)))
    }

    /// Reads a name such as `packed` or `gnu::packed`.
    fn scoped_name(&mut self) -> Outcome<(Option<&'a str>, &'a str)> {
        let (mut scope, mut name) = (None, self.next_expanded()?);
        if self.is_before(":") {
            scope = Some(name.text);
            for _ in "::".chars() {
                self.next_raw()?;
            }
            name = self.next_expanded()?;
        }
        match name.kind {
            Kind::Name => Ok((scope, name.text)),
            _ => Err(self.mistake(name, "expected a name")),
        }
    }
}

/// Seconds since 1970. A build that is to be reproducible fixes them with `SOURCE_DATE_EPOCH`.
fn time_of_build() -> Result<u64, String> {
    static NOW: LazyLock<u64> = LazyLock::new(|| seconds(SystemTime::now()));
    let Ok(text) = std::env::var("SOURCE_DATE_EPOCH") else { return Ok(*NOW) };
    let given = text.parse().ok().filter(|&seconds| seconds <= END_OF_9999);
    given.ok_or_else(|| format!("`SOURCE_DATE_EPOCH` must be a number from 0 to {END_OF_9999}"))
}

const END_OF_9999: u64 = 253_402_300_799;

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().min(END_OF_9999))
}

/// A date and a time of day, in UTC.
struct Moment {
    year: u64,
    month: &'static str,
    day: u64,
    weekday: &'static str,
    time: String,
}

impl Moment {
    fn at(seconds: u64) -> Moment {
        const MONTHS: [&str; 12] =
            ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
        let time =
            format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        let (mut year, mut month, mut days) = (1970, 0, seconds / 86_400);
        let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(days % 7) as usize];
        loop {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let length =
                [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
            if days < length {
                return Moment { year, month: MONTHS[month], day: days + 1, weekday, time };
            }
            days -= length;
            month = (month + 1) % 12;
            year += u64::from(month == 0);
        }
    }
}
