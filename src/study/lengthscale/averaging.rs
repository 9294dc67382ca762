//! The posterior averaged over λ, weighted by likelihood × prior, by quadrature in ln λ.

use crate::gp::error::within_reach;
use crate::gp::estimate::Objective;
use crate::gp::fit::Footing;
use crate::gp::polynomial::Polynomial;
use crate::gp::{Accuracy, Covariance, Error, Model, Points, Posterior, Prior};
use crate::numeric::spaced;
use crate::numeric::watch::Watch;
use crate::numeric::wide::Wide;
use crate::study::data::Settled;

/// A node matters if its part in an integral is within this many e-folds of the largest.
const NEGLIGIBLE: f64 = 14.0;
/// How far in ln λ the nodes may go beyond the data and the bulk of the prior: about 40 decades.
const FURTHEST: f64 = 92.0;
/// This far beyond them, the likelihood of constant data has become a power of λ.
const POWER_LAW: f64 = 14.0;
/// The nodes are close enough once halving their gaps moves ln λ's median and ln sd by less than this.
const SETTLED: f64 = 3e-3;
const FEWEST_NODES: usize = 8;
/// Each gap between nodes is integrated in this many parts.
const PARTS: usize = 16;
const MOST_NODES: usize = 1000;
const MOST_HALVINGS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Average {
    Found(Mixture),
    /// The likelihood grows as fast as the prior falls, or faster: all weight escapes to λ = ∞, where there is no band.
    Improper,
    /// Lengthscales that still matter lie past the range or the precision at hand.
    OutOfReach,
    /// The model has no λ, several, or no prior.
    DoesNotApply,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mixture {
    /// The posterior median of λ.
    pub median: f64,
    /// The sd of f at the probe, with the spread of the means.
    pub sd: Wide,
    /// The prior or the data.
    pub basis: Footing,
}

/// The posterior at one λ.
#[derive(Clone, Copy)]
struct Node {
    ln_lengthscale: f64,
    /// ln of the posterior density of ln λ, up to a constant.
    ln_density: f64,
    mean: f64,
    ln_variance: f64,
}

impl Node {
    /// ln of the two integrands. The variance falls steeply with λ, so it comes from shorter ones than the weight.
    fn integrands(&self) -> [f64; 2] {
        [self.ln_density, self.ln_density + self.ln_variance]
    }
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::NEG_INFINITY, f64::max)
}

/// Whether each node matters to either integral.
fn mattering(nodes: &[Node]) -> Vec<bool> {
    let peaks = [0, 1].map(|which| largest(nodes.iter().map(|node| node.integrands()[which])));
    let matters = |node: &Node| node.integrands().iter().zip(peaks).any(|(&own, peak)| own >= peak - NEGLIGIBLE);
    nodes.iter().map(matters).collect()
}

/// The nodes that matter, any between them, and one more on each side.
fn trimmed(nodes: &[Node]) -> &[Node] {
    let matters = mattering(nodes);
    let first = matters.iter().position(|&matters| matters).unwrap_or(0);
    let last = matters.iter().rposition(|&matters| matters).unwrap_or(0);
    &nodes[first.saturating_sub(1)..nodes.len().min(last + 2)]
}

/// The posterior at `at`, by the polynomial through these nodes.
fn interpolated(near: &[Node], at: f64) -> Node {
    let weight = |own: &Node| {
        let others = near.iter().map(|other| other.ln_lengthscale).filter(|&other| other != own.ln_lengthscale);
        others.map(|other| (at - other) / (own.ln_lengthscale - other)).product::<f64>()
    };
    let blend = |pick: fn(&Node) -> f64| {
        pick(&near[0]) + near.iter().map(|own| weight(own) * (pick(own) - pick(&near[0]))).sum::<f64>()
    };
    Node {
        ln_lengthscale: at,
        ln_density: blend(|node| node.ln_density),
        mean: blend(|node| node.mean),
        ln_variance: blend(|node| node.ln_variance),
    }
}

/// A node is dear, but the logarithms are smooth even where the integrands are peaked. So cubics fill the gaps.
fn filled(nodes: &[Node]) -> Vec<Node> {
    let across = |gap: usize| {
        let near = &nodes[gap.saturating_sub(1)..nodes.len().min(gap + 3)];
        let places = spaced(nodes[gap].ln_lengthscale, nodes[gap + 1].ln_lengthscale, PARTS + 1);
        places.into_iter().take(PARTS).map(|at| interpolated(near, at))
    };
    (0..nodes.len() - 1).flat_map(across).chain(nodes.last().copied()).collect()
}

