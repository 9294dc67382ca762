//! A vector over the state, in cache lines of eight doubles: eight states of one lane, or one state of eight lanes.
//! The same loops over whole lines then serve both, with one SIMD operation for each.

use crate::gp::model::terms::{LANES, Lanes};
use crate::numeric::pack::Pack;
pub use crate::numeric::pack::one_at_a_time;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Line(pub Lanes);

/// Room for this many states of `W` lanes. What is left of the last line stays 0.
pub fn zeros<const W: usize>(states: usize) -> Vec<Line> {
    vec![Line(Pack::ZERO); (states * W).div_ceil(LANES)]
}

#[inline(always)]
pub fn get<const W: usize>(vector: &[Line], state: usize) -> Pack<W> {
    let (line, mut value) = (&vector[state * W / LANES].0.0, Pack::ZERO);
    value.0.copy_from_slice(&line[state * W % LANES..][..W]);
    value
}

#[inline(always)]
pub fn set<const W: usize>(vector: &mut [Line], state: usize, value: Pack<W>) {
    vector[state * W / LANES].0.0[state * W % LANES..][..W].copy_from_slice(&value.0);
}

/// State `to` gains `factor` times state `from`.
#[inline(always)]
pub fn shear<const W: usize>(vector: &mut [Line], to: usize, from: usize, factor: Pack<W>) {
    set(vector, to, get::<W>(vector, to) + factor * get::<W>(vector, from));
}

/// One number for each lane, repeated to fill a line.
#[inline(always)]
pub fn spread<const W: usize>(value: Pack<W>) -> Lanes {
    let mut line = Pack::ZERO;
    for lane in 0..LANES {
        line.0[lane] = value.0[lane % W];
    }
    line
}

#[inline(always)]
pub fn inner<const W: usize>(a: &[Line], b: &[Line]) -> Pack<W> {
    let (mut sums, mut total) = (Pack::ZERO, Pack::ZERO);
    for (a, b) in a.iter().zip(b) {
        sums = sums + a.0 * b.0;
        one_at_a_time();
    }
    total.0.copy_from_slice(&sums.0[..W]);
    for lane in W..LANES {
        total.0[lane % W] += sums.0[lane];
    }
    total
}

/// Each line of `vector` becomes `rule` of it and the same line of `other`.
#[inline(always)]
pub fn combine(vector: &mut [Line], other: &[Line], rule: impl Fn(Lanes, Lanes) -> Lanes) {
    for (own, other) in vector.iter_mut().zip(other) {
        own.0 = rule(own.0, other.0);
        one_at_a_time();
    }
}

/// sums += factor·values.
#[inline(always)]
pub fn add_multiple<const W: usize>(sums: &mut [Line], factor: Pack<W>, values: &[Line]) {
    let factor = spread(factor);
    combine(
        sums,
        values,
        #[inline(always)]
        |sum, value| sum + factor * value,
    );
}
