//! What each of the usual remedies does to the estimate and to the band.

use std::sync::Arc;

use super::averaging::{Average, average};
use crate::gp::Status;
use crate::gp::error::within_reach;
use crate::gp::fit::Footing;
use crate::gp::{self, Criterion, Fit, Mean, Model, Points, Prior, Scale};
use crate::numeric::watch::Watch;
use crate::study::data::Subject;
use crate::study::{Cache, Error, Partial, Study};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    None,
    CrossValidation,
    EstimatedMean,
    EstimatedScale,
    Bound,
    Nugget,
    Prior,
}

impl Remedy {
    pub const ALL: [Self; 7] = [
        Self::None,
        Self::CrossValidation,
        Self::EstimatedMean,
        Self::EstimatedScale,
        Self::Bound,
        Self::Nugget,
        Self::Prior,
    ];

    /// `model` with this remedy alone. A remedy that the model already has keeps its numbers.
    /// `mean` replaces an estimated one.
    pub fn applied(self, model: &Model, mean: Mean) -> Model {
        let estimates_mean = model.mean.is_estimated();
        let bare = Model {
            criterion: Criterion::Ml,
            mean: if estimates_mean { mean } else { model.mean },
            scale: Scale::Given(model.scale.given().unwrap_or(1.0)),
            max_lengthscale: None,
            nugget: Some(0.0),
            prior: None,
            ..model.clone()
        };
        match self {
            Self::None => bare,
            Self::CrossValidation => Model { criterion: Criterion::Cv, ..bare },
            Self::EstimatedMean => Model { mean: if estimates_mean { model.mean } else { Mean::Ml }, ..bare },
            Self::EstimatedScale => {
                Model { scale: if model.scale.given().is_some() { Scale::Ml } else { model.scale }, ..bare }
            }
            Self::Bound => Model { max_lengthscale: model.max_lengthscale.or(Some(10.0)), ..bare },
            Self::Nugget => {
                Model { nugget: model.nugget.map(|nugget| if nugget > 0.0 { nugget } else { 1e-4 }), ..bare }
            }
            Self::Prior => Model { prior: model.prior.or(Some(Prior::Gamma(2.0, 1.0))), ..bare },
        }
    }

    /// The remedy that a model has; `None` if it has several.
    pub fn of(model: &Model, mean: Mean) -> Option<Self> {
        Self::ALL.into_iter().find(|remedy| remedy.applied(model, mean) == *model)
    }
}

/// One model's estimate along one input, and its band.
#[derive(Clone, Debug)]
pub struct Effect {
    pub lengthscale: Option<f64>,
    pub status: Status,
    /// The sd of f at the probe; `None` where the band collapses.
    pub sd: Option<f64>,
    pub basis: Option<Footing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Remedies {
    /// The data, with each remedy's model.
    pub subjects: Vec<Subject>,
    pub along: usize,
}

#[derive(Clone, Debug)]
pub struct Effects {
    pub probe: Vec<f64>,
    /// In the order of the remedies; `None` where precision does not reach.
    pub rows: Vec<Option<Effect>>,
    /// Averaging over λ, under the prior of `Remedy::Prior`. No `Model` stands for it, so it is not a `Remedy`.
    /// `None` until it is worked out.
    pub average: Option<Average>,
}

impl Remedies {
    pub fn new(subject: &Subject, mean: Mean, along: usize) -> Self {
        let with =
            |remedy: Remedy| subject.with_model(Model { lengthscales: None, ..remedy.applied(&subject.model, mean) });
        Self { subjects: Remedy::ALL.map(with).to_vec(), along }
    }

    fn effect(&self, data: Arc<gp::Data>, model: &Model, probe: &Points, watch: &Watch) -> Result<Effect, gp::Error> {
        let fit = Fit::watched(data, model, watch)?;
        let all = fit.lengthscales();
        let (lengthscale, status) = all.get(self.along).or(all.first()).copied().unwrap_or((None, Status::Fixed));
        Ok(Effect {
            lengthscale,
            status,
            sd: fit.predict_watched(probe, &watch.silent())?[0].sd,
            basis: fit.footing(&watch.silent())?,
        })
    }

    fn average(&self, probe: &Points, cache: &Cache, watch: &Watch) -> Result<Average, Error> {
        match self.subjects[Remedy::Prior as usize].settled(false, &cache.data, watch) {
            Ok(settled) => Ok(average(&settled, probe, watch)?),
            Err(Error::Model(gp::Error::BeyondPrecision)) => Ok(Average::OutOfReach),
            Err(Error::Model(gp::Error::Unsupported(_))) => Ok(Average::DoesNotApply),
            Err(other) => Err(other),
        }
    }
}

impl Study for Remedies {
    type Output = Effects;

    fn run(&self, cache: &Cache, watch: &Watch, partial: Partial<Effects>) -> Result<Effects, Error> {
        let data = self.subjects[0].source.load(&cache.data)?.data;
        let mut effects = Effects { probe: super::probe(data.points()), rows: Vec::new(), average: None };
        let steps = self.subjects.len() + 1;
        let probe = Points::new(effects.probe.iter().map(|&x| vec![x]).collect())?;
        for (index, subject) in self.subjects.iter().enumerate() {
            effects.rows.push(within_reach(self.effect(
                data.clone(),
                &subject.model,
                &probe,
                &watch.step(index, steps),
            ))?);
            if data.len() > 16 {
                partial(effects.clone());
            }
        }
        effects.average = Some(self.average(&probe, cache, &watch.silent())?);
        Ok(effects)
    }

    fn is_quick(&self) -> bool {
        false
    }
}