/// The median of ln λ and ln of the mixture's sd, by the trapezoidal rule.
fn integrate(nodes: &[Node]) -> [f64; 2] {
    let nodes = &filled(nodes);
    let peak = largest(nodes.iter().map(|node| node.ln_density));
    let density = |node: &Node| (node.ln_density - peak).exp();
    let width = |pair: &[Node]| pair[1].ln_lengthscale - pair[0].ln_lengthscale;
    let area = |pair: &[Node], f: &dyn Fn(&Node) -> f64| width(pair) * (f(&pair[0]) + f(&pair[1])) / 2.0;
    let integral = |f: &dyn Fn(&Node) -> f64| nodes.windows(2).map(|pair| area(pair, f)).sum::<f64>();
    let total = integral(&density);

    let (mut below, mut median) = (0.0, f64::NAN);
    for pair in nodes.windows(2) {
        let own = area(pair, &density);
        if below + own >= total / 2.0 {
            // Where the area under the trapezoid's sloping side makes up the half.
            let (rest, start) = (total / 2.0 - below, density(&pair[0]));
            let slope = (density(&pair[1]) - start) / width(pair);
            median = pair[0].ln_lengthscale + 2.0 * rest / (start + (start * start + 2.0 * slope * rest).sqrt());
            break;
        }
        below += own;
    }

    // The band can be far narrower than the last digit of the mean, whose rounding must not pass for spread.
    let centre = nodes.iter().find(|node| node.ln_density == peak).map_or(0.0, |node| node.mean);
    let is_rounding = |node: &Node| (node.mean - centre).abs() <= 4.0 * f64::EPSILON * centre.abs();
    let offset = |node: &Node| if is_rounding(node) { 0.0 } else { node.mean - centre };
    let mean_offset = integral(&|node| density(node) * offset(node)) / total;
    let ln_parts = |node: &Node| {
        [node.ln_variance, 2.0 * (offset(node) - mean_offset).abs().ln()].map(|part| part + node.ln_density - peak)
    };
    let ln_unit = largest(nodes.iter().flat_map(ln_parts));
    let variance = integral(&|node| ln_parts(node).iter().map(|part| (part - ln_unit).exp()).sum()) / total;
    [median, (variance.ln() + ln_unit) / 2.0]
}

struct Quadrature<'a> {
    /// Without the prior.
    likelihood: Objective<'a>,
    covariance: &'a Covariance,
    prior: Prior,
    probe: &'a Points,
}

/// The result of a stage, or the reason why there is no mixture.
type Stage<T> = Result<Result<T, Average>, Error>;

