//! What has been worked out for a gap and some covariances, in case they come again.
//!
//! On a grid the covariances soon repeat but for rounding, and they are nearly all of a pass's work.

use super::ldl::Ldl;

const SLOT_BITS: u32 = 8;
const SLOTS: usize = 1 << SLOT_BITS;

pub struct Entry<const D: usize, const K: usize, V> {
    pub gap: f64,
    pub covariances: [Ldl<D, 1>; K],
    pub value: V,
}

pub struct Memo<const D: usize, const K: usize, V> {
    pub entries: Vec<Entry<D, K, V>>,
    /// The latest entry with each hash.
    slots: [u16; SLOTS],
}

impl<const D: usize, const K: usize, V> Memo<D, K, V> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), slots: [0; SLOTS] }
    }

    /// The index of the entry for this gap and these covariances, on which alone `work` may depend.
    #[inline(always)]
    pub fn find(&mut self, gap: f64, covariances: [&Ldl<D, 1>; K], work: impl FnOnce() -> V) -> usize {
        let bits = covariances.iter().fold(0u64, |bits, own| bits.rotate_left(31) ^ own.fingerprint());
        // Fibonacci hashing.
        let slot = &mut self.slots[(bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        let is_known = match self.entries.get(usize::from(*slot)) {
            Some(entry) => entry.gap == gap && (0..K).all(|k| entry.covariances[k].rounds_to(covariances[k])),
            None => false,
        };
        if !is_known {
            *slot = self.entries.len() as u16;
            self.entries.push(Entry { gap, covariances: covariances.map(|own| *own), value: work() });
        }
        usize::from(*slot)
    }

    /// Its value, for a caller that keeps no indices.
    #[inline(always)]
    pub fn get(&mut self, gap: f64, covariances: [&Ldl<D, 1>; K], work: impl FnOnce() -> V) -> &V {
        if self.entries.len() >= SLOTS {
            self.entries.clear();
        }
        let index = self.find(gap, covariances, work);
        &self.entries[index].value
    }
}
