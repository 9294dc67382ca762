//! A lengthscale that varies along an input: k(w(x) − w(x′)) for a rising map w, so that λ(x) = λ/w′(x).

/// w along one input. Its log slope runs straight from knot to knot, and it leaves the data's two ends in place.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Stretch {
    pub input: usize,
    /// Rising, with one more beyond each end of the data.
    knots: Vec<f64>,
    log_rates: Vec<f64>,
    /// w at each knot.
    images: Vec<f64>,
}

/// ∫ exp(a + (b − a)·t) dt from 0 to `share`.
fn integral(a: f64, b: f64, share: f64) -> f64 {
    let rise = (b - a) * share;
    a.exp() * share * if rise == 0.0 { 1.0 } else { rise.exp_m1() / rise }
}

impl Stretch {
    /// From two or more rising knots that span the data, and the log slopes there, up to a constant.
    ///
    /// Nothing shows that a long λ lasts beyond the data, so there it returns to the average within a third of their span.
    pub fn new(input: usize, knots: &[f64], log_rates: &[f64]) -> Self {
        let (last, span) = (knots.len() - 1, knots[knots.len() - 1] - knots[0]);
        let piece = |x: &[f64], rates: &[f64], k: usize| (x[k + 1] - x[k]) * integral(rates[k], rates[k + 1], 1.0);
        let level = ((0..last).map(|k| piece(knots, log_rates, k)).sum::<f64>() / span).ln();
        let inner: Vec<f64> = log_rates.iter().map(|own| own - level).collect();
        let log_rates = [&[inner[0].max(0.0)], &inner[..], &[inner[last].max(0.0)]].concat();
        let knots = [&[knots[0] - span / 3.0], knots, &[knots[last] + span / 3.0]].concat();
        let mut images = vec![knots[1] - piece(&knots, &log_rates, 0), knots[1]];
        (1..=last + 1).for_each(|k| images.push(images[k] + piece(&knots, &log_rates, k)));
        Self { input, knots, log_rates, images }
    }

    /// The knot at or before x, and the share of the way from it to the next; `None` outside them all.
    fn locate(&self, x: f64) -> (usize, Option<f64>) {
        let next = self.knots.partition_point(|&knot| knot <= x);
        let share = || (x - self.knots[next - 1]) / (self.knots[next] - self.knots[next - 1]);
        (next.saturating_sub(1), (1..self.knots.len()).contains(&next).then(share))
    }

    pub fn at(&self, x: f64) -> f64 {
        let (k, share) = self.locate(x);
        self.images[k]
            + match share {
                Some(share) => {
                    (self.knots[k + 1] - self.knots[k]) * integral(self.log_rates[k], self.log_rates[k + 1], share)
                }
                None => (x - self.knots[k]) * self.log_rates[k].exp(),
            }
    }

    /// The lengthscale at x, as a multiple of λ.
    pub fn lengthscale(&self, x: f64) -> f64 {
        let (k, share) = self.locate(x);
        (-self.log_rates[k] - share.map_or(0.0, |share| share * (self.log_rates[k + 1] - self.log_rates[k]))).exp()
    }

    /// Where among the data the lengthscale is shortest and longest, each with its multiple of λ.
    pub fn extremes(&self) -> [(f64, f64); 2] {
        let mut all: Vec<(f64, f64)> =
            self.knots[1..self.knots.len() - 1].iter().map(|&x| (x, self.lengthscale(x))).collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        [all[0], all[all.len() - 1]]
    }
}

/// A stretch for each input that has one.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Warp(pub Vec<Stretch>);

impl Warp {
    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    pub fn along(&self, input: usize) -> Option<&Stretch> {
        self.0.iter().find(|own| own.input == input)
    }

    pub fn at(&self, input: usize, x: f64) -> f64 {
        self.along(input).map_or(x, |own| own.at(x))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_map_keeps_the_ends_and_its_slope_is_one_over_the_lengthscale() {
        let stretch = Stretch::new(0, &[2.0, 3.0, 7.0, 8.0], &[0.3, 2.0, 2.0, -1.5]);
        assert!(stretch.at(2.0) == 2.0 && (stretch.at(8.0) - 8.0).abs() < 1e-14);
        for x in crate::numeric::spaced(-3.0, 14.0, 200) {
            let slope = (stretch.at(x + 1e-6) - stretch.at(x - 1e-6)) / 2e-6;
            assert!((slope * stretch.lengthscale(x) - 1.0).abs() < 1e-5, "{x}");
        }
        assert!(stretch.lengthscale(8.0) > 10.0 && stretch.lengthscale(11.0) == 1.0);
    }
}
