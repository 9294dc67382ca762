//! The objective and the condition number against λ: exact, and as a plain `f64` Cholesky gives them.

use std::time::{Duration, Instant};

use crate::gp::Accuracy;
use crate::gp::error::within_reach;
use crate::gp::estimate::{self, Estimate, Noise, Objective, Score, Status};
use crate::gp::model::Stretch;
use crate::gp::polynomial::Polynomial;
use crate::gp::solver::{self, Evidence};
use crate::gp::{self, Covariance, Criterion, Kernel, MOST_PRECISE_ROWS, Posterior};
use crate::numeric::big::Big;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::precise::Precise;
use crate::numeric::real::Real;
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::study::data::{Settled, Subject};
use crate::study::{Cache, Error, Partial, Study};

#[derive(Clone, Debug, PartialEq)]
pub enum Lengthscales {
    These(Vec<f64>),
    /// This many from the first power of ten to the second.
    Decades(f64, f64, usize),
    /// This many from below the median gap to well past the span.
    FromData(usize),
}

/// How much is worked out at each λ.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Detail {
    Objective,
    Condition,
    /// Also plain `f64`, and the condition number without the nugget.
    Comparison,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub subject: Subject,
    pub lengthscales: Lengthscales,
    /// The input whose λ varies while the others keep their estimates. Otherwise all inputs share each λ.
    pub along: Option<usize>,
    pub detail: Detail,
    /// Whether four digits will do.
    pub for_picture: bool,
}

/// Every number is absent where precision does not reach it.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct ProfileRow {
    pub lengthscale: f64,
    pub data_fit: Option<Wide>,
    pub log10_data_fit: Option<f64>,
    pub log_det: Option<f64>,
    pub objective: Option<f64>,
    pub log10_condition: Option<f64>,
    /// Where a warp is estimated at each λ: the objective without it, and how many times as long its λ is in one place
    /// as in another. The objective itself then holds the warp's prior.
    #[serde(skip)]
    pub unwarped: Option<(f64, f64)>,
    /// The criterion's two parts: that which depends on y, and that which does not.
    #[serde(skip)]
    pub parts: Option<(f64, f64)>,
    #[serde(skip)]
    pub log10_condition_without_nugget: Option<f64>,
    /// The objective and log₁₀ of the condition number; the inner `None` is a failed factorisation.
    #[serde(skip)]
    pub float64: Option<Option<(f64, f64)>>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Curves {
    pub kernel: Kernel,
    pub nugget: f64,
    /// What `data_fit` tends to, for constant data under an infinitely smooth kernel.
    pub data_fit_limit: Option<f64>,
    #[serde(skip)]
    pub range: (f64, f64),
    pub rows: Vec<ProfileRow>,
}

/// c²·(W⁻¹)₁₁, where W holds the kernel's mixed derivatives at 0. Odd orders do not touch the first entry,
/// and the even ones are (2k − 1)!! for the Gaussian kernel and (2k)! for the inverse quadratic.
fn data_fit_limit(settled: &Settled) -> Option<f64> {
    let (response, kernel) = (&settled.response, settled.covariance.main.kernel);
    let applies = kernel.smoothness().is_infinite() && settled.covariance.nugget == 0.0 && response.data.is_series();
    let Polynomial::Constant(value) =
        Polynomial::find(response).filter(|_| applies && response.len() <= MOST_PRECISE_ROWS)?
    else {
        return None;
    };
    let size = response.len().div_ceil(2);
    let one = Big::new(1.0, 128 + 8 * size);
    let factor = |k: usize| (2 * k - 1) as f64 * if kernel == Kernel::Gaussian { 1.0 } else { (2 * k) as f64 };
    let moment = |order: usize| (1..=order).fold(one.clone(), |product, k| product.times(factor(k)));
    let moments: Vec<Big> = (0..2 * size).map(moment).collect();
    let matrix = Precise::new(size, |i| moments[2 * i..i + size].to_vec(), &Watch::default()).ok()??;
    let mut first: Vec<Big> = (0..size).map(|i| one.like(f64::from(i == 0))).collect();
    matrix.whiten(&mut first);
    Some(one.dot(&first, &first).float() * ((value - response.level) * response.unit).powi(2))
}

impl Profile {
    fn grid(&self, settled: &Settled) -> Vec<f64> {
        let (low, high, count) = match self.lengthscales {
            Lengthscales::These(ref given) => return given.clone(),
            Lengthscales::Decades(low, high, count) => (low, high, count),
            Lengthscales::FromData(count) => {
                let spacing =
                    settled.response.data.spacing(self.along.unwrap_or(0).min(settled.response.data.inputs() - 1));
                let low = (spacing.median / 3.0).min(spacing.span / 30.0).log10().floor();
                (low, (spacing.span * 30.0).log10().ceil(), count)
            }
        };
        let count = if count == 0 { 2 * (high - low) as usize + 1 } else { count };
        // Far past the span a smooth kernel's curves are straight, and each point takes thousands of bits.
        let (data, covariance) = (&settled.response.data, &settled.covariance);
        let is_dear = data.len() > MOST_PRECISE_ROWS / 2 && covariance.main.kernel.smoothness().is_infinite();
        let is_thinned = self.for_picture && is_dear && covariance.nugget == 0.0;
        let all = spaced(low, high, count).into_iter().map(|power| 10f64.powf(power)).enumerate();
        let is_kept = |&(k, own): &(usize, f64)| own < 30.0 * data.spacing(0).span || (count - 1 - k) % 10 == 0;
        all.filter(|own| !is_thinned || is_kept(own)).map(|own| own.1).collect()
    }

