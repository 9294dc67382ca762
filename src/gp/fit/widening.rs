//! Widening a band ahead by what its own backtest shows.

/// No forecast counts for a larger z² than this, so that one shock does not set the band.
const MOST_SQUARED: f64 = 6.25;
/// The earliest forecast counts for e⁻² of the latest, since a series' errors change.
const FORGETTING: f64 = 2.0;
/// The model's own word counts for this many independent forecasts.
const TRUST: f64 = 3.0;

/// One forecast of the backtest.
#[derive(Clone, Copy)]
pub(super) struct Tried {
    /// Where its target lies, and how far ahead that was.
    pub x: f64,
    pub distance: f64,
    pub z: f64,
}

/// The factor on the sd at some distances, in rising order. Between them it runs straight in the logarithm.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Widening(pub Vec<(f64, f64)>);

/// From the forecasts that went up to `horizon`. Only those a whole horizon apart are independent, and few say
/// little, so their excess is shrunk towards none.
fn factor(tried: &[&Tried], horizon: f64) -> f64 {
    let Some((first, last)) = crate::numeric::extent(tried.iter().map(|own| own.x)) else { return 1.0 };
    let mut apart: Vec<usize> = tried.iter().map(|own| ((own.x - first) / horizon) as usize).collect();
    apart.sort_unstable();
    apart.dedup();
    let weights: Vec<f64> =
        tried.iter().map(|own| (FORGETTING * (own.x - last) / (last - first + horizon)).exp()).collect();
    let squares = tried.iter().zip(&weights).map(|(own, weight)| weight * (own.z * own.z).min(MOST_SQUARED));
    let (count, excess) = (apart.len() as f64, squares.sum::<f64>() / weights.iter().sum::<f64>() - 1.0);
    (1.0 + excess.max(0.0) * count / (count + TRUST)).sqrt()
}

impl Widening {
    /// `horizons` rise, and each stands for the forecasts that went further than the last.
    pub(super) fn new(tried: &[Tried], horizons: &[f64]) -> Self {
        let at = |(index, &horizon): (usize, &f64)| {
            let nearest = if index == 0 { 0.0 } else { horizons[index - 1] };
            let own: Vec<&Tried> =
                tried.iter().filter(|own| own.distance > nearest && own.distance <= horizon).collect();
            // Forecasts from a third of a horizon to a whole one go about this far.
            (0.7 * horizon, factor(&own, horizon))
        };
        Self(horizons.iter().enumerate().map(at).collect())
    }

    /// 1 among the data, where `distance` is not positive.
    pub fn at(&self, distance: f64) -> f64 {
        let next = self.0.partition_point(|knot| knot.0 < distance);
        match (next.checked_sub(1).map(|before| self.0[before]), self.0.get(next)) {
            _ if distance <= 0.0 => 1.0,
            (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (distance / a.0).ln() / (b.0 / a.0).ln(),
            (one, other) => one.or(other.copied()).map_or(1.0, |knot| knot.1),
        }
    }

    /// The distance at which it widens most, and by how much.
    pub fn most(&self) -> Option<(f64, f64)> {
        self.0.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
