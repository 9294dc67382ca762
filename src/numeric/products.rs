//! Σ aₖbₖ in arbitrary precision, which is nearly all of a Cholesky factorisation.
//!
//! The sum is kept in fixed point under its largest term, and each product is worked out only as far down as the sum
//! goes. That is half the words of the largest product, and few or none of a small one.

use astro_float_num::{BigFloat, NAN, Sign, WORD_BIT_SIZE as BITS, Word};

/// Words below those that are asked for. The carries that are left out spoil one, and a little of the next.
const GUARD: usize = 2;

/// Without the zeros at its low end, which pad a short number.
fn trimmed(words: &[Word]) -> &[Word] {
    &words[words.iter().take_while(|&&word| word == 0).count()..]
}

/// Fills `top` with the leading words of a·b. The lowest word comes first in each.
fn leading_words(a: &[Word], b: &[Word], top: &mut [Word]) {
    let (whole, mut sum) = (a.len() + b.len(), 0u128);
    let (below, top) = top.split_at_mut(top.len().saturating_sub(whole));
    below.fill(0);
    for (column, word) in (whole - top.len()..).zip(top) {
        let (first, end, mut carries) = ((column + 1).saturating_sub(b.len()), a.len().min(column + 1), 0u64);
        for (&p, &q) in a[first..end].iter().zip(b[column + 1 - end..column + 1 - first].iter().rev()) {
            let (next, is_over) = sum.overflowing_add(u128::from(p) * u128::from(q));
            (sum, carries) = (next, carries + u64::from(is_over));
        }
        *word = sum as Word;
        sum = sum >> BITS | u128::from(carries) << (128 - BITS);
    }
}

/// The words of `sign` times a sum whose carries are still to be made; `None` if that is negative.
fn carried(sums: &[i128], sign: i128) -> Option<Vec<Word>> {
    let mut carry = 0;
    let word = |own: &i128| {
        let total = sign * own + carry;
        carry = total >> BITS;
        total as Word
    };
    let words = sums.iter().map(word).collect();
    (carry >= 0).then_some(words)
}

/// Good to `bits` bits of the largest product.
pub fn sum_of_products<'a>(pairs: impl Iterator<Item = [&'a BigFloat; 2]>, bits: usize) -> BigFloat {
    let mut terms = Vec::with_capacity(pairs.size_hint().0);
    for [p, q] in pairs {
        let Some((a, b)) = p.as_raw_parts().zip(q.as_raw_parts()) else { return NAN };
        terms.extend((!p.is_zero() && !q.is_zero()).then_some((
            trimmed(a.0),
            trimmed(b.0),
            a.2 == b.2,
            i64::from(a.3) + i64::from(b.3),
        )));
    }
    let (largest, width) = (terms.iter().map(|term| term.3).max().unwrap_or(0), bits / BITS + GUARD);
    // One more word on top takes the carries.
    let (mut sums, mut product) = (vec![0i128; width + 1], vec![0; width + 1]);
    for (a, b, is_positive, exponent) in terms {
        let drop = (largest - exponent) as usize;
        let kept = width.saturating_sub(drop / BITS);
        leading_words(a, b, &mut product[..kept]);
        product[kept] = 0;
        for (sum, pair) in sums.iter_mut().zip(product[..=kept].windows(2)) {
            let word = i128::from(((u128::from(pair[1]) << BITS | u128::from(pair[0])) >> (drop % BITS)) as Word);
            *sum += if is_positive { word } else { -word };
        }
    }
    let signed = |(factor, sign)| {
        Some(BigFloat::from_words(&carried(&sums, factor)?, sign, (largest + BITS as i64).try_into().ok()?))
    };
    [(1, Sign::Pos), (-1, Sign::Neg)].into_iter().find_map(signed).unwrap_or(NAN)
}
