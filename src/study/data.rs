//! Data with a model, and the fit that the studies of them share.

use std::sync::{Arc, Mutex, PoisonError};

use super::Error;
use super::lengthscale::Example;
use crate::gp::model::Choice;
use crate::gp::{self, Correlation, Covariance, Fit, KernelChoice, Model, Response};
use crate::input::{Dataset, ErrorColumn, Selection, Table};
use crate::numeric::watch::Watch;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Example(Example),
    File(Arc<Table>, Selection),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub source: Source,
    pub model: Model,
}

pub struct Fitted {
    pub dataset: Dataset,
    pub fit: Fit,
}

/// The latest few results of a costly function. Nothing is locked while one is computed.
struct Recent<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq + Clone, V: Clone> Recent<K, V> {
    fn find(&self, key: &K) -> Option<V> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .find(|entry| entry.0 == *key)
            .map(|entry| entry.1.clone())
    }

    fn get(&self, key: &K, keep: usize, compute: impl FnOnce() -> Result<V, Error>) -> Result<V, Error> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.find(key) {
            return Ok(value);
        }
        entries().truncate(keep - 1);
        let value = compute()?;
        entries().insert(0, (key.clone(), value.clone()));
        Ok(value)
    }
}

/// The latest dataset chosen from a table, and the latest fits.
#[derive(Default)]
pub struct DataCache {
    datasets: Recent<Source, Dataset>,
    fits: Recent<Subject, Arc<Fitted>>,
}

impl Source {
    pub fn load(&self, cache: &DataCache) -> Result<Dataset, Error> {
        match self {
            Self::Example(example) => Ok(example.dataset()?),
            Self::File(table, selection) => cache.datasets.get(self, 1, || Ok(table.select(selection)?)),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Example(example) => example.rows(),
            Self::File(table, selection) => table.row_count() / selection.every,
        }
    }
}

/// Data with the kernel and the nugget settled, for studies that vary something else.
pub struct Settled {
    pub dataset: Dataset,
    pub model: Model,
    pub response: Response,
    /// Its lengthscales are the estimates if there was a fit.
    pub covariance: Covariance,
}

impl Subject {
    /// Summing y's steps is a way to study its roughness, so it keeps to the plain model.
    pub fn of_file(table: &Arc<Table>, selection: &Selection, model: &Model) -> Self {
        let mut model = model.clone();
        model.parts.plain |= selection.increments && !model.is_plain();
        let errors = match model.parts.errors.settled(model.is_plain(), false) {
            Some(false) => ErrorColumn::None,
            _ => selection.errors.clone(),
        };
        Self {
            source: Source::File(
                table.clone(),
                Selection { errors, categories: !model.is_plain(), ..selection.clone() },
            ),
            model,
        }
    }

    pub fn with_model(&self, model: Model) -> Self {
        Self { source: self.source.clone(), model }
    }

    pub fn fitted(&self, cache: &DataCache, watch: &Watch) -> Result<Arc<Fitted>, Error> {
        // A fit holds its factor, which for one input is a few numbers a row and otherwise may be a whole matrix.
        let dataset = self.source.load(cache)?;
        let is_markov = dataset.data.is_series() && self.model.kernel == KernelChoice::Auto;
        let is_large = dataset.data.len() > if is_markov { 100_000 } else { gp::sizes::LARGE_DENSE_ROWS };
        cache.fits.get(self, if is_large { 2 } else { 8 }, || {
            let stored = match &self.source {
                Source::File(table, selection) if selection.every == 1 => {
                    table.stored.as_ref().and_then(|own| own.fit(&self.model, watch))
                }
                _ => None,
            };
            Ok(Arc::new(Fitted {
                fit: stored.unwrap_or_else(|| Fit::watched(dataset.data.clone(), &self.model, watch))?,
                dataset,
            }))
        })
    }

    /// The fit without parts, which is this one's if it took none.
    fn plain(&self, cache: &DataCache, watch: &Watch) -> Result<Arc<Fitted>, Error> {
        let own = cache.fits.find(self).filter(|own| own.fit.is_plain());
        let mut model = self.model.without_parts();
        if self.source.load(cache)?.errors.is_some() {
            model.parts.errors = Choice::Given(false);
        }
        own.map_or_else(|| self.with_model(model).fitted(cache, watch), Ok)
    }

    /// Fits only if the kernel or the nugget is open, or if `with_lengthscales` asks for those too.
    pub fn settled(&self, with_lengthscales: bool, cache: &DataCache, watch: &Watch) -> Result<Settled, Error> {
        let (dataset, mut model) = (self.source.load(cache)?, self.model.settled());
        let count = model.lengthscale_count(dataset.data.inputs());
        let covariance = match (model.given_kernel(), model.nugget) {
            (Some(kernel), Some(nugget)) if !with_lengthscales => {
                Covariance::of(Correlation { kernel, geometry: model.geometry, lengthscales: vec![1.0; count] }, nugget)
            }
            _ => {
                let fitted = self.plain(cache, watch)?;
                let nugget = fitted.fit.likeliest_nugget().ok_or(gp::Error::Unsupported(
                    "the fit finds only noise, in which λ plays no part; to vary it, give --nugget",
                ))?;
                fitted.fit.covariance().with_nugget(nugget)
            }
        };
        if !covariance.main.kernel.is_stationary() {
            return Err(
                gp::Error::Unsupported("the Brownian kernels have no lengthscale; choose another --kernel").into()
            );
        }
        (model.kernel, model.nugget) = (KernelChoice::Given(covariance.main.kernel), Some(covariance.nugget));
        let (response, _) =
            gp::prepare(dataset.data.clone(), &Model { lengthscales: Some(vec![1.0; count]), ..model.clone() })?;
        Ok(Settled { dataset, model, response, covariance })
    }

    /// Whether a fit is sure to take no more than a frame or two.
    pub fn fits_quickly(&self) -> bool {
        let (rows, model) = (self.source.rows(), &self.model);
        let is_series = matches!(&self.source, Source::Example(example) if example.is_series());
        let markov = is_series && model.given_kernel().is_some_and(|kernel| kernel.state_size().is_some());
        let given = model.lengthscales.is_some() && model.nugget.is_some() && model.given_kernel().is_some();
        matches!(self.source, Source::Example(_)) && ((markov && rows <= 16) || (given && (markov || rows <= 12)))
    }
}
