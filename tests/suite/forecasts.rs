//! The default model of a series: the parts that it takes, and how its forecasts hold.

use std::f64::consts::TAU;

use gpscope::numeric::stats::mean;
use gpscope::{Choice, Data, Diagnosis, Fit, Kernel, Model, Parts, Points, Prediction, Reach, Transform, Verdict};

use crate::support::draws::{Random, from_prior, monthly, months, series};
use crate::support::{csv, json, on_threads, run, text};

fn with(change: impl FnOnce(&mut Parts)) -> Model {
    let mut model = Model::default();
    change(&mut model.parts);
    model
}

fn predict(fit: &Fit, x: &[f64]) -> Vec<Prediction> {
    fit.predict(&Points::along(x.to_vec()).unwrap()).unwrap()
}

/// The share of `y` inside the bands, and their interval score.
fn scored(bands: &[Prediction], y: &[f64]) -> (f64, f64) {
    let outside = |(band, y): (&Prediction, &f64)| (band.lower.unwrap() - y).max(y - band.upper.unwrap()).max(0.0);
    let misses: Vec<f64> = bands.iter().zip(y).map(outside).collect();
    let widths: Vec<f64> = bands.iter().map(|band| band.upper.unwrap() - band.lower.unwrap()).collect();
    (misses.iter().filter(|&&miss| miss == 0.0).count() as f64 / y.len() as f64, mean(&widths) + 40.0 * mean(&misses))
}

/// A line and a wave whose period is no whole number of rows.
fn line_and_wave(n: usize, seed: u64) -> (Vec<f64>, Vec<f64>) {
    let (mut random, x): (_, Vec<f64>) = (Random::new(seed), (0..n).map(|row| row as f64).collect());
    let y = x.iter().map(|x| 0.3 * x - 20.0 + 3.0 * (TAU * x / 9.4).cos() + random.normal()).collect();
    (x, y)
}

#[test]
fn growing_monthly_series_are_forecast_far_better_than_by_the_plain_model() {
    let (mut held, mut ratios) = (Vec::new(), Vec::new());
    for seed in 0..12 {
        let (x, y) = (months(114), monthly(114, true, seed));
        let data = series(x[..96].to_vec(), y[..96].to_vec()).dated();
        let fit = Fit::new(data.clone(), &Model::default()).unwrap();
        let plain = Fit::new(data, &with(|parts| parts.plain = true)).unwrap();
        assert_eq!((fit.periods(), plain.periods()), (vec![365.2425], Vec::new()), "seed {seed}");
        let [own, plain] = [&fit, &plain].map(|fit| scored(&predict(fit, &x[96..]), &y[96..]));
        held.push(own.0);
        ratios.push(own.1 / plain.1);
    }
    assert!((0.9..0.995).contains(&mean(&held)) && mean(&ratios) < 0.6, "{held:?} {ratios:?}");
}

#[test]
fn a_period_is_found_between_whole_rows_and_on_uneven_ones() {
    for seed in 0..4 {
        let (x, y) = line_and_wave(240, seed);
        let mut random = Random::new(seed);
        let kept: Vec<usize> = (0..240).filter(|_| seed % 2 == 0 || random.below(2) == 0).collect();
        let data = series(kept.iter().map(|&row| x[row]).collect(), kept.iter().map(|&row| y[row]).collect());
        let periods = Fit::new(data, &Model::default()).unwrap().periods();
        assert!(periods.len() == 1 && (periods[0] - 9.4).abs() < 0.03, "seed {seed}: {periods:?}");
    }
}

#[test]
fn hours_have_a_day_and_a_week_however_many_there_are() {
    for rows in [900, 12_000] {
        let (mut random, x): (_, Vec<f64>) = (Random::new(1), (0..rows).map(|hour| f64::from(hour) / 24.0).collect());
        let load = |day: &f64| 3.0 * (TAU * day).sin() + (2.0 * TAU * day).cos() + 2.0 * (TAU * day / 7.0).sin();
        let y = x.iter().map(|day| load(day) + random.normal()).collect();
        let fit = Fit::new(series(x, y).dated(), &Model::default()).unwrap();
        assert_eq!(fit.periods(), [1.0, 7.0], "{rows} rows");
        let at = f64::from(rows) / 24.0 + 3.3;
        assert!((predict(&fit, &[at])[0].mean - load(&at)).abs() < 0.6, "{rows} rows");
    }
}

