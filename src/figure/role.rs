//! What things are, and text whose parts say so.

/// What a thing is, which each medium turns into a colour or a symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Plain,
    Strong,
    Dim,
    Frame,
    Band,
    /// A narrower band inside another, from 0 for the widest.
    Fan(usize),
    Unscaled,
    Ml,
    Cv,
    Icv,
    Matched,
    /// An exact curve, or a posterior mean.
    Exact,
    Float,
    DataFit,
    LogDet,
    Fault,
    Sound,
    /// A known truth, or its error.
    Truth,
    /// The truth where it is outside the band.
    Miss,
    /// What was pinned under other settings.
    Ghost,
    /// One of several compared values, from 0.
    Nth(usize),
    /// A class of a heat map, from the lowest.
    Heat(Ramp, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ramp {
    /// Nine classes from blue through white to red.
    Diverging,
    /// Seven classes from bright to faint.
    Sequential,
    /// The same from faint to bright.
    Rising,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub role: Role,
}

impl Role {
    pub fn is_bold(self) -> bool {
        matches!(self, Self::Strong | Self::Fault | Self::Sound)
    }

    pub fn span(self, text: impl Into<String>) -> Span {
        Span { text: text.into(), role: self }
    }
}

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Role::Plain.span(text)
    }
}

/// Spans that flow as one paragraph.
pub type Text = Vec<Span>;
