//! Setting aside a few rows that lie far from all the others.

use statrs::distribution::{Continuous, StudentsT};

use super::attempt::{Attempt, Offer, Workshop};
use super::record::{Mends, Outlier};
use crate::gp::Error;
use crate::gp::error::within_reach;
use crate::gp::model::Mend;
use crate::numeric::stats::{mean, quantile, rms, student_quantile};

/// More than this share of the rows are part of the noise, and so is half as much unless all lie twice as far out
/// as the limit.
const MOST_SHARE: f64 = 0.06;
/// The chance that sound data have a row past the limit.
const FALSE_ALARM: f64 = 0.001;
/// Without noise a large miss is more often a feature of the function, and only this many sds make an outlier.
const WITHOUT_NOISE: f64 = 20.0;
/// The largest go first, since they make their neighbours look bad too.
const PEELS: usize = 5;
/// In log likelihood: by how much outliers must beat Student's t, and what taking them costs.
const BEYOND_TAILS: f64 = 1.0;
const PRICE: f64 = 3.0;

/// The |z| that makes an outlier, from a spread that outliers do not move.
fn limit(attempt: &Attempt, z: &[f64]) -> f64 {
    /// The upper quartile of |z| for a standard normal.
    const QUARTILE: f64 = 1.1503;
    let rows = z.len() as f64;
    let is_exact = attempt.typical_noise_share() < 0.2;
    let multiple = -student_quantile(FALSE_ALARM / (2.0 * rows), rows / 2.0);
    let multiple =
        if is_exact && attempt.response().data.inputs() > 1 { multiple.max(WITHOUT_NOISE) } else { multiple };
    multiple * quantile(z.iter().map(|z| z.abs()).collect(), 0.75) / QUARTILE
}

/// Whether normal noise with a few wild rows is likelier than Student's t.
fn stand_apart(kept: &[f64], aside: &[f64]) -> bool {
    let total = (kept.len() + aside.len()) as f64;
    let as_normal = |z: &[f64]| z.len() as f64 * ((z.len() as f64 / total / rms(z)).ln() - 1.419);
    let stride = kept.len().div_ceil(5000);
    let as_student = |(degrees, scale): (f64, f64)| {
        let Ok(student) = StudentsT::new(0.0, scale * rms(kept), degrees) else { return f64::MIN };
        let sum = |z: &[f64], stride| {
            mean(&z.iter().step_by(stride).map(|&z| student.ln_pdf(z)).collect::<Vec<_>>()) * z.len() as f64
        };
        sum(kept, stride) + sum(aside, 1)
    };
    let shapes = [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0]
        .into_iter()
        .flat_map(|degrees| (7..=20).map(move |k| (degrees, f64::from(k) / 20.0)));
    as_normal(kept) + as_normal(aside) > shapes.map(as_student).fold(f64::MIN, f64::max) + BEYOND_TAILS
}

/// Along one input, whether a row stands out from the rows on both sides. One beside a jump or in a narrow peak does
/// not, and the last of a record in time may be the start of something.
fn is_isolated(attempt: &Attempt, row: usize) -> bool {
    const SHARE_OF_MISS: f64 = 0.4;
    let (y, miss) = (&attempt.response().values, attempt.left_out.misses[row]);
    let stands_out =
        |side: &[f64]| side.is_empty() || side.iter().any(|other| (y[row] - other).abs() > SHARE_OF_MISS * miss.abs());
    let sides = [&y[row.saturating_sub(2)..row], &y[row + 1..y.len().min(row + 3)]];
    let data = &attempt.response().data;
    let is_record = || data.is_dated() || data.spacing(0).median < 1.2 * data.spacing(0).least;
    data.inputs() > 1 || (sides.into_iter().all(stands_out) && !(row + 1 == y.len() && is_record()))
}

fn others(rows: usize, aside: &[usize]) -> Vec<usize> {
    (0..rows).filter(|row| aside.binary_search(row).is_err()).collect()
}

