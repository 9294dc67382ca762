//! From data and a model to the response that a fit solves.

use std::sync::Arc;

use super::factor::vecchia::Approximation;
use super::model::{Choice, Frame, ORDERS, Parts, Sphere, TrendKind};
use super::rounding::rounding_step;
use super::sizes::{MANY_ROWS, MOST_APPROXIMATED_ROWS, MOST_DENSE_ROWS, MOST_NEIGHBOURS, MOST_SEARCHED_ROWS};
use super::{Data, Error, Geometry, Kernel, KernelChoice, Mean, Model, Prior, Response, Scale};
use crate::numeric::stats::quantile;

/// Equal replicates are copies if they are this many times as common as chance would make them, or nearly all there is.
const BEYOND_CHANCE: f64 = 4.0;
const NEARLY_ALL: f64 = 0.9;

/// The rows that repeat the one before them exactly, unless rounding or a common value explains that many.
///
/// Copies carry nothing on the noise, and would make every point look well predicted.
fn copies(data: &Data, repeats: &[usize]) -> Vec<usize> {
    let y = data.y();
    let (copies, differing): (Vec<usize>, Vec<usize>) = repeats.iter().partition(|&&row| y[row] == y[row - 1]);
    if copies.is_empty() || differing.is_empty() {
        return copies;
    }
    // Sorted replicates that lie d apart on a lattice of step q coincide about q/d of the time.
    let apart = quantile(differing.iter().map(|&row| y[row] - y[row - 1]).collect(), 0.5);
    // A value that is common, such as no rain, also recurs from one place to the next.
    let firsts: Vec<f64> = (0..data.len()).filter(|&row| !data.repeats(row)).map(|row| y[row]).collect();
    let recurring = firsts.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 / firsts.len() as f64;
    let share = copies.len() as f64 / repeats.len() as f64;
    let is_pasted = share > NEARLY_ALL && repeats.len() < BEYOND_CHANCE as usize * firsts.len();
    let is_beyond_rounding = is_pasted || share > BEYOND_CHANCE * rounding_step(y) / apart;
    if is_beyond_rounding && share > BEYOND_CHANCE * recurring { copies } else { Vec::new() }
}

fn refuse_if(refused: bool, reason: &'static str) -> Result<(), Error> {
    if refused { Err(Error::Unsupported(reason)) } else { Ok(()) }
}

/// Checks what can be checked without data.
pub fn check_model(model: &Model) -> Result<(), Error> {
    let positive = |v: &f64| *v > 0.0 && v.is_finite();
    let in_range = model.scale.given().iter().chain(&model.max_lengthscale).all(positive)
        && model.lengthscales.iter().flatten().all(positive)
        && model.nugget.is_none_or(|nugget| nugget == 0.0 || positive(&nugget))
        && model.prior.is_none_or(Prior::is_proper)
        && model
            .parts
            .periods
            .settled(true, Vec::new())
            .is_none_or(|own| own.len() <= Parts::MOST_PERIODS && own.iter().all(positive))
        && !matches!(model.parts.neighbours, Choice::Given(Some(count)) if !(1..=MOST_NEIGHBOURS).contains(&count))
        && model.level > 0.0
        && model.level < 1.0
        && !model
            .given_kernels()
            .iter()
            .any(|kernel| matches!(kernel, Kernel::Matern(order) if !ORDERS.contains(order)));
    refuse_if(!in_range, "a number in the model is out of range")?;
    let model = model.settled();
    let plain_brownian = model.given_kernel() == Some(Kernel::Brownian) && model.nugget == Some(0.0);
    refuse_if(
        model.scale == Scale::Matched && !plain_brownian,
        "--scale matched needs --kernel brownian and --nugget 0",
    )
}

