//! What each scene of the tour says holds in that scene's own results.

use std::sync::Arc;

use crossterm::event::KeyCode;
use gpscope::gp::fit::Footing;
use gpscope::numeric::watch::Watch;
use gpscope::settings::{Context, Settings};
use gpscope::study::data::{Fitted, Source, Subject};
use gpscope::study::lengthscale::averaging::Average;
use gpscope::study::lengthscale::profile::{Curves, Detail, Lengthscales, Profile};
use gpscope::study::lengthscale::remedies::Remedies;
use gpscope::study::lengthscale::stability::Stability;
use gpscope::study::scale::Estimator::{self, Cv, Icv, Matched, Ml};
use gpscope::study::scale::picture::Picture;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::scoreboard::Scoring;
use gpscope::study::scale::terms::Terms;
use gpscope::study::scale::thinning::Thinning;
use gpscope::study::{Cache, Study};
use gpscope::truth::Truth;
use gpscope::view::tour::SCENES;
use gpscope::{Model, Points, Status};

use crate::explorer::Driver;
use crate::support::{run, text};

fn answer<S: Study>(study: S) -> S::Output {
    study.answer(&Cache::default(), &Watch::default()).unwrap()
}

/// The coverage and rms z on the scene's path.
fn band(scene: &Settings, estimator: Estimator) -> (f64, f64) {
    let outcome = answer(Scoring { scenario: scene.scenario(), n: scene.n }).outcomes[estimator];
    (outcome.coverage.unwrap(), outcome.mean_square_z.unwrap().sqrt())
}

/// The measured slope of the calibration ratio in N.
fn drift(scene: &Settings, estimator: Estimator) -> f64 {
    answer(Rates::asked(scene.scenario(), vec![1 << 19, 1 << 20], 0)).measured[estimator].ratio_slope.unwrap()
}

fn subject(scene: &Settings) -> Subject {
    Subject { source: Source::Example(scene.example()), model: Model { lengthscales: None, ..scene.model.clone() } }
}

fn fit_of(scene: &Settings) -> Arc<Fitted> {
    subject(scene).fitted(&Cache::default().data, &Watch::default()).unwrap()
}

fn curves(scene: &Settings) -> Curves {
    answer(Profile {
        subject: subject(scene),
        lengthscales: Lengthscales::Decades(0.0, 8.0, 9),
        along: None,
        detail: Detail::Comparison,
        for_picture: false,
    })
}

fn lengthscale_claim_holds(title: &str, scene: &Settings) -> bool {
    match title {
        "The lengthscale" | "Choosing it" => {
            let rows = curves(scene).rows;
            let estimate = fit_of(scene).fit.lengthscales()[0].0.unwrap();
            rows[1..].is_sorted_by_key(|row| row.objective) && (1.0..10.0).contains(&estimate)
        }
        "Constant data" => curves(scene).rows.windows(2).all(|pair| pair[1].objective < pair[0].objective),
        "The collapse" => {
            let fitted = fit_of(scene);
            let far = fitted.fit.predict(&Points::along(vec![3.0]).unwrap()).unwrap()[0];
            let equal = fit_of(&Settings { epsilon: 0.0, ..scene.clone() });
            fitted.fit.lengthscales()[0].0.unwrap().round() == 1414.0
                && far.sd.unwrap() < 1e-6
                && equal.fit.lengthscales()[0].1 == Status::Unbounded
        }
        "Remedies" => {
            let effects = answer(Remedies::new(&subject(scene), scene.shape.mean(), 0));
            let rows: Vec<_> = effects.rows.into_iter().flatten().collect();
            rows[..4].iter().all(|row| row.sd.is_none())
                && rows[4..].iter().all(|row| row.sd.is_some() && format!("{:?}", row.basis) != "Some(Data)")
                && rows[4].lengthscale == Some(10.0)
                && matches!(effects.average, Some(Average::Found(mixture)) if mixture.basis == Footing::Prior)
        }
        "Stability" => {
            let sweep = |nugget| {
                answer(Stability {
                    subject: subject(scene).with_model(Model { nugget, ..subject(scene).model }),
                    at: None,
                    perturbations: None,
                    along: 0,
                })
            };
            sweep(Some(0.0)).rows.iter().all(|row| row.hellinger > Some(0.5))
                && (sweep(scene.model.nugget).hellinger_slope.unwrap() - 1.0).abs() < 0.02
        }
        "Conditioning" => {
            let rows = curves(scene).rows;
            let is_wrong = |row: &&gpscope::study::lengthscale::profile::ProfileRow| {
                row.float64.unwrap().is_none_or(|float| (float.1 - row.log10_condition.unwrap()).abs() > 1.0)
            };
            let past: Vec<_> = rows.iter().filter(|row| row.log10_condition > Some(20.0)).collect();
            past.len() > 4 && past.iter().all(is_wrong) && !is_wrong(&&rows[0])
        }
        _ => false,
    }
}

