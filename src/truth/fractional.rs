//! Exact draws of fractional Brownian motion and its integrals, by circulant embedding.
//!
//! The differences of order ℓ + 1 are stationary, and are drawn with one inverse FFT. The first ℓ values
//! of the path are correlated with all of them. Their cross-covariances go into the same embedding,
//! which makes them exact too: each is a fixed combination of the same normals, plus a remainder.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use realfft::num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner};

use super::functional::{Functional, LagCovariance};
use crate::gp::Error;
use crate::numeric::dot;

/// The normals set aside for the remainders, whatever ℓ is, so that each frequency keeps its own.
const RESERVED: usize = 2;

type Plan = Arc<dyn ComplexToReal<f64>>;

/// Buffers that serve one draw after another: fresh memory costs as much as the FFT.
#[derive(Default)]
pub struct Workspace {
    spectrum: Vec<Complex64>,
    signal: Vec<f64>,
    scratch: Vec<Complex64>,
    /// Plans are costly and large, so the latest small one and the latest large one are kept.
    plans: [Option<Plan>; 2],
}

impl Workspace {
    fn plan(&mut self, len: usize) -> Plan {
        let latest = &mut self.plans[usize::from(len > 1 << 17)];
        latest.take_if(|plan| plan.len() != len);
        latest.get_or_insert_with(|| RealFftPlanner::new().plan_fft_inverse(len)).clone()
    }

    fn fit(&mut self, plan: &Plan) {
        self.spectrum.resize(plan.complex_len(), Complex64::default());
        self.signal.resize(plan.len(), 0.0);
        self.scratch.resize(plan.get_scratch_len(), Complex64::default());
    }

    fn transform(&mut self, plan: &Plan) {
        let last = self.spectrum.len() - 1;
        (self.spectrum[0].im, self.spectrum[last].im) = (0.0, 0.0);
        plan.process_with_scratch(&mut self.spectrum, &mut self.signal, &mut self.scratch)
            .expect("the buffers fit the plan");
    }

    /// The Fourier transform of a covariance over lags −M to M. With its even part as the real and its
    /// odd part as the imaginary input, the inverse transform gives Re + Im at m and Re − Im at −m.
    fn spectrum_of(&mut self, covariance: &LagCovariance, plan: &Plan) -> impl Iterator<Item = [f64; 2]> {
        covariance.fill(bytemuck::cast_slice_mut(&mut self.spectrum));
        self.transform(plan);
        let mirrored = self.signal[..1].iter().chain(self.signal.iter().rev());
        self.signal[..self.spectrum.len()]
            .iter()
            .zip(mirrored)
            .map(|(sum, difference)| [(sum + difference) / 2.0, (sum - difference) / 2.0])
    }
}

pub struct Embedding {
    cells: usize,
    /// cells^(−s), which takes a path on the whole numbers to [0, 1].
    size: f64,
    plan: Plan,
    /// The sd of each frequency's real and imaginary part.
    amplitudes: Vec<f64>,
    /// For each of the first ℓ values, its weight on each frequency's two normals.
    loadings: Vec<Vec<[f64; 2]>>,
    /// The Cholesky factor of what the loadings leave of those values' covariance.
    remainder: DMatrix<f64>,
}

/// The least length from `least` on that the FFT is quick at.
fn quick_length(least: usize) -> usize {
    let odd_parts = (0..4).flat_map(|threes| (0..3).map(move |fives| 3usize.pow(threes) * 5usize.pow(fives)));
    odd_parts.map(|odd| odd * least.div_ceil(odd).next_power_of_two().max(2)).min().unwrap_or(least)
}

impl Embedding {
    pub fn new(smoothness: f64, cells: usize, workspace: &mut Workspace) -> Result<Self, Error> {
        const FAILED: Error =
            Error::Unsupported("no exact draw exists for this smoothness at this size; try a nearby smoothness");
        let (integrals, half) = (smoothness as usize, quick_length(cells.max(32)));
        let (plan, difference) = (workspace.plan(2 * half), Functional::difference(integrals));
        workspace.fit(&plan);
        // Frequencies 0 and M are real, and so have all their variance in one normal.
        let share = 1.0 / (4 * half) as f64;
        let steps = LagCovariance::new(smoothness, &difference, &difference);
        let mut amplitudes: Vec<f64> =
            workspace.spectrum_of(&steps, &plan).map(|[power, _]| (power * share).sqrt()).collect();
        if !amplitudes.iter().all(|&amplitude| amplitude > 0.0) {
            return Err(FAILED);
        }
        let starts: Vec<Functional> = (1..=integrals).map(|place| Functional::value(integrals, place as f64)).collect();
        let loadings_of = |start: &Functional| {
            let cross = LagCovariance::new(smoothness, start, &difference);
            let load = |(part, amplitude): ([f64; 2], &f64)| part.map(|part| 2.0 * share * part / amplitude);
            let mut loadings: Vec<[f64; 2]> = workspace.spectrum_of(&cross, &plan).zip(&amplitudes).map(load).collect();
            [0, half].into_iter().for_each(|end| loadings[end] = [loadings[end][0] / SQRT_2, 0.0]);
            loadings
        };
        let loadings: Vec<Vec<[f64; 2]>> = starts.iter().map(loadings_of).collect();
        [0, half].into_iter().for_each(|end| amplitudes[end] *= SQRT_2);
        let left = |i: usize, j: usize| {
            LagCovariance::new(smoothness, &starts[i], &starts[j]).at(0.0)
                - dot(loadings[i].as_flattened(), loadings[j].as_flattened())
        };
        let remainder = DMatrix::from_fn(integrals, integrals, left).cholesky().ok_or(FAILED)?.unpack();
        Ok(Self { cells, size: (cells as f64).powf(-smoothness), plan, amplitudes, loadings, remainder })
    }

    pub fn normals(&self) -> usize {
        RESERVED + 2 * self.amplitudes.len()
    }

    /// Each frequency takes the same two normals whatever s and the grid are, lowest first,
    /// so a path keeps its shape as they change.
    pub fn draw(&self, mut normal: impl FnMut() -> f64, workspace: &mut Workspace) -> Vec<f64> {
        let integrals = self.loadings.len();
        let reserved = DVector::from_fn(RESERVED, |_, _| normal());
        workspace.fit(&self.plan);
        let pairs: &mut [f64] = bytemuck::cast_slice_mut(&mut workspace.spectrum);
        pairs.fill_with(normal);
        let remainders = &self.remainder * reserved.rows(0, integrals);
        let start =
            |j: usize| self.loadings.get(j).map_or(0.0, |loadings| dot(loadings.as_flattened(), pairs) + remainders[j]);
        let (first, second) = (start(0), start(1));
        workspace.spectrum.iter_mut().zip(&self.amplitudes).for_each(|(pair, amplitude)| *pair *= amplitude);
        workspace.transform(&self.plan);
        let differences = &mut workspace.signal[..self.cells];
        for mut running in [second - 2.0 * first, first].into_iter().skip(2 - integrals) {
            differences.iter_mut().for_each(|value| (*value, running) = (running, running + *value));
        }
        let (mut path, mut running) = (Vec::with_capacity(self.cells + 1), 0.0);
        path.push(0.0);
        path.extend(differences.iter().map(|step| {
            running += step;
            running * self.size
        }));
        path
    }
}
