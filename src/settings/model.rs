//! Settings of the model, the same on every command.

use super::Context::*;
use super::value::*;
use super::{Context, Setting, Takes};
use crate::gp::{Criterion, Geometry, Kernel, KernelChoice, Mean, Prior, Scale, Sum};
use crate::text::exact;

const MODELLED: &[Context] =
    &[ScaleView, LengthscaleView, MapView, DataView, Rates, Map, Profile, Stability, Fit, Predict, Validate];

const SCALES: [(&str, Scale); 5] = [
    ("ml", Scale::Ml),
    ("cv", Scale::Cv),
    ("icv", Scale::Icv),
    ("matched", Scale::Matched),
    ("none", Scale::Given(1.0)),
];
const CRITERIA: [(&str, Criterion); 2] = [("ml", Criterion::Ml), ("cv", Criterion::Cv)];
const GEOMETRIES: [(&str, Geometry); 5] = [
    ("product", Geometry::Product),
    ("radial", Geometry::Radial),
    ("isotropic", Geometry::Isotropic),
    ("rotated", Geometry::Rotated),
    ("sphere", Geometry::Sphere),
];
const KERNEL_RULES: [(&str, KernelChoice); 2] = [("auto", KernelChoice::Auto), ("matern", KernelChoice::Matern)];
const ESTIMATED_MEANS: [(&str, Mean); 3] = [("ml", Mean::Ml), ("reml", Mean::Reml), ("linear", Mean::Regression)];

fn kernel(text: &str) -> Parsed<KernelChoice> {
    let kernels: Parsed<Vec<Kernel>> = text.split('+').map(|name| name.trim().parse()).collect();
    match named(&KERNEL_RULES, text).or_else(|_| text.parse().map(KernelChoice::Given)) {
        Err(_) if text.contains('+') => {
            let kernels = kernels.map_err(|_| "each term of a sum must name one kernel, as in matern52+matern12")?;
            Sum::new(&kernels).map(KernelChoice::Sum).ok_or(format!("a sum takes at most {} kernels", Sum::MOST_TERMS))
        }
        single => single,
    }
}

fn print_kernel(choice: KernelChoice) -> String {
    match choice {
        KernelChoice::Given(kernel) => kernel.to_string(),
        KernelChoice::Sum(sum) => sum.kernels().iter().map(Kernel::to_string).collect::<Vec<_>>().join("+"),
        rule => name_of(&KERNEL_RULES, &rule).into(),
    }
}

fn mean(text: &str) -> Parsed<Mean> {
    match text.strip_prefix("linear:") {
        Some(line) => pair(line).map(|(level, slope)| Mean::Linear(level, slope)),
        None => named(&ESTIMATED_MEANS, text).or_else(|_| number(text).map(Mean::Given)),
    }
    .map_err(|_| "expected a number, linear:A,B, ml, reml or linear".into())
}

fn prior(text: &str) -> Parsed<Prior> {
    let prior = text.split_once(':').and_then(|(family, numbers)| match (family, pair(numbers).ok()?) {
        ("gamma", (shape, rate)) => Some(Prior::Gamma(shape, rate)),
        ("lognormal", (mu, sigma)) => Some(Prior::LogNormal(mu, sigma)),
        ("inverse-gamma", (shape, scale)) => Some(Prior::InverseGamma(shape, scale)),
        _ => None,
    });
    let expected = "expected gamma:SHAPE,RATE, lognormal:MU,SIGMA or inverse-gamma:SHAPE,SCALE with all but MU above 0";
    prior.filter(|prior| prior.is_proper()).ok_or_else(|| expected.into())
}

