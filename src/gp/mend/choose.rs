//! Which mends a model takes. One that was not asked for must raise the likelihood by its price, and must predict rows
//! left out better. Of several, the one that gains most goes first, and the others are then tried again.

use super::attempt::{Attempt, Offer, Workshop};
use super::noise::Curves;
use super::record::Mends;
use super::tails::{Standardised, Tails};
use crate::gp::estimate::{Estimate, Noise, Status};
use crate::gp::model::Mend;
use crate::gp::model::{Choice, Transform};
use crate::gp::places::Places;
use crate::gp::ruler::Ruler;
use crate::gp::sizes::{FEW_PLACES, FEW_ROWS, MOST_WARPED_ROWS};
use crate::gp::{Data, Error, Geometry, Model, Response, Scale, series, solver};
use crate::numeric::extent;
use crate::numeric::stats::mean;

/// With fewer rows than these, chance alone would often call for a mend.
const FEWEST_ROWS: usize = 20;
const ROWS_FOR_CURVES: usize = 40;
/// With fewer, a warp of several inputs flatters even rows left out, and averaging over the lengthscales does better.
const ROWS_FOR_EACH_WARPED_INPUT: usize = 40;
const ROWS_FOR_TAILS: usize = 60;
/// More than these tell the tails no better.
const ENOUGH_ROWS: usize = 20_000;

/// In standard errors of the held-out log score.
const LEAD: f64 = 2.0;
/// A mend that gains this much log likelihood beyond its price needs only to be ahead on the rows left out.
const OVERWHELMING: f64 = 10.0;

/// `Some(true)` if it was asked for, `Some(false)` if it is left to the data.
fn allowed(choice: &Choice<bool>, model: &Model) -> Option<bool> {
    choice.settled(model.is_plain(), false).map_or(Some(false), |given| given.then_some(true))
}

/// Its held-out score if its misses may have heavy tails. A few wild rows that fall together are no unevenness.
fn with_tails(attempt: &Attempt) -> f64 {
    let z = attempt.z();
    let rows: Vec<Standardised> = z.iter().step_by(z.len().div_ceil(ENOUGH_ROWS)).map(|&z| (z, 1.0)).collect();
    let tails = Tails::fit(&rows);
    attempt.held_out + z.len() as f64 * mean(&rows.iter().map(|&row| tails.gain(row)).collect::<Vec<_>>())
}

/// The attempt, with what it gains beyond its price, if it is to be taken.
fn earned(offer: Option<Offer>, from: &Attempt, is_wanted: bool) -> Option<(f64, Attempt)> {
    let Offer { attempt, price } = offer?;
    let gain = attempt.likelihood - price - from.likelihood;
    let is_borne_out = || match attempt.response().len() == from.response().len() {
        true => (gain > OVERWHELMING || attempt.lead_over(from) > LEAD) && with_tails(&attempt) > with_tails(from),
        false => attempt.held_out > from.held_out,
    };
    (is_wanted || (gain > 0.0 && is_borne_out())).then_some((gain, attempt))
}

/// Whether many rows lie on a floor or a ceiling, as dry days do. A noise curve would gain without end by vanishing
/// there, and would take all the other rows for noise.
fn is_piled_up(y: &[f64]) -> bool {
    let (low, high) = extent(y.iter().copied()).unwrap_or_default();
    [low, high].iter().any(|end| 4 * y.iter().filter(|&own| own == end).count() > y.len())
}

fn curves_to_try(from: &Attempt, request: &Model, is_wanted: bool) -> Option<Curves> {
    let (data, has_structure) = (&from.response().data, from.has_structure(request));
    if is_wanted {
        Some(Curves::Wanted)
    } else if is_piled_up(data.y()) {
        None
    } else if has_structure && data.len() <= FEW_ROWS && data.y().iter().all(|&y| y >= 0.0) {
        // A short series of amounts forecasts worse with any curve, which takes weight from its peaks.
        None
    } else if has_structure && series::transforms(data, request).len() > 1 {
        // A positive series' transform carries its scatter into the future, which a curve along it would not.
        (from.typical_noise_share() > 0.5).then_some(Curves::Seasonal)
    } else {
        request.nugget.is_none().then_some(Curves::Earned)
    }
}

