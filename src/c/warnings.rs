//! What C's passes say about a program that they can compile although it looks wrong, or although
//! ISO C forbids it.
//!
//! A pass names the [kind](Warning) of what it has found. Whether that is passed over in silence,
//! shown, or fails the build depends on gcc's options, such as `-Wall` and `-pedantic-errors`.
//! A [region](Region) of the source may add options of its own.

mod kinds;
mod options;

pub use kinds::Warning;
use options::Treatment;
pub use options::{Region, WarningSettings};

use sic_core::framework::{Context, Diagnostic, Pos, Severity, Span, Warnings};

use crate::CSettings;

/// Gives the warnings of one pass. It does not borrow the context.
#[derive(Clone)]
pub struct Warner {
    settings: WarningSettings,
    is_c89: bool,
    is_c23: bool,
    warnings: Warnings,
}

impl Warner {
    pub fn new(cx: &Context) -> Warner {
        let CSettings { permissive, standard, .. } = cx.settings.get();
        let is_c89 = matches!(standard.as_deref(), Some("89" | "90"));
        let mut settings: WarningSettings = cx.settings.get();
        if permissive || is_c89 {
            settings.warning_options.push("-fpermissive".to_owned());
        }
        Warner {
            settings,
            is_c89,
            is_c23: cx.settings.get::<CSettings>().is_c23(),
            warnings: cx.warnings.clone(),
        }
    }

    /// Notes a form that ISO C lacks. It is mentioned only with `-pedantic`.
    pub fn extension(&self, span: Span, message: impl Into<String>) {
        self.warn(Warning::PEDANTIC, span, message);
    }

    /// Notes a form that C23 has added, which is an extension of the earlier standards.
    pub fn since_c23(&self, span: Span, message: impl Into<String>) {
        if !self.is_c23 {
            self.extension(span, message);
        }
    }

    /// Notes a broken rule of ISO C that gcc lets pass with a warning that has no name.
    pub fn violation(&self, span: Span, message: impl Into<String>) {
        self.warn(Warning::VIOLATION, span, message);
    }

    /// Gives a warning that has only a message and a place.
    pub fn warn(&self, kind: Warning, span: Span, message: impl Into<String>) {
        self.report(kind, Diagnostic::warning(message).label(span, ""));
    }

    /// Gives a warning, with the severity that the options choose at its first label.
    pub fn report(&self, kind: Warning, mut diagnostic: Diagnostic) {
        let place = diagnostic.labels.first().map_or(Pos::NONE, |label| label.span.start);
        // What has no place is the compiler's own, such as the declaration of a built-in.
        if place == Pos::NONE {
            return;
        }
        let (severity, option) = match self.treatment(kind, self.settings.region_at(place)) {
            Treatment::Silent => return,
            Treatment::Warning => (Severity::Warning, Some("-W")),
            Treatment::ErrorByDefault => (Severity::Error, Some("-W")),
            Treatment::ErrorOnRequest => (Severity::Error, Some("-Werror=")),
            Treatment::PedanticError => (Severity::Error, None),
        };
        diagnostic.severity = severity;
        match (option, kind.name) {
            (None, _) | (Some("-W"), "") => {}
            (Some(_), "") => diagnostic.message += " [-Werror]",
            (Some(option), name) => diagnostic.message += &format!(" [{option}{name}]"),
        }
        self.warnings.add(diagnostic);
    }

    /// Whether the program is in C89, which allowed some of what later standards forbid.
    pub fn is_c89(&self) -> bool {
        self.is_c89
    }

    /// Whether a warning of this kind would be given anywhere. If not, a pass need not look.
    pub fn wants(&self, kind: Warning) -> bool {
        let regions = self.settings.warning_regions.iter().filter(|it| it.may_add_warnings());
        let mut places = std::iter::once(None).chain(regions.map(Some));
        places.any(|region| self.treatment(kind, region) != Treatment::Silent)
    }

    fn treatment(&self, kind: Warning, region: Option<&Region>) -> Treatment {
        let local = region.into_iter().flat_map(|region| &region.options);
        let options = self.settings.warning_options.iter().chain(local);
        Treatment::of(if self.is_c89 { kind.in_c89() } else { kind }, options.map(String::as_str))
    }
}
