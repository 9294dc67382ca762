//! The one path that a seed gives, shared by the studies that look at it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Scenario;
use super::trial::{PathTrial, observe};
use crate::gp;
use crate::numeric::watch::Watch;
use crate::truth::{Design, Family, Sampler, Stream, Truth, Workspace, normals, refinement};

/// Up to this N the path has 2¹⁶ cells or a few more, and is drawn in about a millisecond.
const MOST_QUICK_POINTS: usize = 4096;

/// A truth, its cells and a seed.
type PathKey = (Truth, usize, u64);

/// The latest of each costly thing.
#[derive(Default)]
struct Shelf {
    workspace: Workspace,
    sampler: Option<Sampler>,
    path: Option<(PathKey, Arc<Vec<f64>>)>,
    trial: Option<(Scenario, usize, Arc<PathTrial>)>,
}

impl Shelf {
    fn path(&mut self, scenario: &Scenario, cells: usize, watch: &Watch) -> Result<Arc<Vec<f64>>, gp::Error> {
        let key = (scenario.truth, cells, scenario.seed);
        if let Some((_, path)) = self.path.as_ref().filter(|known| known.0 == key) {
            return Ok(path.clone());
        }
        (self.path, self.trial) = (None, None);
        watch.progress(0.0)?;
        let sampler = match self.sampler.take().filter(|sampler| (sampler.truth, sampler.cells) == (key.0, cells)) {
            Some(sampler) => sampler,
            None => Sampler::new(scenario.truth, cells, &mut self.workspace)?,
        };
        let sampler = self.sampler.insert(sampler);
        watch.progress(0.5)?;
        let path = Arc::new(sampler.draw(normals(scenario.seed, Stream::Path, 0), &mut self.workspace));
        // Other scenarios take long enough not to miss the FFT's buffers, and need their memory.
        if cells > 1 << 18 && !scenario.has_closed_form() {
            *self = Self::default();
        }
        Ok(self.path.insert((key, path)).1.clone())
    }
}

/// Whether everything about one path of this scenario takes no more than a frame or two.
pub(super) fn is_quick(scenario: &Scenario, n: usize) -> bool {
    n <= MOST_QUICK_POINTS && scenario.is_linear() && scenario.truth.family != Family::KernelSum
}

/// Quick and slow studies have a shelf each, so that the first never wait for the second.
#[derive(Default)]
pub struct PathCache {
    quick: Mutex<Shelf>,
    slow: Mutex<Shelf>,
}

impl PathCache {
    fn shelf(&self, quick: bool) -> MutexGuard<'_, Shelf> {
        if quick { &self.quick } else { &self.slow }.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The seed's path on a grid of `cells`.
    pub(super) fn path(
        &self,
        scenario: &Scenario,
        cells: usize,
        quick: bool,
        watch: &Watch,
    ) -> Result<Arc<Vec<f64>>, gp::Error> {
        self.shelf(quick).path(scenario, cells, watch)
    }

    pub(super) fn trial(&self, scenario: &Scenario, n: usize, watch: &Watch) -> Result<Arc<PathTrial>, gp::Error> {
        let mut shelf = self.shelf(is_quick(scenario, n));
        if let Some(known) = shelf.trial.take_if(|known| known.0 == *scenario && known.1 == n) {
            return Ok(shelf.trial.insert(known).2.clone());
        }
        shelf.trial = None;
        let path = shelf.path(scenario, n * refinement(n), &watch.part(0.0, 0.7))?;
        watch.progress(0.7)?;
        let trial = Arc::new(PathTrial::new(scenario, path, n, 0, &watch.part(0.7, 1.0))?);
        Ok(shelf.trial.insert((scenario.clone(), n, trial)).2.clone())
    }
}

/// The data that the explorer shows for this scenario and N, as x and y.
pub fn sample(scenario: &Scenario, n: usize) -> Result<(Vec<f64>, Vec<f64>), gp::Error> {
    // Past the explorer's range, even points need no finer grid.
    let cells = if n > 1 << 20 && scenario.design == Design::Even { n } else { n * refinement(n) };
    let path = Shelf::default().path(scenario, cells, &Watch::default())?;
    let (_, x, y) = observe(scenario, &path, n, 0);
    Ok((x, y))
}