impl Workshop<'_> {
    /// Few places cannot tell offsets from a rough function. Offsets then stay unless the data speak against them, since
    /// a band without them is far too narrow beside each place.
    fn offer_offsets(&self, from: &Attempt, is_wanted: bool) -> Result<Option<(f64, Attempt)>, Error> {
        let data = &from.response().data;
        let places = Places::find(data, &Ruler::new(data));
        let has_categories = !data.points().categories().is_empty();
        if places.sharing.is_none() && !has_categories {
            return if is_wanted {
                Err(Error::Unsupported("--offsets needs rows that share a place or a category"))
            } else {
                Ok(None)
            };
        }
        let Some(offer) = self.with_offsets(from, places.sharing.filter(|_| !has_categories))? else { return Ok(None) };
        if has_categories {
            return Ok(earned(Some(offer), from, is_wanted));
        }
        let Offer { attempt, price } = offer;
        let covariance = &attempt.estimate.covariance;
        let is_material =
            covariance.offsets().is_some_and(|own| own > covariance.nugget * places.count as f64 / data.len() as f64);
        let price = if places.count < FEW_PLACES * data.inputs() && data.inputs() == 1 { -1.0 } else { price };
        let gain = attempt.likelihood - price - from.likelihood;
        let is_taken = is_wanted
            || (gain > 0.0
                && is_material
                && self.of_new_places(&attempt, &places)? > self.of_new_places(from, &places)? + price.min(0.0));
        Ok(is_taken.then_some((gain, attempt)))
    }

    fn offer(&self, mend: Mend, from: &Attempt, request: &Model) -> Result<Option<(f64, Attempt)>, Error> {
        let (response, parts, estimate) = (from.response(), &request.parts, &from.estimate);
        let (rows, inputs, is_bare) = (response.len(), response.data.inputs(), !from.has_structure(request));
        // What is left of exact data at the end of f64 is rounding, with no pattern to mend.
        let is_exact = estimate.noise == Noise::Float || estimate.statuses.contains(&Status::BeyondPrecision);
        let enough = |choice, fewest: usize| {
            allowed(choice, request).filter(|&is_wanted| is_wanted || (rows >= fewest && !is_exact))
        };
        let is_whole = |is_wanted: &bool| *is_wanted || !from.has_jump();
        let has_signal = estimate.noise != Noise::Everything;
        Ok(match mend {
            Mend::Transform
                if is_bare && rows >= FEWEST_ROWS && from.mends.noise.is_none() && (inputs > 1 || !is_exact) =>
            {
                let mut transforms = series::transforms(&response.data, request);
                if transforms.len() == 1 || response.transform != Transform::NONE {
                    return Ok(None);
                }
                transforms.extend((!transforms.contains(&Transform::LOG)).then_some(Transform::LOG));
                earned(self.transformed(from, &transforms)?, from, false)
            }
            Mend::Outliers if enough(&parts.outliers, FEWEST_ROWS).is_some() && rows >= FEWEST_ROWS => {
                earned(self.outliers(from)?, from, false)
            }
            Mend::Noise => {
                let is_wanted = enough(&parts.varying_noise, ROWS_FOR_CURVES).filter(is_whole);
                let Some(curves) = is_wanted.and_then(|own| curves_to_try(from, request, own)) else { return Ok(None) };
                earned(self.varying_noise(from, curves)?, from, is_wanted == Some(true))
            }
            Mend::Warp => match enough(&parts.warp, ROWS_FOR_EACH_WARPED_INPUT * inputs).filter(is_whole) {
                Some(true) => earned(self.warped(from, true)?, from, true),
                Some(false)
                    if is_bare
                        && has_signal
                        && request.takes_warp()
                        && response.frame.is_none()
                        && (rows - response.data.repeated_rows().len() <= MOST_WARPED_ROWS
                            || solver::is_markov(response, &estimate.covariance)) =>
                {
                    earned(self.warped(from, false)?, from, false)
                }
                _ => None,
            },
            Mend::Rotation
                if inputs == 2 && response.data.points().categories().is_empty() && response.warp.is_none() =>
            {
                let is_wanted = request.geometry == Geometry::Rotated;
                let is_field =
                    estimate.covariance.added.is_empty() && estimate.statuses.iter().all(|&own| own == Status::Found);
                let is_simulated =
                    estimate.covariance.nugget < 1e-6 && estimate.covariance.main.kernel.smoothness() > 2.0;
                let is_open =
                    !request.is_plain() && rows >= ROWS_FOR_CURVES && is_field && !is_simulated && !request.is_warped();
                if is_wanted || is_open { earned(self.rotated(from)?, from, is_wanted) } else { None }
            }
            Mend::Offsets => match allowed(&parts.offsets, request) {
                Some(is_wanted)
                    if is_wanted
                        || (is_bare
                            && !is_exact
                            && estimate.covariance.main.kernel.is_stationary()
                            && !request.mean.has_slope()) =>
                {
                    self.offer_offsets(from, is_wanted)?
                }
                _ => None,
            },
            _ => None,
        })
    }
}

/// Whether a mend was asked for by name.
pub fn is_named(data: &Data, model: &Model) -> bool {
    let parts = &model.parts;
    !data.errors().is_empty()
        || model.geometry == Geometry::Rotated
        || [parts.varying_noise, parts.offsets, parts.warp].contains(&Choice::Given(true))
}