fn print_prior(prior: Prior) -> String {
    let (family, a, b) = match prior {
        Prior::Gamma(a, b) => ("gamma", a, b),
        Prior::LogNormal(a, b) => ("lognormal", a, b),
        Prior::InverseGamma(a, b) => ("inverse-gamma", a, b),
    };
    format!("{family}:{}", numbers(&[a, b]))
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "plain",
        takes: Takes::Nothing,
        help: "The papers' model: one kernel, a constant mean, one noise level and plugged-in parameters",
        contexts: &[DataView, Profile, Stability, Fit, Predict, Validate],
        live: true,
        parse: |s, text| set(&mut s.model.parts.plain, switch(text)),
        print: |s| show_switch(s.model.parts.plain),
    },
    Setting {
        name: "kernel",
        takes: Takes::One("NAME"),
        help: "auto, brownian, integrated-brownian, matern12, matern32, matern52, matern:NU, matern (ν estimated), gaussian, inverse-quadratic, or a sum such as matern52+matern12",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.kernel, kernel(text)),
        print: |s| show(print_kernel(s.model.kernel)),
    },
    Setting {
        name: "scale",
        takes: Takes::One("SCALE"),
        help: "σ²: a number, none (1), or the estimator ml, cv, icv or matched",
        contexts: MODELLED,
        live: true,
        parse: |s, text| {
            set(
                &mut s.model.scale,
                named(&SCALES, text)
                    .or_else(|why| positive(text).map(Scale::Given).map_err(|_| why + " or a number above 0")),
            )
        },
        print: |s| show(s.model.scale.given().map_or(name_of(&SCALES, &s.model.scale).into(), exact)),
    },
    Setting {
        name: "mean",
        takes: Takes::One("MEAN"),
        help: "A number, linear:A,B for A + Bx, a constant estimated by ml or reml, or linear for a slope along each input too",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.mean, mean(text)),
        print: |s| match s.model.mean {
            Mean::Given(level) => show(exact(level)),
            Mean::Linear(level, slope) => show(format!("linear:{}", numbers(&[level, slope]))),
            estimated => show(name_of(&ESTIMATED_MEANS, &estimated)),
        },
    },
    Setting {
        name: "nugget",
        takes: Takes::One("ETA"),
        help: "The noise variance over σ²: a number, or estimate",
        contexts: MODELLED,
        live: true,
        parse: |s, text| {
            let nugget = |text: &str| {
                number_that(text, |nugget| (0.0..=1e300).contains(&nugget), "a number, 0 or more").map(f64::abs)
            };
            set(&mut s.model.nugget, unless("estimate", text, nugget))
        },
        print: |s| show_or("estimate", s.model.nugget, exact),
    },
    Setting {
        name: "lengthscale",
        takes: Takes::One("L,…"),
        help: "λ for each input (in days along a date) and each term of a sum, or estimate",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.lengthscales, unless("estimate", text, |text| list(text, positive))),
        print: |s| show_or("estimate", s.model.lengthscales.as_deref(), numbers),
    },
    Setting {
        name: "criterion",
        takes: Takes::One("NAME"),
        help: "What λ and the nugget minimise: ml or cv",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.criterion, named(&CRITERIA, text)),
        print: |s| show(name_of(&CRITERIA, &s.model.criterion)),
    },
    Setting {
        name: "lengthscale-prior",
        takes: Takes::One("PRIOR"),
        help: "gamma:SHAPE,RATE, lognormal:MU,SIGMA, inverse-gamma:SHAPE,SCALE or none",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.prior, unless("none", text, prior)),
        print: |s| show_or("none", s.model.prior, print_prior),
    },
    Setting {
        name: "max-lengthscale",
        takes: Takes::One("L"),
        help: "An upper bound on λ, or none",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.max_lengthscale, unless("none", text, positive)),
        print: |s| show_or("none", s.model.max_lengthscale, exact),
    },
    Setting {
        name: "geometry",
        takes: Takes::One("NAME"),
        help: "Several inputs: product, radial (a λ each, one distance), isotropic (one λ), rotated (two, at an angle) or sphere (longitude and latitude)",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.geometry, named(&GEOMETRIES, text)),
        print: |s| show(name_of(&GEOMETRIES, &s.model.geometry)),
    },
    Setting {
        name: "level",
        takes: Takes::One("P"),
        help: "The band's probability",
        contexts: &[
            ScaleView,
            LengthscaleView,
            MapView,
            DataView,
            Rates,
            Map,
            Profile,
            Stability,
            Fit,
            Predict,
            Validate,
            Audit,
        ],
        live: true,
        parse: |s, text| {
            set(&mut s.model.level, number_that(text, |p| p > 0.0 && p < 1.0, "a number between 0 and 1, such as 0.95"))
        },
        print: |s| show(s.model.level),
    },
    Setting {
        name: "icv-ends",
        takes: Takes::One("K"),
        help: "How many points at each end ICV leaves out",
        contexts: MODELLED,
        live: true,
        parse: |s, text| set(&mut s.model.icv_ends, whole(text, 0, crate::gp::MOST_ROWS)),
        print: |s| show(s.model.icv_ends),
    },
];