#[test]
fn the_plain_family_seldom_takes_parts_and_nights_are_no_season() {
    let is_plain = |data: Data| {
        serde_json::to_value(Diagnosis::of(&Fit::new(data, &Model::default()).unwrap()).unwrap()).unwrap()["flags"]
            .is_null()
    };
    let drawn = |seed: u64| {
        let mut random = Random::new(seed);
        let kernel = Kernel::Matern([0.5, 1.5, 2.5][seed as usize % 3]);
        from_prior(kernel, 0.1, 0.1, vec![random.uniform(90)], &mut random)
    };
    assert!((0..15).filter(|&seed| is_plain(drawn(seed))).count() >= 14);
    let mut random = Random::new(2);
    for _ in 0..10 {
        assert!(is_plain(series(months(240), (0..240).map(|_| random.normal()).collect()).dated()));
    }
    let nights: Vec<f64> =
        (0..200).map(|row| f64::from(row / 10 * 7 + row / 10 % 3) + random.between(0.0, 0.2)).collect();
    let data = from_prior(Kernel::Matern(2.5), 20.0, 0.1, vec![nights], &mut random);
    assert!(Fit::new(data, &Model::default()).unwrap().periods().is_empty());
}

#[test]
fn forecasts_are_free_of_units_offset_order_and_threads() {
    let (x, y) = line_and_wave(120, 5);
    let y: Vec<f64> = y.iter().map(|y| y + 40.0).collect();
    let band = |stretch: f64, offset: f64, unit: f64, threads: usize| {
        let data =
            series(x.iter().rev().map(|x| stretch * x + offset).collect(), y.iter().rev().map(|y| unit * y).collect());
        let at = [stretch * 135.0 + offset, stretch * -9.0 + offset];
        let bands = on_threads(threads, || predict(&Fit::new(data, &Model::default()).unwrap(), &at));
        bands
            .iter()
            .flat_map(|band| [band.lower.unwrap(), band.median, band.upper.unwrap()].map(|y| y / unit))
            .collect::<Vec<_>>()
    };
    let own = band(1.0, 0.0, 1.0, 1);
    assert_eq!(own, band(1.0, 0.0, 1.0, 3));
    for other in [band(0.37, 1900.0, 1.0, 1), band(1.0, 0.0, 2.54e-90, 1), band(1e7, 0.0, 1e120, 1)] {
        assert!(own.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-4), "{own:?} {other:?}");
    }
}

#[test]
fn a_named_transform_is_the_plain_fit_of_the_transformed_values() {
    let mut random = Random::new(4);
    let logs = from_prior(Kernel::Matern(1.5), 0.3, 0.1, vec![random.uniform(60)], &mut random);
    let data = Data::new(logs.points().clone(), logs.y().iter().map(|log| log.exp()).collect()).unwrap();
    let plain = predict(&Fit::new(logs, &with(|parts| parts.plain = true)).unwrap(), &[1.2])[0];
    let model = with(|parts| (parts.plain, parts.transform) = (true, Choice::Given(Transform::LOG)));
    let own = predict(&Fit::new(data, &model).unwrap(), &[1.2])[0];
    let (variance, near) = (plain.sd_y.unwrap().powi(2), |a: f64, b: f64| (a / b - 1.0).abs() < 1e-4);
    assert!(
        near(own.median, plain.mean.exp()) && near(own.upper.unwrap(), plain.upper.unwrap().exp()),
        "{own:?} {plain:?}"
    );
    assert!(
        near(own.mean, (plain.mean + variance / 2.0).exp())
            && near(own.sd_y.unwrap(), own.mean * variance.exp_m1().sqrt())
    );
}