/// Whether the model may take any.
pub fn is_allowed(data: &Data, model: &Model) -> bool {
    let parts = &model.parts;
    let is_open = [parts.varying_noise, parts.offsets, parts.warp, parts.outliers]
        .iter()
        .any(|own| allowed(own, model).is_some());
    let is_tunable = !data.has_slopes() && model.scale != Scale::Matched;
    is_named(data, model) || (is_tunable && (is_open || !model.is_plain()))
}

/// `from` with the mends that it lacks and `request` allows; `None` if it takes no more.
pub fn mend(workshop: &Workshop, from: &Attempt, request: &Model) -> Result<Option<Attempt>, Error> {
    let is_stated = !from.response().data.errors().is_empty() && !from.mends.has(Mend::Errors);
    let mut best = is_stated.then(|| workshop.stated_errors(from, request.nugget)).transpose()?;
    loop {
        let (last, mut offers) = (best.as_ref().unwrap_or(from), Vec::new());
        for mend in [Mend::Transform, Mend::Outliers, Mend::Noise, Mend::Rotation, Mend::Warp, Mend::Offsets] {
            // Noise that grows with the level would pass for a power of y, which also keeps the band positive.
            let is_held_back = matches!(mend, Mend::Noise | Mend::Warp)
                && offers.first().is_some_and(|own: &(Mend, _)| own.0 == Mend::Transform);
            if !last.mends.has(mend) && !is_held_back {
                offers.extend(workshop.offer(mend, last, request)?.map(|offer| (mend, offer)));
            }
        }
        match offers.into_iter().map(|own| own.1).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, better)) => best = Some(better),
            None => return Ok(best),
        }
    }
}

/// The errors, noise curves and warp among `mends`, fitted afresh to `response`, which has none.
pub fn retake(
    workshop: &Workshop,
    response: &Response,
    from: &Estimate,
    mends: &Mends,
    request: &Model,
) -> Result<Attempt, Error> {
    let start = workshop.judge(response, from.clone(), Mends { noise: None, ..mends.clone() })?;
    let mut attempt = start.ok_or(Error::BeyondPrecision)?;
    for mend in &mends.taken {
        let offer = match mend {
            Mend::Errors => Some(Offer { attempt: workshop.stated_errors(&attempt, request.nugget)?, price: 0.0 }),
            Mend::Noise => workshop.varying_noise(&attempt, Curves::Wanted)?,
            Mend::Warp => workshop.warped(&attempt, true)?,
            _ => None,
        };
        attempt = offer.map_or(attempt, |offer| offer.attempt);
    }
    Ok(attempt)
}

/// Its mends, with heavy tails if those from half of the rows predict the other half clearly better.
pub fn shape_tails(attempt: &Attempt, request: &Model) -> Mends {
    const PRICE: f64 = 5.0;
    /// Normal z have a mean fourth power of 3, and under this it is not worth trying.
    const HEAVY: f64 = 3.8;
    let (z, mends) = (attempt.z(), attempt.mends.clone());
    // Among several inputs, misses of the function itself have heavy tails too.
    let is_whole = attempt.response().data.inputs() > 1 && attempt.typical_noise_share() < 0.5;
    let standardised = |row: usize| (z[row], if is_whole { 1.0 } else { attempt.noise_share(row) });
    let rows: Vec<Standardised> = (0..z.len()).step_by(z.len().div_ceil(ENOUGH_ROWS)).map(standardised).collect();
    let moment = |of: fn(&Standardised) -> f64| mean(&rows.iter().map(of).collect::<Vec<_>>());
    let is_heavy =
        moment(|row| row.0.powi(4)) > HEAVY * moment(|row| row.0.powi(2)).powi(2) && moment(|row| row.1) > 0.5;
    if allowed(&request.parts.outliers, request).is_none()
        || rows.len() < ROWS_FOR_TAILS
        || !is_heavy
        || attempt.has_jump()
    {
        return mends;
    }
    // Halves in time or along the first input, so that one bad stretch does not pass for the noise throughout.
    let (early, late) = rows.split_at(rows.len() / 2);
    let gain = |seen, unseen: &[Standardised]| {
        let tails = Tails::fit(seen);
        unseen.iter().map(|&row| tails.gain(row)).sum::<f64>()
    };
    let gains = [gain(early, late), gain(late, early)];
    match gains[0] + gains[1] > PRICE && gains[0].min(gains[1]) > 0.0 {
        true => Mends { tails: Some(Tails { is_whole, ..Tails::fit(&rows) }), ..mends.and(Mend::Tails) },
        false => mends,
    }
}