impl Quadrature<'_> {
    fn covariance_at(&self, ln_lengthscale: f64) -> Covariance {
        self.covariance.with_lengthscales(vec![ln_lengthscale.exp()])
    }

    /// `None` where precision does not reach.
    fn node(&self, ln_lengthscale: f64) -> Result<Option<Node>, Error> {
        let Objective { response, accuracy, ref watch, .. } = self.likelihood;
        let (covariance, lengthscale) = (self.covariance_at(ln_lengthscale), ln_lengthscale.exp());
        watch.check()?;
        if !lengthscale.is_normal() {
            return Ok(None);
        }
        let solve = || {
            let posterior = Posterior::new(response, &covariance, accuracy, watch)?;
            let (score, at) =
                (self.likelihood.score_of(&covariance, &posterior)?, posterior.predict(self.probe, watch)?);
            Ok(Node {
                ln_lengthscale,
                // The prior is a density of λ, and dλ = λ·d ln λ.
                ln_density: ln_lengthscale - (score.height.value + self.prior.penalty(lengthscale)) / 2.0,
                mean: at.means[0] * response.unit,
                ln_variance: (score.scale * response.unit_squared() * at.unit).ln() + at.variances[0].ln(),
            })
        };
        Ok(within_reach(solve())?.filter(|node| !node.integrands()[1].is_nan()))
    }

    /// Rising nodes across the data's scales and the bulk of the prior, and on until neither end matters.
    fn bracket(&self) -> Stage<Vec<Node>> {
        let (response, centre) = (self.likelihood.response, self.prior.log_centre());
        let spacing = response.data.spacing(0);
        let (low, high) = (spacing.median.ln().min(centre), spacing.span.ln().max(centre));
        // Only this prior's tail is a power of λ, and only on constant data does the likelihood never turn down.
        let may_be_improper = matches!(self.prior, Prior::InverseGamma(..))
            && matches!(Polynomial::find(response), Some(Polynomial::Constant(_)));
        let Some(first) = self.node(low)? else { return Ok(Err(Average::OutOfReach)) };
        let mut nodes = vec![first];
        for (direction, edge) in [(1.0, high), (-1.0, low)] {
            loop {
                let (end, matters) = (nodes[nodes.len() - 1], mattering(&nodes)[nodes.len() - 1]);
                let beyond = direction * (end.ln_lengthscale - edge);
                if beyond >= 0.0 && !matters {
                    break;
                }
                // Far out the integrands are nearly straight in ln λ, so the strides may grow.
                let stride = (beyond.abs() / 4.0).max(1.0);
                let next = if beyond < FURTHEST { self.node(end.ln_lengthscale + direction * stride)? } else { None };
                match next {
                    Some(next) if may_be_improper && beyond > POWER_LAW && next.ln_density > end.ln_density - 1e-3 => {
                        return Ok(Err(Average::Improper));
                    }
                    Some(next) => nodes.push(next),
                    None if matters => return Ok(Err(Average::OutOfReach)),
                    None => break,
                }
            }
            nodes.reverse();
        }
        Ok(Ok(nodes))
    }

    /// Halves the gaps where the nodes matter, until the integrals stay put.
    fn refine(&self, mut nodes: Vec<Node>) -> Stage<[f64; 2]> {
        for _ in 0..MOST_HALVINGS {
            nodes = trimmed(&nodes).to_vec();
            let (before, count) = (integrate(&nodes), nodes.len());
            if count > MOST_NODES {
                break;
            }
            let middle = |pair: &[Node]| self.covariance_at((pair[0].ln_lengthscale + pair[1].ln_lengthscale) / 2.0);
            let middles: Vec<Covariance> = nodes.windows(2).map(middle).collect();
            let added = self.likelihood.each(&middles, |middle| self.node(middle.main.lengthscales[0].ln()))?;
            let Some(added) = added.into_iter().collect::<Option<Vec<Node>>>() else { break };
            nodes.extend(added);
            nodes.sort_by(|a, b| a.ln_lengthscale.total_cmp(&b.ln_lengthscale));
            let after = integrate(&nodes);
            if count >= FEWEST_NODES && before.iter().zip(after).all(|(old, new)| (old - new).abs() < SETTLED) {
                return Ok(Ok(after));
            }
        }
        Ok(Err(Average::OutOfReach))
    }

    /// The prior sets the band if the data alone would rather have half or twice the median, as for a MAP estimate.
    fn basis(&self, ln_median: f64) -> Result<Footing, Error> {
        let around = [1.0, 0.5, 2.0].map(|factor: f64| self.covariance_at(ln_median + factor.ln()));
        let heights = self.likelihood.heights(&around)?;
        let is_held =
            heights[0].is_some_and(|here| heights[1..].iter().flatten().any(|other| other.value < here.value));
        Ok(if is_held { Footing::Prior } else { Footing::Data })
    }
}

/// The mixture at one place, under the model's prior on λ. σ² is the model's given one.
pub fn average(settled: &Settled, probe: &Points, watch: &Watch) -> Result<Average, Error> {
    let Settled { model, response, covariance, .. } = settled;
    let has_one_lengthscale = response.data.inputs() == 1 && covariance.added.is_empty();
    let Some(prior) = model.prior.filter(|_| has_one_lengthscale) else { return Ok(Average::DoesNotApply) };
    let without_prior = Model { prior: None, ..model.clone() };
    let likelihood = Objective::new(response, &without_prior, Accuracy::VISIBLE, watch);
    let quadrature = Quadrature { likelihood, covariance, prior, probe };
    let integrals = match quadrature.bracket()? {
        Ok(nodes) => quadrature.refine(nodes)?,
        Err(why) => Err(why),
    };
    let [ln_median, ln_sd] = match integrals {
        Ok(integrals) => integrals,
        Err(why) => return Ok(why),
    };
    // The sd may lie past the range of a double.
    let log2_sd = ln_sd / std::f64::consts::LN_2;
    let sd = Wide::new(log2_sd.fract().exp2(), log2_sd as i32);
    Ok(Average::Found(Mixture { median: ln_median.exp(), sd, basis: quadrature.basis(ln_median)? }))
}