fn co2_report(flags: &str) -> serde_json::Value {
    serde_json::from_slice(&run(format!("fit assets/co2.csv --json {flags}").trim(), "").stdout).unwrap()
}

fn claim_holds(title: &str, scene: &Settings) -> bool {
    let own = Estimator::of(scene.model.scale);
    match title {
        "A curve and some points" | "A guess" => {
            let picture = answer(Picture { scenario: scene.scenario(), n: scene.n, window: (0.0, 1.0) });
            let mean_at = |x: f64| picture.whole.means[picture.whole.x.partition_point(|&other| other < x)];
            picture.data.len() == scene.n && picture.data.iter().all(|&(x, y)| (mean_at(x) - y).abs() < 1e-12)
        }
        "What a band claims" => (0.92..=0.98).contains(&band(scene, own).0) && scene.truth.smoothness == 0.5,
        "A rougher truth" | "A closer look" => band(scene, own).0 < 2.0 / 3.0 && drift(scene, own) > 0.5,
        "A smoother truth" => band(scene, own).0 == 1.0 && band(scene, own).1 < 0.25,
        "Cross-validation" => {
            band(scene, Cv).1 < 0.8 && band(scene, Cv).1 > 3.0 * band(scene, Ml).1 && drift(scene, Cv).abs() < 0.02
        }
        "The whole map" => [(0.8, Ml), (1.3, Cv), (1.9, Icv)].into_iter().all(|(smoothness, estimator)| {
            let at = |smoothness| Settings { truth: Truth::fractional(smoothness), ..scene.clone() };
            drift(&at(smoothness), estimator).abs() < 0.03
                && (estimator == Icv || drift(&at(smoothness + 0.4), estimator) < -0.15)
        }),
        "Estimating the scale" => {
            let grows = answer(Thinning::at(&scene.scenario(), scene.n)).slope(own) > Some(0.5);
            grows
                && drift(scene, Ml).abs() < 0.01
                && drift(scene, Cv).abs() < 0.01
                && (1.1..2.0).contains(&band(scene, own).1)
        }
        "ML gives up" => {
            (answer(Thinning::at(&scene.scenario(), scene.n)).slope(Ml).unwrap() + 1.0).abs() < 0.01
                && drift(scene, Ml) < -0.5
                && drift(scene, Cv).abs() < 0.02
        }
        "Then CV does" => {
            let [_, cv] = answer(Terms { scenario: scene.scenario(), n: scene.n, window: (0.0, 1.0) });
            drift(scene, Cv) < -0.5 && drift(scene, Icv).abs() < 0.01 && cv.last.1 > 0.9 * cv.mean * scene.n as f64
        }
        "The right size" => (band(scene, Cv).0 - 0.83).abs() < 0.015 && (band(scene, Matched).0 - 0.95).abs() < 0.015,
        "Forecasts that fail" => {
            let report = co2_report("--plain");
            report["terms"].as_array().unwrap().len() == 1
                && report["reach"]["ahead"]["coverage"].as_f64().unwrap() < 0.5
        }
        "Forecasts that hold" => {
            let report = co2_report("");
            let number = |test: &serde_json::Value, key: &str| test[key].as_f64().unwrap();
            let tests = report["reach"]["ahead"]["tests"].as_array().unwrap();
            let near: Vec<_> = tests.iter().filter(|test| number(test, "distance") < 5.5 * 365.25).collect();
            report["parts"].as_str().unwrap().contains("trend, a yearly season")
                && near.iter().any(|test| number(test, "distance") > 4.5 * 365.25)
                && near.iter().all(|test| (0.88..0.995).contains(&number(test, "coverage")))
        }
        "Your own file" => {
            let mut driver = Driver::new(scene.clone());
            driver.settle();
            driver.text(120, 36).contains("of the points left out")
        }
        _ => lengthscale_claim_holds(title, scene),
    }
}

