//! Settings of the known truths and of the built-in data.

use super::Context::*;
use super::value::*;
use super::{Setting, Takes};
use crate::study::lengthscale::DataShape;
use crate::text::exact;
use crate::truth::{Design, Family, is_drawable};

pub const FAMILIES: [(&str, Family); 6] = [
    ("fbm", Family::Fractional),
    ("ou", Family::OrnsteinUhlenbeck),
    ("jump", Family::Jump),
    ("smooth", Family::Smooth),
    ("weierstrass", Family::Weierstrass),
    ("kernels", Family::KernelSum),
];
pub const DESIGNS: [(&str, Design); 4] = [
    ("even", Design::Even),
    ("jittered", Design::Jittered),
    ("random", Design::Random),
    ("clustered", Design::Clustered),
];
pub const SHAPES: [(&str, DataShape); 9] = [
    ("paper", DataShape::Paper),
    ("constant", DataShape::Constant),
    ("nearly-constant", DataShape::NearlyConstant),
    ("sloping", DataShape::Sloping),
    ("line", DataShape::Line),
    ("wave", DataShape::Wave),
    ("random", DataShape::Random),
    ("zero-slope", DataShape::ZeroSlope),
    ("grid", DataShape::Grid),
];

pub fn smoothness(text: &str) -> Parsed<f64> {
    number_that(text, is_drawable, "0.01 to 0.99, 1.01 to 1.99 or 2.01 to 2.99")
}

fn shift(text: &str) -> Parsed<f64> {
    number_that(text, |value| value.abs() <= 1e6, "a number of size at most 1e6")
}

fn moved_point(text: &str) -> Parsed<(usize, f64)> {
    let (point, by) = text.split_once(':').ok_or("expected POINT:CHANGE, as in 2:0.1")?;
    Ok((whole(point, 1, crate::gp::MOST_PRECISE_ROWS)?, shift(by)?))
}

fn own_points(text: &str) -> Parsed<Vec<(f64, f64)>> {
    let point = |text: &str| {
        let (x, y) = text.split_once(':').ok_or("expected X:Y, as in 1.5:0.8")?;
        Ok((shift(x)?, shift(y)?))
    };
    let mut points = list(text, point)?;
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_usable = (2..=crate::gp::MOST_PRECISE_ROWS).contains(&points.len()) && points.is_sorted_by(|a, b| a.0 < b.0);
    is_usable.then_some(points).ok_or_else(|| "expected 2 to 100 points, each with its own x".into())
}

fn span(text: &str) -> Parsed<(f64, f64)> {
    let is_usable = |&(low, high): &(f64, f64)| low >= -1e6 && high <= 1e6 && high - low >= 1e-3;
    pair(text).ok().filter(is_usable).ok_or_else(|| "expected FROM,TO within ±1e6, at least 0.001 apart".into())
}

pub const SETTINGS: &[Setting] = &[
    Setting {
        name: "smoothness",
        takes: Takes::One("S"),
        help: "The truth's smoothness: H, 1 + H or 2 + H for a Hurst exponent H from 0.01 to 0.99",
        contexts: &[ScaleView, MapView, Sample, Rates],
        live: true,
        parse: |s, text| set(&mut s.truth.smoothness, smoothness(text)),
        print: |s| show(s.truth.smoothness),
    },
    Setting {
        name: "data",
        takes: Takes::One("NAME"),
        help: "Built-in data: paper, constant, nearly-constant, sloping, line, wave, random, zero-slope or grid in view 2; nile or co2 in view 4; or file",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| {
            unless("file", text, |text| named(&SHAPES, text)).map(|shape| match shape {
                Some(shape) => s.choose_shape(shape),
                None => s.choose_file(),
            })
        },
        print: |s| show(if s.uses_file { "file" } else { name_of(&SHAPES, &s.shape) }),
    },
    Setting {
        name: "n",
        takes: Takes::One("N"),
        help: "The number of points",
        contexts: &[ScaleView, LengthscaleView, MapView, Sample],
        live: true,
        parse: |s, text| set(&mut s.n, whole(text, if s.context == Sample { 1 } else { 2 }, s.context.most_points())),
        print: |s| show(s.n),
    },
    Setting {
        name: "seed",
        takes: Takes::One("K"),
        help: "Picks the path, the design and the noise",
        contexts: &[ScaleView, LengthscaleView, MapView, Sample, Rates, Map],
        live: true,
        parse: |s, text| set(&mut s.seed, text.parse().map_err(|_| "expected a whole number, 0 or more".into())),
        print: |s| show(s.seed),
    },
    Setting {
        name: "truth",
        takes: Takes::One("NAME"),
        help: "fbm (and its integrals), ou, jump, smooth, weierstrass or kernels (a sum of Matérn kernels)",
        contexts: &[ScaleView, MapView, Sample, Rates, Map],
        live: true,
        parse: |s, text| set(&mut s.truth.family, named(&FAMILIES, text)),
        print: |s| show(name_of(&FAMILIES, &s.truth.family)),
    },
    Setting {
        name: "design",
        takes: Takes::One("NAME"),
        help: "Where the truth is observed: even, jittered, random or clustered",
        contexts: &[ScaleView, MapView, Sample, Rates, Map],
        live: true,
        parse: |s, text| set(&mut s.design, named(&DESIGNS, text)),
        print: |s| show(name_of(&DESIGNS, &s.design)),
    },
    Setting {
        name: "noise",
        takes: Takes::One("SD"),
        help: "The sd of noise on each observation; --nugget lets the model allow for it",
        contexts: &[ScaleView, MapView, Sample, Rates, Map],
        live: true,
        parse: |s, text| set(&mut s.noise, number_that(text, |sd| (0.0..=1e6).contains(&sd), "a number from 0 to 1e6")),
        print: |s| show(exact(s.noise)),
    },
    Setting {
        name: "points",
        takes: Takes::One("X:Y,…"),
        help: "Your own points in place of the built-in ones, or none",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| set(&mut s.points, unless("none", text, own_points)),
        print: |s| {
            let one = |&(x, y): &(f64, f64)| format!("{}:{}", exact(x), exact(y));
            show_or("none", s.points.as_ref(), |points| points.iter().map(one).collect::<Vec<_>>().join(","))
        },
    },
    Setting {
        name: "span",
        takes: Takes::One("FROM,TO"),
        help: "The x axis around the built-in points, or your own",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| set(&mut s.span, span(text)),
        print: |s| show(numbers(&[s.span.0, s.span.1])),
    },
    Setting {
        name: "epsilon",
        takes: Takes::One("E"),
        help: "Added to the last y of the built-in data",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| set(&mut s.epsilon, shift(text)),
        print: |s| show(exact(s.epsilon)),
    },
    Setting {
        name: "moves",
        takes: Takes::One("POINT:CHANGE,…"),
        help: "Changes to single points of the built-in data, or none",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| {
            set(&mut s.moves, unless("none", text, |text| list(text, moved_point)).map(Option::unwrap_or_default))
        },
        print: |s| {
            let all = s
                .moves
                .iter()
                .map(|&(point, by)| format!("{point}:{}", exact(by)))
                .reduce(|all, next| all + "," + &next);
            show_or("none", all, |all| all)
        },
    },
    Setting {
        name: "point",
        takes: Takes::One("I"),
        help: "The selected point of the built-in data, or none",
        contexts: &[LengthscaleView],
        live: true,
        parse: |s, text| set(&mut s.point, unless("none", text, |text| whole(text, 1, crate::gp::MOST_PRECISE_ROWS))),
        print: |s| show_or("none", s.point, |point| point.to_string()),
    },
];
