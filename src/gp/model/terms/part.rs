//! What every term answers.

/// What a parameter does. All are positive, and are searched in their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Variance,
    /// One of a term's lengthscales, counted from 0.
    Lengthscale(usize),
    /// Matérn's ν.
    Order,
    Nugget,
}

pub trait Part {
    /// A fixed name for programs.
    fn kind(&self) -> String;
    /// The name for people.
    fn title(&self) -> String;
    /// Hands each parameter to `visitor`, which may change it.
    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64));
}