/// With λ given and one parameter left, the average can be had by quadrature.
#[test]
fn the_sampler_agrees_with_a_sum_over_a_grid() {
    let mut random = Random::new(7);
    let data = from_prior(Kernel::Matern(1.5), 0.2, 0.3, vec![random.uniform(14)], &mut random);
    let given = Model {
        kernel: gpscope::KernelChoice::Given(Kernel::Matern(1.5)),
        lengthscales: Some(vec![0.2]),
        scale: gpscope::Scale::Ml,
        ..Model::default()
    };
    // The prior on ln η is normal about ln 0.001, with variance 4² + 0.5². Integrating σ² out gives Student's t.
    let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
    for log in (-120..40).map(|step| f64::from(step) / 5.0) {
        let fit = Fit::new(data.clone(), &Model { nugget: Some(log.exp()), ..given.clone() }).unwrap();
        let weight = (fit.log_likelihood().unwrap() - (log - 1e-3f64.ln()).powi(2) / 32.5).exp();
        let band = predict(&fit, &[0.5])[0];
        (total, first) = (total + weight, first + weight * band.mean);
        second += weight * (band.mean.powi(2) + band.sd_y.unwrap().powi(2) * 13.0 / 11.0);
    }
    let (mean, sd) = (first / total, (second / total - (first / total).powi(2)).sqrt());
    let averaged = Model { parts: with(|parts| parts.average = Choice::Auto).parts, ..given };
    let band = predict(&Fit::new(data, &averaged).unwrap(), &[0.5])[0];
    assert!(
        (band.mean - mean).abs() < 0.06 * sd && (band.sd_y.unwrap() / sd - 1.0).abs() < 0.08,
        "{band:?}: {mean}, {sd}"
    );
}

#[test]
fn the_report_names_the_parts_and_its_flags_give_the_same_band() {
    let dates = (0..108).map(|month| format!("{}-{:02}-15", 2001 + month / 12, month % 12 + 1));
    let table = format!(
        "date,sales\n{}",
        dates.zip(monthly(108, true, 3)).map(|(date, y)| format!("{date},{y}\n")).collect::<String>()
    );
    let report = json("fit - --json", &table);
    let (parts, flags) = (report["parts"].as_str().unwrap(), report["flags"].as_str().unwrap());
    assert!(parts.starts_with("a rising trend, a yearly season, and short-range Matérn"), "{parts}");
    let shares: f64 = report["terms"].as_array().unwrap().iter().map(|term| term["share"].as_f64().unwrap()).sum();
    assert!((shares - 1.0).abs() < 1e-9 && report["periods"][0] == 365.2425, "{report}");
    let ahead = |flags: &str| json(&format!("predict - --ahead 12 --json {flags}"), &table)["rows"].clone();
    assert_eq!(ahead(""), ahead(flags));
    for plain in ["--plain", "--scale cv", "--mean reml", "--kernel matern32"] {
        assert!(json(&format!("fit - --json {plain}"), &table)["flags"].is_null(), "{plain}");
    }
    assert_eq!(
        json("fit - --json --kernel matern32 --period 365.25", &table)["flags"],
        "--kernel matern32 --period 365.2425"
    );
}

#[test]
fn a_band_that_fails_its_backtest_is_widened_and_says_so() {
    // No straight line allows for growth that speeds up.
    let (mut random, x): (_, Vec<f64>) = (Random::new(1), (0..600).map(f64::from).collect());
    let y: Vec<f64> = x.iter().map(|x| (x / 110.0).exp() + 0.3 * random.normal()).collect();
    let model = with(|parts| {
        (parts.trend, parts.transform) = (Choice::Given(gpscope::TrendKind::Steady), Choice::Given(Transform::NONE))
    });
    let fit = Fit::new(series(x, y), &model).unwrap();
    let diagnosis = Diagnosis::of(&fit).unwrap();
    assert!(diagnosis.findings.iter().any(|finding| finding.code == "widened"), "{:?}", diagnosis.findings);
    assert_ne!(diagnosis.verdict_for(Reach::Ahead), Some(Verdict::Calibrated));
    // It was tested forwards only.
    assert_eq!(
        diagnosis.at(&Points::along(vec![-5.0, 605.0]).unwrap()).unwrap().reaches,
        [Reach::Untested, Reach::Ahead]
    );
}