impl Workshop<'_> {
    /// The z of some rows of `from`, predicted by `rest`.
    fn z_of(&self, rest: &Attempt, from: &Attempt, rows: &[usize]) -> Result<Option<Vec<f64>>, Error> {
        let (data, response) = (&from.response().data, rest.response());
        let at = data.points().select(rows);
        let Some(mut predicted) = within_reach(rest.posterior.predict(&at, &self.watch))? else { return Ok(None) };
        response.restore(&mut predicted.means, &at);
        let z = |(i, &row): (usize, &usize)| {
            let variance =
                predicted.variances[i] * predicted.unit.to_f64() + rest.estimate.covariance.nugget * data.noise(row);
            let miss = response.transform.apply(data.y()[row]) - predicted.means[i];
            miss / response.unit / (rest.scale * variance).sqrt()
        };
        Ok(Some(rows.iter().enumerate().map(z).collect()))
    }

    /// The rows that may be outliers, in order, with the model of the others.
    fn peel(&self, from: &Attempt) -> Result<Option<(Vec<usize>, Attempt)>, Error> {
        let (response, rows) = (from.response(), from.response().len());
        let (mut aside, mut rest): (Vec<usize>, Option<Attempt>) = (Vec::new(), None);
        for _ in 0..PEELS {
            let last = rest.as_ref().unwrap_or(from);
            let z = last.z();
            let (kept, least) = (others(rows, &aside), limit(last, &z));
            let far: Vec<usize> = (0..z.len()).filter(|&row| z[row].abs() > least && is_isolated(last, row)).collect();
            let bar = 0.4 * far.iter().map(|&row| z[row].abs()).fold(0.0, f64::max);
            let more: Vec<usize> = far.into_iter().filter(|&row| z[row].abs() > bar).map(|row| kept[row]).collect();
            if more.is_empty() || (aside.len() + more.len()) as f64 > 2.0 * MOST_SHARE * rows as f64 {
                break;
            }
            let mut all = [&aside[..], &more].concat();
            all.sort_unstable();
            let Some(next) = self.attempt(&response.select(&others(rows, &all)), &last.estimate, from.mends.clone())?
            else {
                break;
            };
            (aside, rest) = (all, Some(next));
        }
        Ok(rest.map(|rest| (aside, rest)))
    }

    pub(super) fn outliers(&self, from: &Attempt) -> Result<Option<Offer>, Error> {
        let Some((suspects, rest)) = self.peel(from)? else { return Ok(None) };
        let (response, data, kept) = (from.response(), &from.response().data, rest.z());
        let Some(z) = self.z_of(&rest, from, &suspects)? else { return Ok(None) };
        let bar = limit(&rest, &kept);
        let (aside, cleared): (Vec<(usize, f64)>, Vec<_>) =
            suspects.into_iter().zip(z).partition(|own| own.1.abs() > bar);
        let (rows, z): (Vec<usize>, Vec<f64>) = aside.iter().copied().unzip();
        let kept: Vec<f64> = kept.into_iter().chain(cleared.iter().map(|own| own.1)).collect();
        let most = if z.iter().all(|z| z.abs() > 2.0 * bar) { MOST_SHARE } else { MOST_SHARE / 2.0 };
        if rows.is_empty() || rows.len() as f64 > most * data.len() as f64 || !stand_apart(&kept, &z) {
            return Ok(None);
        }
        let outlier = |&(row, z): &(usize, f64)| Outlier {
            line: data.line(row),
            at: data.points().point(row),
            y: data.y()[row],
            z,
        };
        let mends = Mends { outliers: aside.iter().map(outlier).collect(), ..from.mends.and(Mend::Outliers) };
        let attempt = self.attempt(&response.select(&others(data.len(), &rows)), &rest.estimate, mends)?;
        Ok(attempt.map(|attempt| Offer { attempt, price: PRICE }))
    }
}