#[test]
fn each_scene_s_claim_holds() {
    for scene in &SCENES {
        assert!(claim_holds(scene.title, &scene.preset.settings().unwrap()), "{}", scene.title);
    }
}

/// The cells of each plot on a small terminal.
fn pictures(driver: &Driver) -> Vec<String> {
    let (screen, placement) = (driver.text(80, 24), driver.app.placement(ratatui::layout::Rect::new(0, 0, 80, 24)));
    let inside = |area: ratatui::layout::Rect| {
        let rows = screen.lines().skip(area.y.into()).take(area.height.into());
        rows.flat_map(|row| row.chars().skip(area.x.into()).take(area.width.into())).collect()
    };
    placement.plots(driver.app.screen()).map(|(_, plot)| inside(plot.area)).collect()
}

#[test]
fn the_tour_is_offered_and_each_scene_s_key_visibly_changes_a_picture() {
    let mut driver = Driver::new(Settings::new(Context::ScaleView));
    driver.settle();
    assert!(driver.text(80, 24).contains("t for a tour"));
    driver.play("t");
    assert_eq!(pictures(&driver).len(), 1);
    for scene in &SCENES {
        let (shown, before) = (driver.text(80, 24).split_whitespace().collect::<Vec<_>>().join(" "), pictures(&driver));
        assert!(shown.contains(scene.text) && shown.contains(scene.effect), "{shown}");
        driver.play(&scene.key.replace('↑', "k").replace('→', "l").replace('←', "h"));
        let changed = before.concat().chars().zip(pictures(&driver).concat().chars()).filter(|(a, b)| a != b).count();
        assert!(changed >= 30, "{}: {changed} cells", scene.title);
        driver.press(KeyCode::PageDown);
        driver.settle();
    }
    assert!(driver.text(80, 24).contains("t for a tour"));
    driver.play("t  ");
    driver.press(KeyCode::PageUp);
    assert!(driver.text(80, 24).contains("2 of 22"));
}

#[test]
fn no_word_is_on_the_screen_before_a_scene_has_explained_it() {
    let terms = "truth data mean band prior outside smoothness error rate variance σ² estimator ML CV ICV ratio matched \
                 λ posterior objective ε sd nugget MAP Hellinger float64 kernel midpoints slope seed fBM draws";
    let words =
        |text: &str| -> Vec<String> { text.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect() };
    let mut explained = Vec::new();
    for (scene, number) in SCENES.iter().zip(1..) {
        explained.extend(words(&[scene.text, scene.effect].join(" ")));
        for size in ["80x24", "120x36"] {
            let shown = words(&text(&run(&format!("--print --scene {number} --size {size}"), "").stdout));
            for term in words(terms).iter().filter(|term| !term.is_empty() && shown.contains(term)) {
                assert!(explained.contains(term), "{term} in scene {number}");
            }
        }
    }
}
