//! A fit from start to finish.

use std::sync::Arc;

use super::backtest::widen_by_backtest;
use super::by_place::widen_by_place;
use super::gaps::widen_in_gaps;
use super::measure::measure;
use super::record::Fit;
use super::refit::widen_by_refitting;
use super::search::search;
use crate::gp::estimate::Method;
use crate::gp::sizes::MOST_SAMPLED_ROWS;
use crate::gp::{Data, Error, Model};
use crate::numeric::watch::Watch;

/// Arbitrary precision is for the papers' questions. A model that is left to the data stays in `f64`.
fn method(model: &Model) -> Method {
    Method { refine: model.is_plain(), is_markov: false, tied_but: None }
}

/// About how much of the time the search takes.
fn share_of_search(data: &Data, model: &Model) -> f64 {
    match (model.nugget.is_none() || model.lengthscales.is_none(), data.inputs()) {
        (false, _) => 0.3,
        // With parts, a long series is searched on a few of its rows.
        (true, 1) if !model.is_plain() && data.len() > MOST_SAMPLED_ROWS => 0.5,
        (true, 1) => 0.9,
        (true, _) => 0.7,
    }
}

impl Fit {
    /// Estimates whatever `model` leaves open.
    pub fn new(data: Data, model: &Model) -> Result<Self, Error> {
        Self::watched(Arc::new(data), model, &Watch::default())
    }

    pub(crate) fn watched(data: Arc<Data>, model: &Model, watch: &Watch) -> Result<Self, Error> {
        let searched = share_of_search(&data, model);
        let rest = watch.part(searched, 1.0);
        let mut fit = measure(search(data, model, method(model), &watch.part(0.0, searched))?, &rest.part(0.0, 0.2))?;
        widen_by_place(&mut fit, &rest.part(0.2, 0.35))?;
        if fit.is_flattered() || fit.has_many_mends() {
            widen_by_refitting(&mut fit, &rest.part(0.35, 1.0))?;
        }
        widen_in_gaps(&mut fit, &rest.part(0.35, 1.0))?;
        widen_by_backtest(&mut fit, &rest.part(0.35, 1.0))?;
        Ok(fit)
    }

    /// The first step alone.
    pub(crate) fn without_band(data: Arc<Data>, model: &Model, watch: &Watch) -> Result<Self, Error> {
        Ok(search(data, model, method(model), watch)?.fit)
    }
}
