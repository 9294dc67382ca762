//! Averaging over λ, against a plain sum on a fine grid.

use gpscope::gp::fit::Footing;
use gpscope::numeric::watch::Watch;
use gpscope::settings::{Context, Settings};
use gpscope::study::data::{Source, Subject};
use gpscope::study::lengthscale::averaging::{Average, Mixture};
use gpscope::study::lengthscale::remedies::Remedies;
use gpscope::study::{Cache, Study};
use nalgebra::{DMatrix, DVector};

fn settings(flags: &str) -> Settings {
    let words: Vec<&str> = flags.split(' ').collect();
    let flags: Vec<_> = words.chunks(2).map(|pair| (pair[0], vec![pair[1].to_string()])).collect();
    Settings::new(Context::LengthscaleView).with_flags(&flags).unwrap()
}

/// The average, and the place that it is for.
fn averaged(flags: &str) -> (Average, f64) {
    let settings = settings(flags);
    let subject = Subject { source: Source::Example(settings.example()), model: settings.model.clone() };
    let effects =
        Remedies::new(&subject, settings.shape.mean(), 0).answer(&Cache::default(), &Watch::default()).unwrap();
    (effects.average.unwrap(), effects.probe[0])
}

fn mixture(flags: &str) -> Mixture {
    match averaged(flags).0 {
        Average::Found(mixture) => mixture,
        other => panic!("{flags}: {other:?}"),
    }
}

type Curve = fn(f64) -> f64;

/// The median of λ and the sd at `probe`, by even steps in λ itself up to `longest`.
fn summed(settings: &Settings, kernel: Curve, prior: Curve, longest: f64, probe: f64) -> (f64, f64) {
    const STEPS: usize = 20_000;
    let ((inputs, y), scale) =
        (settings.example().table().unwrap(), settings.model.scale.title().parse().unwrap_or(1.0));
    let (x, y) = (&inputs[0], DVector::from_vec(y));
    let term = |step: usize| {
        let lengthscale = longest * (step as f64 + 0.5) / STEPS as f64;
        let k = |a: f64, b: f64| scale * kernel((a - b).abs() / lengthscale);
        let gram = DMatrix::from_fn(x.len(), x.len(), |i, j| k(x[i], x[j]));
        let (inverse, across) = (gram.clone().try_inverse().unwrap(), DVector::from_fn(x.len(), |i, _| k(x[i], probe)));
        let weight = prior(lengthscale) * (-y.dot(&(&inverse * &y)) / 2.0).exp() / gram.determinant().sqrt();
        [lengthscale, weight, across.dot(&(&inverse * &y)), scale - across.dot(&(&inverse * &across))]
    };
    let terms: Vec<[f64; 4]> = (0..STEPS).map(term).collect();
    let total: f64 = terms.iter().map(|term| term[1]).sum();
    let mean = terms.iter().map(|term| term[1] * term[2]).sum::<f64>() / total;
    let variance = terms.iter().map(|term| term[1] * (term[3] + (term[2] - mean).powi(2))).sum::<f64>() / total;
    let mut below = 0.0;
    let median = terms.iter().find(|term| {
        below += term[1];
        below >= total / 2.0
    });
    (median.unwrap()[0], variance.sqrt())
}

#[test]
fn the_quadrature_agrees_with_a_plain_sum() {
    let matern12: Curve = |z| (-z).exp();
    let matern52: Curve = |z| (1.0 + 5f64.sqrt() * z + 5.0 * z * z / 3.0) * (-5f64.sqrt() * z).exp();
    let gaussian: Curve = |z| (-z * z / 2.0).exp();
    let gamma: Curve = |l| l * (-l).exp();
    let log_normal: Curve = |l| (-2.0 * l.ln().powi(2)).exp() / l;
    for (flags, kernel, prior, longest) in [
        ("data constant", matern52, gamma, 30.0),
        ("data nearly-constant kernel gaussian", gaussian, gamma, 30.0),
        ("data constant kernel matern12 n 20", matern12, gamma, 50.0),
        ("data paper scale 4", matern52, gamma, 30.0),
        ("data wave", matern52, gamma, 5.0),
        ("data constant lengthscale-prior lognormal:0,0.5", matern52, log_normal, 30.0),
    ] {
        let (Average::Found(found), probe) = averaged(flags) else { panic!("{flags}") };
        let (median, sd) = summed(&settings(flags), kernel, prior, longest, probe);
        let errors = [found.median / median - 1.0, found.sd.to_f64() / sd - 1.0];
        assert!(errors.iter().all(|error| error.abs() < 2e-3), "{flags}: {found:?} against {median} and {sd}");
    }
}

#[test]
fn the_prior_sets_the_band_on_constant_data_and_a_tiny_change_moves_nothing() {
    let (constant, nearly) = (mixture("data constant"), mixture("data nearly-constant"));
    assert_eq!(
        [constant.basis, nearly.basis, mixture("data wave").basis],
        [Footing::Prior, Footing::Prior, Footing::Data]
    );
    assert!((constant.sd.to_f64() / nearly.sd.to_f64() - 1.0).abs() < 1e-4);
}

#[test]
fn a_heavy_tail_gives_no_posterior_on_constant_data() {
    // The likelihood of three constant points under Matérn 5/2 grows like λ³.
    for shape in [1, 3] {
        assert_eq!(averaged(&format!("data constant lengthscale-prior inverse-gamma:{shape},1")).0, Average::Improper);
    }
    assert_eq!(mixture("data constant lengthscale-prior inverse-gamma:4,1").basis, Footing::Prior);
    assert!(mixture("data nearly-constant lengthscale-prior inverse-gamma:1,1").median > 100.0);
}

#[test]
fn no_number_is_given_where_the_ends_matter_or_there_are_several_lengthscales() {
    assert_eq!(averaged("data constant lengthscale-prior inverse-gamma:3.01,1").0, Average::OutOfReach);
    assert_eq!(averaged("data grid").0, Average::DoesNotApply);
}