/// Checks that the kernels and their lengthscales suit these data.
fn check_kernels(model: &Model, data: &Data) -> Result<(), Error> {
    let kernels = model.given_kernels();
    let brownian: Vec<Kernel> = kernels.iter().copied().filter(|kernel| !kernel.is_stationary()).collect();
    refuse_if(data.inputs() > 1 && !brownian.is_empty(), "the Brownian kernels take one input; choose it with --x")?;
    let is_rough = !brownian.is_empty() || kernels.iter().any(|kernel| kernel.smoothness() <= 1.0);
    refuse_if(
        data.has_slopes() && is_rough,
        "observed slopes need a differentiable stationary kernel, such as matern32",
    )?;
    // An integrated-out constant hides where Brownian motion started, so alone it needs no origin.
    let needs_origin = !(kernels == [Kernel::Brownian] && model.mean.is_restricted());
    if let Some(&kernel) = brownian.first().filter(|_| needs_origin && data.x()[0] <= 0.0) {
        return Err(Error::BeforeOrigin(kernel, data.x()[0]));
    }
    let wanted = (kernels.len().max(1) - brownian.len()) * model.lengthscale_count(data.inputs());
    match &model.lengthscales {
        Some(given) if wanted > 0 && given.len() != wanted => {
            Err(Error::LengthscaleCount { given: given.len(), wanted })
        }
        _ => Ok(()),
    }
}

/// Checks that the rows are of a kind and a number that the model takes.
fn check_rows(model: &Model, data: &Data) -> Result<(), Error> {
    if data.inputs() > 1 {
        refuse_if(matches!(model.mean, Mean::Linear(..)), "a given linear mean takes one input; use --mean linear")?;
        refuse_if(model.scale == Scale::Icv, "--scale icv needs ends to leave out, so one input; use --scale cv")?;
        refuse_if(data.has_slopes(), "observed slopes take one input; choose it with --x")?;
    }
    let is_plane = data.inputs() == 2 && data.points().categories().is_empty();
    refuse_if(model.geometry == Geometry::Rotated && !is_plane, "--geometry rotated takes two inputs of numbers")?;
    let is_approximate = approximation(model, data).is_some();
    refuse_if(is_approximate && model.must_average(), "--average does not go with the approximation for many rows")?;
    let no_values = (0..data.len()).all(|row| data.is_slope(row));
    refuse_if(no_values, "there are only slopes; at least one row needs a value of y")?;
    let too_short = model.scale == Scale::Icv && data.len() <= model.icv_ends.saturating_mul(2);
    refuse_if(too_short, "--scale icv leaves out the end points, and no others remain; use --scale cv")?;
    let kernel = model.given_kernel();
    let is_markov = match model.kernel {
        KernelChoice::Auto => true,
        KernelChoice::Sum(sum) => sum.kernels().iter().all(|own| own.is_stationary() && own.state_size().is_some()),
        _ => kernel.is_some_and(|kernel| kernel.state_size().is_some()),
    };
    let is_linear = (is_markov && data.is_series()) || approximation(model, data).is_some();
    if data.len() > most_dense_rows(model) && !is_linear { Err(Error::TooManyRows(data.len())) } else { Ok(()) }
}

fn most_dense_rows(model: &Model) -> usize {
    let is_searched = model.lengthscales.is_none() || model.nugget.is_none() || model.given_kernel().is_none();
    if is_searched { MOST_SEARCHED_ROWS } else { MOST_DENSE_ROWS }
}

/// A plain model is solved exactly for as long as it can be.
fn approximation(model: &Model, data: &Data) -> Option<Approximation> {
    let usual = if data.inputs() <= 3 { 20 } else { 30 };
    let is_many = data.len() > if model.is_plain() { most_dense_rows(model) } else { MANY_ROWS };
    let neighbours = model.parts.neighbours.settled(false, None).unwrap_or(is_many.then_some(usual))?;
    (data.inputs() > 1).then_some(Approximation { neighbours, pinned: None })
}

/// The default model puts longitudes and latitudes on the sphere, and gives an approximation one distance, in which
/// its neighbours are the nearest.
fn frame(model: &Model, data: &Data, is_approximate: bool) -> Frame {
    let middle = |input: usize| (data.points().range(input).0 + data.points().range(input).1) / 2.0;
    let is_round = model.geometry == Geometry::Sphere || !model.is_plain();
    let sphere = data.globe().filter(|_| is_round).map(|inputs| Sphere { inputs, centre: inputs.map(middle) });
    let geometry = match sphere {
        Some(_) if data.inputs() == 2 => Some(Geometry::Isotropic),
        None if model.geometry == Geometry::Rotated => Some(Geometry::Isotropic),
        _ => (sphere.is_some() || (is_approximate && !model.is_plain())).then_some(Geometry::Radial),
    };
    Frame { sphere, stretch: None, geometry }
}