#[test]
fn parts_that_do_not_suit_the_data_are_refused_by_name() {
    let (x, y) = line_and_wave(40, 1);
    let (one, two) = (csv(std::slice::from_ref(&x), &y), csv(&[x.clone(), x.iter().map(|x| x.sin()).collect()], &y));
    for (flags, table, code, word) in [
        ("--transform log", &one, 1, "line 2"),
        ("--transform -1", &one, 2, "power"),
        ("--period 1,2,3", &one, 2, "two periods"),
        ("--period 1.5", &one, 1, "two steps"),
        ("--period 9 --kernel gaussian", &one, 1, "matern32"),
        ("--trend drifting", &two, 1, "one input"),
        ("--kernel auto+gaussian", &one, 2, "each term"),
    ] {
        let output = run(&format!("fit - {flags}"), table);
        assert!(
            output.status.code() == Some(code) && text(&output.stderr).contains(word),
            "{flags}: {}",
            text(&output.stderr)
        );
    }
}

#[test]
fn a_sum_finds_both_scales_and_a_linear_mean_its_slopes() {
    for (short, inputs) in [("matern32", 1), ("gaussian", 1), ("gaussian", 2)] {
        let mut random = Random::new(inputs);
        let x: Vec<Vec<f64>> = (0..inputs).map(|_| random.uniform(150)).collect();
        let width = if inputs == 1 { 0.01 } else { 0.06 };
        let [slow, fast] = [(Kernel::Matern(2.5), 0.5), (short.parse().unwrap(), width)]
            .map(|(kernel, lengthscale)| from_prior(kernel, lengthscale, 0.02, x.clone(), &mut random));
        let columns: Vec<Vec<f64>> = (0..inputs as usize).map(|input| slow.points().input(input).to_vec()).collect();
        let y: Vec<f64> = (0..150).map(|row| slow.y()[row] + 0.2 * fast.y()[row] + 300.0 * columns[0][row]).collect();
        let report = json(
            &format!("fit - --json --kernel matern52+{short} --mean linear --geometry isotropic"),
            &csv(&columns, &y),
        );
        let [long, found] = [0, 1].map(|term| report["terms"][term]["lengthscales"][0].as_f64().unwrap());
        assert!(long > 0.15 && (0.6..1.6).contains(&(found / width)), "{short}, {inputs}: {}", report["terms"]);
        assert!((report["slopes"][0].as_f64().unwrap() - 300.0).abs() < 6.0, "{}", report["slopes"]);
    }
}

#[test]
fn no_multiple_or_harmonic_stands_in_for_a_season() {
    let mut random = Random::new(8);
    let load = |hour: i32| 3.0 * (TAU * f64::from(hour) / 24.0).sin() - 4.0 * f64::from(hour / 24 % 7 >= 5);
    let y: Vec<f64> = (0..840).map(|hour| load(hour) + 0.5 * random.normal()).collect();
    let periods = |data: Data| Fit::new(data, &Model::default()).unwrap().periods();
    assert_eq!(periods(series((0..840).map(|hour| f64::from(hour) / 24.0).collect(), y.clone()).dated()), [1.0, 7.0]);
    assert_eq!(periods(series((0..840).map(f64::from).collect(), y)), [24.0, 168.0]);
    // Three years of numbered months, with a spike in each December.
    let y = (1..=36)
        .map(|month| 20.0 * (TAU * f64::from(month) / 12.0).sin() + 6.0 * f64::from(month % 12 == 0) + random.normal());
    assert_eq!(periods(series((1..=36).map(f64::from).collect(), y.collect())), [12.0]);
}

#[test]
fn a_line_in_months_is_ill_posed_and_counts_take_a_root() {
    let line = Fit::new(
        series(months(40), (0..40).map(|month| f64::from(5 + 2 * month)).collect()).dated(),
        &Model::default(),
    )
    .unwrap();
    let ahead = predict(&line, &months(46)[45..])[0];
    assert!(
        Diagnosis::of(&line).unwrap().verdict == Verdict::IllPosed && (ahead.mean - 95.0).abs() < 1e-9,
        "{ahead:?}"
    );
    let mut random = Random::new(3);
    let counts = series(months(60), (0..60).map(|_| (1.0 + random.normal()).powi(2).floor()).collect()).dated();
    let fit = Fit::new(counts, &with(|parts| parts.transform = Choice::Given(Transform::SQRT))).unwrap();
    let band = predict(&fit, &months(61)[60..])[0];
    assert!(band.lower == Some(0.0) && band.upper > Some(4.0), "{band:?}");
}