    fn covariance(&self, settled: &Settled, lengthscale: f64) -> Covariance {
        let base = &settled.covariance;
        match self.along {
            Some(input) => {
                base.with_lengthscale(base.main.slot(input).min(base.main.lengthscales.len() - 1), lengthscale)
            }
            None => base.with_lengthscales(vec![lengthscale; base.main.lengthscales.len()]),
        }
    }

    fn row(objective: &Objective, evidence: Option<Evidence>, score: Option<Score>) -> ProfileRow {
        let data_fit = evidence.map(|evidence| evidence.data_fit * objective.response.unit_squared());
        let parts = |score: Score| {
            (score.misfit() + score.count * (score.scale * objective.response.unit_squared()).ln(), score.size)
        };
        ProfileRow {
            data_fit,
            log10_data_fit: data_fit.map(Wide::log10),
            log_det: evidence.map(|evidence| evidence.log_det),
            objective: score.map(|score| score.objective(objective.response)),
            parts: score.map(parts),
            ..ProfileRow::default()
        }
    }

    fn detailed_row(&self, objective: &Objective, covariance: &Covariance) -> Result<ProfileRow, gp::Error> {
        let (response, watch) = (objective.response, &objective.watch);
        let posterior = Posterior::new(response, covariance, objective.accuracy, watch)?;
        let (evidence, score) =
            (within_reach(posterior.evidence(watch))?, within_reach(objective.score_of(covariance, &posterior))?);
        let mut row = Self::row(objective, evidence, score);
        if self.detail >= Detail::Condition {
            row.log10_condition = within_reach(posterior.log10_condition(watch))?;
        }
        if self.detail == Detail::Comparison {
            if covariance.nugget > 0.0 {
                let bare = Posterior::new(response, &covariance.with_nugget(0.0), objective.accuracy, watch)?;
                row.log10_condition_without_nugget = within_reach(bare.log10_condition(watch))?;
            }
            let plain = |solver: Box<dyn solver::Solver>| {
                Ok::<_, gp::Error>((
                    objective.score_by(covariance, &*solver)?.objective(response),
                    solver.log10_condition(watch)?.value,
                ))
            };
            row.float64 = Some(solver::float_dense(response, covariance, watch)?.map(plain).transpose()?);
        }
        Ok(row)
    }

    fn warped_row(&self, objective: &Objective, covariance: &Covariance) -> Result<ProfileRow, gp::Error> {
        let Some(straight) = objective.score(covariance)? else { return Ok(ProfileRow::default()) };
        let held = vec![Status::Fixed; covariance.main.lengthscales.len()];
        let from = Estimate::at(covariance.clone(), held, Noise::Given, straight.height);
        let Some(found) = estimate::warp(&objective.with_accuracy(Accuracy::FLOAT), &from)? else {
            return Ok(ProfileRow::default());
        };
        let ratio =
            found.warp.0.iter().map(Stretch::extremes).map(|[least, most]| most.1 / least.1).fold(1.0, f64::max);
        let row = self.detailed_row(&objective.on(&objective.response.clone().warped(found.warp)), covariance)?;
        let prior = 2.0 * found.strain;
        Ok(ProfileRow {
            objective: row.objective.map(|own| own + prior),
            float64: row.float64.map(|own| own.map(|(objective, condition)| (objective + prior, condition))),
            unwarped: Some((straight.objective(objective.response), ratio)),
            ..row
        })
    }

    fn rows(&self, objective: &Objective, covariances: &[Covariance]) -> Result<Vec<ProfileRow>, gp::Error> {
        if objective.model.is_warped() {
            return objective.each(covariances, |covariance| self.warped_row(objective, covariance));
        }
        if self.detail > Detail::Objective || objective.model.criterion == Criterion::Cv {
            return objective.each(covariances, |covariance| self.detailed_row(objective, covariance));
        }
        let row = |(evidence, covariance): (Option<Evidence>, _)| {
            Self::row(objective, evidence, evidence.map(|evidence| objective.likelihood_score(covariance, &evidence)))
        };
        Ok(objective.evidences(covariances)?.into_iter().zip(covariances).map(row).collect())
    }
}

impl Study for Profile {
    type Output = Curves;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Curves>) -> Result<Curves, Error> {
        let several = self.along.is_some() && self.subject.source.load(&cache.data)?.data.inputs() > 1;
        let settled = self.subject.settled(several, &cache.data, &watch.part(0.0, 0.2))?;
        let accuracy = if self.for_picture { Accuracy::VISIBLE } else { Accuracy::FULL };
        let (objective, grid) =
            (Objective::new(&settled.response, &settled.model, accuracy, watch), self.grid(&settled));
        let (kernel, nugget) = (settled.covariance.main.kernel, settled.covariance.nugget);
        let range = crate::numeric::extent(grid.iter().copied()).unwrap_or((1.0, 1.0));
        let mut curves = Curves { kernel, nugget, data_fit_limit: data_fit_limit(&settled), range, rows: Vec::new() };
        let in_lanes = self.detail == Detail::Objective && objective.has_lanes(&settled.covariance);
        let mut shown = Instant::now();
        for chunk in grid
            .chunks(rayon::current_num_threads() * if in_lanes { 2 * solver::lanes(&settled.covariance) } else { 2 })
        {
            watch.progress(0.2 + 0.8 * curves.rows.len() as f64 / grid.len() as f64)?;
            let covariances: Vec<Covariance> =
                chunk.iter().map(|&lengthscale| self.covariance(&settled, lengthscale)).collect();
            curves.rows.extend(
                self.rows(&objective, &covariances)?
                    .into_iter()
                    .zip(chunk)
                    .map(|(row, &lengthscale)| ProfileRow { lengthscale, ..row }),
            );
            if shown.elapsed() > Duration::from_millis(80) {
                partial(curves.clone());
                shown = Instant::now();
            }
        }
        Ok(curves)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
