//! Poisson chances, from which steps in time are made without a subtraction.

use crate::numeric::pack::{INVERSE_FACTORIAL, Pack, decay};

/// Σ uʲ/(first + j)! for j < TERMS.
#[inline(always)]
fn series<const TERMS: usize, const W: usize>(u: Pack<W>, first: usize) -> Pack<W> {
    let mut sum = Pack::splat(INVERSE_FACTORIAL[first + TERMS - 1]);
    for j in (0..TERMS - 1).rev() {
        sum = sum * u + INVERSE_FACTORIAL[first + j];
    }
    sum
}

/// For a Poisson count of mean u: the chance of k, and of more than k, which is P(k + 1, u), for k < `count`.
#[inline(always)]
pub fn poisson<const W: usize>(u: Pack<W>, count: usize) -> ([Pack<W>; 5], [Pack<W>; 5]) {
    let (mut exactly, mut more) = ([Pack::ONE; 5], [Pack::ZERO; 5]);
    let (mut power, mut head) = (u, Pack::ONE);
    for k in 1..count {
        exactly[k] = power * INVERSE_FACTORIAL[k];
        head = head + exactly[k];
        power = power * u;
    }
    let (damping, tail) = if u.all_below(0.125) {
        let tail = power * if u.all_below(0.004) { series::<6, W>(u, count) } else { series::<10, W>(u, count) };
        let damping = Pack::ONE / (head + tail);
        (damping, damping * tail)
    } else {
        let damping = u.map(decay);
        (damping, u.choose(1.5, damping * power * series::<20, W>(u, count), Pack::ONE - damping * head))
    };
    more[count - 1] = tail;
    for k in (0..count).rev() {
        exactly[k] = exactly[k] * damping;
        if k > 0 {
            more[k - 1] = more[k] + exactly[k];
        }
    }
    (exactly, more)
}
