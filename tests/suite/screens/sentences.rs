//! Each closing sentence against numbers worked out apart from it, over a sweep of settings.

use std::sync::Arc;

use gpscope::numeric::watch::Watch;
use gpscope::settings::{BuiltInSeries, Context, Settings};
use gpscope::study::data::{Source, Subject};
use gpscope::study::scale::Estimator;
use gpscope::study::scale::path::sample;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::scoreboard::Scoring;
use gpscope::study::{Cache, Study};
use gpscope::view::figures::Preset;
use gpscope::{Model, Points, Status};

fn settings(context: Context, flags: String) -> Settings {
    Preset { context, flags: flags.leak() }.settings().unwrap()
}

fn said(settings: &Settings) -> String {
    let screen = gpscope::view::complete(
        settings,
        &Arc::new(BuiltInSeries::Nile.table().unwrap()),
        &Cache::default(),
        &Watch::default(),
    );
    screen.sentence.into_iter().map(|span| span.text).collect()
}

/// The number just before some words.
fn number_before(text: &str, words: &str) -> Option<f64> {
    text.split_once(words)?.0.rsplit(' ').next()?.replace(',', "").parse().ok()
}

/// Two digits are printed.
fn agrees(printed: f64, wanted: f64) -> bool {
    (printed / wanted - 1.0).abs() < 0.051
}

fn assert_size(text: &str, ratio: f64) {
    let wide = number_before(text, "× too wide").map(f64::recip);
    match number_before(text, "× too narrow").or(wide) {
        Some(factor) => assert!(agrees(factor, ratio.sqrt()), "{ratio}: {text}"),
        None => assert!(text.contains("right size") && ratio.sqrt().ln().abs() < 1.15f64.ln(), "{ratio}: {text}"),
    }
}

#[test]
fn the_rate_and_the_size_are_those_of_the_exact_expectations() {
    for (smoothness, estimator) in [0.1, 0.35, 0.5, 0.8, 1.2, 1.4, 1.7, 1.95]
        .into_iter()
        .flat_map(|s| Estimator::ALL[..4].iter().map(move |&e| (s, e)))
    {
        for n in [4, 512] {
            let settings =
                settings(Context::ScaleView, format!("smoothness {smoothness} scale {} n {n}", estimator.name()));
            let rows = Rates::asked(settings.scenario(), vec![n, 1 << 35, 1 << 40], 0)
                .answer(&Cache::default(), &Watch::default())
                .unwrap()
                .rows;
            let [here, far, further] = [0, 1, 2].map(|row| rows[row].ratio[estimator].unwrap());
            let lead = match further / far {
                ..0.9 => "Falls behind",
                1.1.. => "Shrinks too fast",
                _ => "Right rate",
            };
            let text = said(&settings);
            assert!(text.starts_with(lead), "{smoothness}: {text}");
            assert_size(&text, here);
        }
    }
}

#[test]
fn without_a_theorem_the_rate_is_the_one_that_the_path_shows() {
    let cases = [
        "noise 0.05",
        "noise 0.05 scale cv kernel matern32",
        "noise 0.05 scale matched",
        "noise 0.05 scale none",
        "smoothness 0.3 design random scale cv",
        "smoothness 0.3 kernel matern32",
        "smoothness 1.6 kernel matern12",
        "truth ou",
        "truth smooth scale icv",
        "truth weierstrass smoothness 0.3 scale none",
    ];
    for flags in cases {
        let settings = settings(Context::ScaleView, format!("{flags} n 1024"));
        let estimator = Estimator::of(settings.model.scale);
        let [here, later] = [1 << 10, 1 << 16].map(|n| {
            Scoring { scenario: settings.scenario(), n }.answer(&Cache::default(), &Watch::default()).unwrap().outcomes
                [estimator]
        });
        let drift = (later.mean_square_z.unwrap() / here.mean_square_z.unwrap()).log2() / 6.0;
        let lead = match drift {
            _ if later.variance.unwrap() > 0.7 * here.variance.unwrap() => "Stops shrinking",
            ..-0.15 => "Falls behind",
            0.15.. => "Shrinks too fast",
            _ => "Right rate",
        };
        let text = said(&settings);
        assert!(text.starts_with(lead), "{flags}, {drift}: {text}");
        assert_size(&text, here.mean_square_z.unwrap());
        assert!(text.ends_with(&format!("holds {}.", gpscope::text::percent(here.coverage.unwrap()))), "{text}");
    }
}

