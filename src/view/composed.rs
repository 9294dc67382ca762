//! What composing a view gives.

use crate::figure::Screen;
use crate::gp::KernelChoice;
use crate::study::parts::Taken;

/// Where λ stands on a screen, for the keys that move it from there.
#[derive(Clone, Debug)]
pub struct LengthscaleCursor {
    pub kernel: KernelChoice,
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
    /// The parts of the fit in view 4.
    pub taken: Option<Taken>,
    /// How many panels there are to choose among, which a comparison repeats for each value.
    pub choices: usize,
}