/// Checks that the mends asked for by name go with the rest.
fn check_mends(model: &Model, data: &Data) -> Result<(), Error> {
    let (parts, has_errors) = (&model.parts, !data.errors().is_empty());
    let [varies, has_offsets, is_warped] =
        [parts.varying_noise, parts.offsets, parts.warp].map(|own| own == Choice::Given(true));
    refuse_if(
        (has_errors || varies || has_offsets || is_warped) && (data.has_slopes() || model.scale == Scale::Matched),
        "--errors, --noise-model varying, --offsets and --warp do not go with --slope or --scale matched",
    )?;
    refuse_if(
        varies && !has_errors && model.nugget == Some(0.0),
        "--noise-model varying needs noise; drop --nugget 0",
    )?;
    let is_framed =
        matches!(model.geometry, Geometry::Rotated | Geometry::Sphere) || (data.globe().is_some() && !model.is_plain());
    refuse_if(
        is_warped && is_framed,
        "--warp goes with neither the sphere nor --geometry rotated; try --geometry radial",
    )?;
    let has_terms = matches!(parts.trend, Choice::Given(TrendKind::Steady | TrendKind::Drifting))
        || matches!(&parts.periods, Choice::Given(periods) if !periods.is_empty());
    refuse_if(
        (has_offsets || is_warped) && (has_terms || !model.takes_warp()),
        "--offsets and --warp take a kernel with a lengthscale and a constant mean, and no --trend or --period",
    )
}

/// Checks the model against the data, and counts once the rows that are copies of another. Returns their lines.
pub fn prepare(mut data: Arc<Data>, model: &Model) -> Result<(Response, Vec<usize>), Error> {
    if !data.errors().is_empty()
        && (model.parts.errors == Choice::Given(false) || data.errors().iter().all(|&sd| sd == 0.0))
    {
        data = Arc::new(data.without_errors());
    }
    if data.inputs() > 1 && data.len() > MOST_APPROXIMATED_ROWS {
        return Err(Error::FarTooManyRows(data.len()));
    }
    if model.geometry == Geometry::Sphere && data.globe().is_none() {
        data = Arc::new(Data::clone(&data).on_sphere(0, 1)?);
    }
    let repeats = data.repeated_rows();
    if data.len() - repeats.len() < 2 {
        return Err(Error::TooFewRows(data.len() - repeats.len()));
    }
    let conflict = repeats.iter().find(|&&row| data.y()[row] != data.y()[row - 1]);
    let copies = match (conflict, model.nugget) {
        (Some(&row), Some(0.0)) if data.errors().is_empty() => {
            let (a, b) = (data.line(row - 1), data.line(row));
            return Err(Error::Conflict(a.min(b), a.max(b)));
        }
        (_, Some(0.0) | None) => copies(&data, &repeats),
        _ => Vec::new(),
    };
    let mut lines: Vec<usize> = copies.iter().map(|&row| data.line(row)).collect();
    lines.sort_unstable();
    if !copies.is_empty() {
        let kept: Vec<usize> = (0..data.len()).filter(|row| copies.binary_search(row).is_err()).collect();
        data = Arc::new(data.select(&kept));
    }
    check_model(model)?;
    check_kernels(model, &data)?;
    check_rows(model, &data)?;
    check_mends(model, &data)?;
    if (0..data.inputs()).map(|input| data.points().range(input)).any(|(low, high)| high - low > 1e290) {
        return Err(Error::Unsupported("an input spans more than 1e290; rescale it"));
    }
    let approximation = approximation(model, &data);
    let frame = frame(model, &data, approximation.is_some());
    let mut response = Response::new(data, model.mean)?.framed(frame);
    response.approximation = approximation;
    Ok((response, lines))
}
