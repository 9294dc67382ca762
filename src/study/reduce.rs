//! Thinning a long series for a chart without losing its spikes.

/// About the pixel columns of a large chart.
pub const BUCKETS: usize = 768;

/// Splits `items` into about `buckets` runs, and keeps those of least and greatest value in each, in order.
pub fn extremes(
    items: impl ExactSizeIterator<Item = usize>,
    buckets: usize,
    value: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let (run, mut items, mut kept) = (items.len().div_ceil(buckets).max(2), items, Vec::new());
    while let Some(first) = items.next() {
        let (mut low, mut high) = ((first, value(first)), (first, value(first)));
        for item in items.by_ref().take(run - 1) {
            let seen = (item, value(item));
            if seen.1 < low.1 {
                low = seen;
            } else if seen.1 >= high.1 {
                high = seen;
            }
        }
        kept.push(low.0.min(high.0));
        kept.extend((low.0 != high.0).then_some(low.0.max(high.0)));
    }
    kept
}
