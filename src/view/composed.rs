//! What composing a view gives.

use crate::figure::Screen;
use crate::gp::Kernel;

/// Where λ stands on a screen, for the keys that move it from there.
#[derive(Clone, Debug)]
pub struct LengthscaleCursor {
    pub kernel: Kernel,
    /// As given or estimated; a limit has a stand-in.
    pub lengthscales: Vec<f64>,
    /// The one that moves, and the powers of ten between which it may.
    pub slot: usize,
    pub range: (f64, f64),
    pub inputs: usize,
}

pub struct View {
    pub screen: Screen,
    pub cursor: Option<LengthscaleCursor>,
    /// How many panels there are to choose among, which a comparison repeats for each value.
    pub choices: usize,
}