#[test]
fn the_terms_page_gives_the_size_of_the_misses() {
    for (smoothness, n) in [0.1, 0.35, 0.5, 0.8, 1.3, 1.8].into_iter().flat_map(|s| [16, 65_536].map(|n| (s, n))) {
        let settings = settings(Context::ScaleView, format!("smoothness {smoothness} n {n} page 2"));
        let y = [vec![0.0], sample(&settings.scenario(), n).unwrap().1].concat();
        // With gaps of 1/N each mean of N terms is a plain sum of squares.
        let (ml, last) = (y.windows(2).map(|w| (w[1] - w[0]).powi(2)).sum::<f64>(), (y[n] - y[n - 1]).powi(2));
        let cv = y.windows(3).map(|w| (w[0] - 2.0 * w[1] + w[2]).powi(2) / 2.0).sum::<f64>() + last;
        let text = said(&settings);
        let ratio = number_before(&text, "× CV's").or(number_before(&text, "× ML's").map(f64::recip));
        assert!(ratio.map_or((0.83..1.2).contains(&(ml / cv)), |ratio| agrees(ratio, ml / cv)), "{text}");
        match number_before(&text, "% of CV's sum") {
            Some(share) => assert!((share - 100.0 * last / cv).abs() <= 0.5, "{text}"),
            None => assert!(
                [(" (ML)", ml), (" (CV)", cv)].iter().all(|size| agrees(number_before(&text, size.0).unwrap(), size.1)),
                "{text}"
            ),
        }
    }
}

#[test]
fn the_map_gives_the_size_at_its_cursor_and_is_right_unscaled_at_one_half() {
    for (smoothness, n, estimator) in
        [(0.5, 4096, Estimator::None), (0.2, 64, Estimator::Cv), (1.7, 1024, Estimator::Ml)]
    {
        let settings = settings(Context::MapView, format!("smoothness {smoothness} n {n} scale {}", estimator.name()));
        let table = Rates::asked(settings.scenario(), vec![n], 0).answer(&Cache::default(), &Watch::default()).unwrap();
        let text = said(&settings);
        assert!(text.starts_with(&format!("At ◆ ({smoothness}, ")), "{text}");
        assert_size(&text, table.rows[0].ratio[estimator].unwrap());
    }
    assert!(said(&settings(Context::MapView, "noise 0.05".into())).ends_with("stops shrinking."));
}

#[test]
fn view_2_s_verdict_is_that_of_the_fit() {
    let models =
        ["", "kernel matern12", "scale ml", "max-lengthscale 10", "nugget 1e-4", "lengthscale-prior gamma:2,1"];
    for (data, model) in ["paper", "constant", "nearly-constant", "line", "wave"]
        .into_iter()
        .flat_map(|data| models.map(|model| (data, model)))
    {
        let settings = settings(Context::LengthscaleView, format!("data {data} {model}"));
        let subject = Subject {
            source: Source::Example(settings.example()),
            model: Model { lengthscales: None, ..settings.model.clone() },
        };
        let fitted = subject.fitted(&Cache::default().data, &Watch::default()).unwrap();
        let (lengthscale, status) = fitted.fit.lengthscales()[0];
        let has_band = fitted.fit.predict(&Points::along(vec![2.7]).unwrap()).unwrap()[0].sd.is_some();
        let text = said(&settings);
        assert_eq!(text.starts_with("Ill-posed"), !has_band, "{data} {model}: {text}");
        assert_eq!(text.starts_with("Set by the bound"), status == Status::AtBound, "{data} {model}: {text}");
        assert!(!text.starts_with("Well posed") || status == Status::Found, "{data} {model}: {text}");
        assert!(lengthscale.is_none_or(|value| text.contains(&gpscope::text::number(value))), "{data} {model}: {text}");
    }
}

