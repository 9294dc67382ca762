//! A Matérn process of half-integer order as a state that moves across a gap: z ← A·z + noise of covariance Q.
//!
//! For Matérn ν = p + ½ the state is (f, (∂+1)f, …, (∂+1)ᵖf) in the time u = √(2ν)·gap/λ. With P the
//! regularised incomplete gamma function,
//!
//! A_ij = e⁻ᵘ·u^(j−i)/(j−i)!  and  Q_ij = p!²/(2p)!·(2p−i−j)!/((p−i)!(p−j)!)·2^(i+j)·P(2p−i−j+1, 2u).

// Index loops over arrays of constant size unroll, and read like the formulas.
#![allow(clippy::needless_range_loop)]

use super::poisson::poisson;
use crate::numeric::pack::Pack;

const FACTORIAL: [f64; 5] = [1.0, 1.0, 2.0, 6.0, 24.0];

pub struct MaternStep<const D: usize, const W: usize> {
    /// A_ij = `transition[j − i]`.
    pub transition: [Pack<W>; D],
    /// (A − I)·κ, where κ is the state of the constant 1.
    pub drift: [Pack<W>; D],
    /// Q, on and below its diagonal.
    pub noise: [[Pack<W>; D]; D],
}

impl<const D: usize, const W: usize> MaternStep<D, W> {
    /// An infinite u gives the stationary covariance.
    #[inline(always)]
    pub fn across(u: Pack<W>) -> Self {
        let p = D - 1;
        let (exactly, more) = poisson(u.choose(1e3, u, Pack::splat(1e3)), 2 * p + 1);
        // P(k + 1, 2u) is the chance that two such counts add up to more than k.
        let mut twice = more;
        for k in 0..=2 * p {
            for j in 0..=k {
                twice[k] = twice[k] + exactly[j] * more[k - j];
            }
        }
        let (mut transition, mut drift, mut noise) = ([Pack::ZERO; D], [Pack::ZERO; D], [[Pack::ZERO; D]; D]);
        for i in 0..D {
            transition[i] = exactly[i];
            drift[i] = more[p - i] * -1.0;
            for j in 0..=i {
                let above = FACTORIAL[p] * FACTORIAL[p] * FACTORIAL[2 * p - i - j] * f64::from(1 << (i + j));
                noise[i][j] = twice[2 * p - i - j] * (above / (FACTORIAL[2 * p] * FACTORIAL[p - i] * FACTORIAL[p - j]));
            }
        }
        Self { transition, drift, noise }
    }
}
