//! What every term answers.

use crate::numeric::pack::Pack;

/// How many sets of parameters a sum takes through the data together.
pub const LANES: usize = 8;
pub type Lanes = Pack<LANES>;

/// What a parameter does. All are positive, and are searched in their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Variance,
    /// One of a term's lengthscales, counted from 0.
    Lengthscale(usize),
    /// Matérn's ν.
    Order,
    Nugget,
    /// One that only this kind of term has, by its name there.
    Own(&'static str),
}

/// How a state moves across a gap: z ← D·U·z + noise. Each term appends its own block.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// The diagonal of D.
    pub decays: Vec<Lanes>,
    /// The entries of U above its unit diagonal, row by row.
    pub shears: Vec<(usize, usize, Lanes)>,
    /// The entries of the noise's covariance, on and below the diagonal.
    pub noise: Vec<(usize, usize, Lanes)>,
}

impl Transition {
    pub fn clear(&mut self) {
        self.decays.clear();
        self.shears.clear();
        self.noise.clear();
    }
}

/// Some of a covariance's terms, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms(u32);

impl Terms {
    pub const ALL: Self = Self(u32::MAX);

    pub fn only(term: usize) -> Self {
        Self(1 << term)
    }

    pub fn has(self, term: usize) -> bool {
        self.0 >> term & 1 == 1
    }
}

/// Times are measured from the start of the process. `own` holds the parameters in the order of [`Part::visit`], one
/// set in each lane, so that `self` gives only the term's structure.
pub trait Part {
    /// A fixed name for programs.
    fn kind(&self) -> String;
    /// The name for people.
    fn title(&self) -> String;
    /// Hands each parameter to `visitor`, which may change it.
    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64));
    /// How many numbers make the term Markov along one input, if any do.
    fn states(&self) -> Option<usize>;
    /// Appends the step across `gap` at this `variance`. Without a gap, its noise is the state's covariance at the start.
    fn step(&self, variance: Lanes, own: &[Lanes], gap: Option<f64>, transition: &mut Transition);

    /// Whether a step moves or correlates one of its states with another. If not, the filter has less to do.
    fn mixes_states(&self) -> bool {
        true
    }

    /// How much each of its states adds to f at `time`. `weights` starts as the first alone.
    fn load(&self, _own: &[Lanes], _time: f64, _weights: &mut [Lanes]) {}

    /// The covariance of two times, for a dense solver. Kernels have their entries in `gp::entries`.
    fn between(&self, _s: f64, _t: f64) -> Option<f64> {
        None
    }
}