/// The number just after some words.
fn number_after(text: &str, words: &str) -> f64 {
    let rest = text.split_once(words).unwrap_or_else(|| panic!("no {words}: {text}")).1;
    rest.split(' ').next().unwrap().trim_end_matches(['.', ',']).parse().unwrap()
}

#[test]
fn the_prior_s_correlations_are_the_kernel_s() {
    for lengthscale in [0.7, 1.0, 5.0] {
        let text =
            said(&settings(Context::LengthscaleView, format!("kernel matern12 lengthscale {lengthscale} page 3")));
        assert!(agrees(number_after(&text, "Correlation "), (-1.5f64 / lengthscale).exp()), "{text}");
        assert!(agrees(number_after(&text, "short of 1 by "), 1.0 - (-0.2f64 / lengthscale).exp()), "{text}");
    }
}

#[test]
fn the_slopes_over_paths_are_those_of_the_exact_expectations() {
    for smoothness in [0.2, 0.7, 1.3, 1.8] {
        let settings = settings(Context::ScaleView, format!("smoothness {smoothness} page 4"));
        let exact = Rates::asked(settings.scenario(), vec![64, 1024], 0)
            .answer(&Cache::default(), &Watch::default())
            .unwrap()
            .measured;
        let text = said(&settings);
        for (words, estimator) in [(" by CV", Estimator::Cv), (" by ML", Estimator::Ml)] {
            assert!((number_before(&text, words).unwrap() - exact[estimator].slope.unwrap()).abs() < 0.05, "{text}");
        }
    }
}

#[test]
fn the_estimate_is_infinite_from_the_noise_that_is_named() {
    for epsilon in [0.1, 0.5, 1.0] {
        let settings = settings(Context::LengthscaleView, format!("epsilon {epsilon} page 4"));
        let named = number_after(&said(&settings), "λ is ∞ from noise ");
        let status = |noise: f64| {
            let model = Model { lengthscales: None, nugget: Some(noise * noise), ..settings.model.clone() };
            let subject = Subject { source: Source::Example(settings.example()), model };
            subject.fitted(&Cache::default().data, &Watch::default()).unwrap().fit.lengthscales()[0].1
        };
        assert_eq!(
            [status(named - 0.006), status(named), status(0.7)],
            [Status::Found, Status::Unbounded, Status::Unbounded]
        );
    }
}

#[test]
fn stability_is_claimed_only_where_the_distance_falls() {
    let cases =
        [("data constant", "Ill-posed"), ("data constant nugget 1e-4", "Remedied"), ("data wave", "Well posed")];
    for (flags, lead) in cases {
        let settings = settings(Context::LengthscaleView, format!("{flags} page 2"));
        let prediction = |epsilon: f64| {
            let source = Source::Example(Settings { epsilon, ..settings.clone() }.example());
            let subject = Subject { source, model: Model { lengthscales: None, ..settings.model.clone() } };
            let at = subject
                .fitted(&Cache::default().data, &Watch::default())
                .unwrap()
                .fit
                .predict(&Points::along(vec![1.6]).unwrap())
                .unwrap()[0];
            (at.mean, at.sd.unwrap())
        };
        let distance = gpscope::numeric::stats::hellinger(prediction(1e-6), prediction(5e-7));
        assert!(said(&settings).starts_with(lead) && (distance > 0.01) == (lead == "Ill-posed"), "{flags}: {distance}");
    }
}
