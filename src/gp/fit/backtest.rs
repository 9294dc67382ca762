//! Step 5: forecast an averaged series from its own past, and widen its band ahead where that falls short.
//!
//! Each forecast uses the draws that the sampler had before it saw the origin's epoch. It is judged under the widening
//! that the epochs before that would have given, so that no row tests what it has set.

use rayon::prelude::*;

use super::ensemble::{TESTED_DRAWS, responses, scale_draw, some_of};
use super::folds::Miss;
use super::plan::{Direction, Plan};
use super::record::Fit;
use super::widening::{Tried, Widening};
use crate::gp::average::{Mixture, Normal};
use crate::gp::error::within_reach;
use crate::gp::model::Process;
use crate::gp::{Accuracy, Error, Posterior, Response};
use crate::numeric::watch::Watch;

/// The forecasts `asked`, mixed over some draws.
fn forecasts(fit: &Fit, draws: &[Process], asked: &[(usize, usize)], watch: &Watch) -> Result<Vec<Miss>, Error> {
    let reached = asked.iter().map(|pair| pair.1).max().unwrap_or(0);
    let (rows, y) = (fit.response.select(&(0..=reached).collect::<Vec<_>>()), fit.data().y());
    let draws: Vec<&Process> = some_of(draws, TESTED_DRAWS).collect();
    let opinion = |(index, (process, response)): (usize, (&&Process, Response))| {
        let posterior = Posterior::new(&response, &process.covariance, Accuracy::FLOAT, watch)?;
        let Some(forecasts) = within_reach(posterior.forecasts(asked, watch))? else { return Ok(None) };
        let normal = |(&(known, row), own): (&(usize, usize), crate::gp::solver::Forecast)| {
            let drawn = (own.scale * scale_draw(index, draws.len(), known as f64 - response.restrictions() as f64))
                .sqrt()
                * response.unit;
            let known = response.known_scale(&process.covariance).map(|scale| scale.sqrt().to_f64());
            let sd = fit.model.scale.given().map(f64::sqrt).or(known).unwrap_or(drawn) * own.variance.sqrt();
            Normal {
                transform: process.transform,
                mean: process.transform.apply(y[row]) - own.miss * response.unit,
                sd,
                weight: 1.0,
            }
        };
        Ok(Some(asked.iter().zip(forecasts).map(normal).collect::<Vec<_>>()))
    };
    let opinions: Result<Vec<_>, Error> =
        draws.par_iter().zip(responses(&rows, draws.iter().copied())?).enumerate().map(opinion).collect();
    let opinions: Vec<Vec<Normal>> = opinions?.into_iter().flatten().collect();
    let miss = |(case, &(_, row)): (usize, &(usize, usize))| {
        fit.with_tails(
            fit.data(),
            Miss::under(row, y[row], &Mixture(&opinions.iter().map(|own| own[case]).collect::<Vec<_>>())),
        )
    };
    if opinions.is_empty() { Err(Error::BeyondPrecision) } else { Ok(asked.iter().enumerate().map(miss).collect()) }
}

pub(super) fn widen_by_backtest(fit: &mut Fit, watch: &Watch) -> Result<(), Error> {
    let (Some(averaging), Some(calibration)) = (&fit.averaging, fit.calibration()) else { return Ok(()) };
    if !fit.data().is_series() {
        return Ok(());
    }
    let step = calibration.places.near(fit.data().points(), &calibration.ruler);
    let plan = Plan::new(fit.data().x(), &calibration.places, step, Direction::Forwards);
    let horizons: Vec<f64> = plan.ladder.iter().rev().map(|rung| rung.0 * (1.0 + 1e-9)).collect();
    let (mut tried, mut misses, epochs): (Vec<Tried>, Vec<Miss>, _) = (Vec::new(), Vec::new(), plan.by_epoch());
    for (done, asked) in epochs.iter().enumerate() {
        watch.progress(done as f64 / epochs.len() as f64)?;
        let draws = &averaging.earlier[plan.epoch(asked[0].0)];
        let Some(own) = within_reach(forecasts(fit, draws, asked, &watch.silent()))? else { return Ok(()) };
        let known: Vec<Tried> = tried.iter().copied().filter(|own| own.x < plan.x[asked[0].0]).collect();
        let widening = Widening::new(&known, &horizons);
        for (&pair, miss) in asked.iter().zip(own) {
            let (distance, factor) = (plan.distance(pair), widening.at(plan.distance(pair)));
            tried.extend((!miss.z.is_nan()).then_some(Tried { x: plan.x[pair.1], distance, z: miss.z }));
            misses.push(miss.widened(factor));
        }
    }
    if let Some(averaging) = &mut fit.averaging {
        (averaging.leads, averaging.widening) = (plan.leads(&misses), Widening::new(&tried, &horizons));
    }
    Ok(())
}
