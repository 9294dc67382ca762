//! What each scene of the tour says holds in that scene's own results.

use gpscope::numeric::watch::Watch;
use gpscope::settings::{Context, Settings};
use gpscope::study::Study;
use gpscope::study::data::{Source, Subject};
use gpscope::study::lengthscale::profile::{Curves, Detail, Lengthscales, Profile};
use gpscope::study::lengthscale::remedies::Remedies;
use gpscope::study::lengthscale::stability::Stability;
use gpscope::study::scale::Estimator::{self, Cv, Icv, Matched, Ml};
use gpscope::study::scale::path::Scores;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::terms::Terms;
use gpscope::study::scale::thinning::Thinning;
use gpscope::view::tour::SCENES;
use gpscope::{Model, Points, Status};

use crate::explorer::Driver;

fn answer<S: Study>(study: S) -> S::Output {
    study.answer(&Watch::default()).unwrap()
}

/// The coverage and rms z on the scene's path.
fn band(scene: &Settings, estimator: Estimator) -> (f64, f64) {
    let outcome = answer(Scores { scenario: scene.scenario(), n: scene.n }).outcomes[estimator];
    (outcome.coverage.unwrap(), outcome.mean_square_z.unwrap().sqrt())
}

/// The measured slope of the calibration ratio in N.
fn drift(scene: &Settings, estimator: Estimator) -> f64 {
    answer(Rates::asked(scene.scenario(), vec![1 << 19, 1 << 20], 0)).measured[estimator].ratio_slope.unwrap()
}

fn subject(scene: &Settings) -> Subject {
    Subject { source: Source::Example(scene.example()), model: Model { lengthscales: None, ..scene.model.clone() } }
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

fn claim_holds(title: &str, scene: &Settings) -> bool {
    let own = Estimator::of(scene.model.scale);
    match title {
        "What a band claims" => (0.92..=0.98).contains(&band(scene, own).0) && scene.truth.smoothness == 0.5,
        "A rougher truth" => band(scene, own).0 < 2.0 / 3.0 && drift(scene, own) > 0.5,
        "A smoother truth" => band(scene, own).0 == 1.0 && band(scene, own).1 < 0.25,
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
        "Constant data" => curves(scene).rows.windows(2).all(|pair| pair[1].objective < pair[0].objective),
        "The collapse" => {
            let fitted = subject(scene).fitted(&Watch::default()).unwrap();
            let far = fitted.fit.predict(&Points::along(vec![3.0]).unwrap()).unwrap()[0];
            let equal = subject(&Settings { epsilon: 0.0, ..scene.clone() }).fitted(&Watch::default()).unwrap();
            fitted.fit.lengthscales()[0].0.unwrap().round() == 1414.0
                && far.sd.unwrap() < 1e-6
                && equal.fit.lengthscales()[0].1 == Status::Unbounded
        }
        "What does not help" => {
            let rows: Vec<_> =
                answer(Remedies::new(&subject(scene), scene.shape.mean(), 0)).rows.into_iter().flatten().collect();
            rows[..4].iter().all(|row| row.sd.is_none()) && rows[4].sd.is_some() && rows[4].lengthscale == Some(10.0)
        }
        "What does" => {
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
            let is_wrong = |row: &&gpscope::study::lengthscale::profile::Row| {
                row.float64.unwrap().is_none_or(|float| (float.1 - row.log10_condition.unwrap()).abs() > 1.0)
            };
            let past: Vec<_> = rows.iter().filter(|row| row.log10_condition > Some(20.0)).collect();
            past.len() > 4 && past.iter().all(is_wrong) && !is_wrong(&&rows[0])
        }
        "Your own file" => {
            let mut driver = Driver::new(scene.clone());
            driver.settle();
            driver.text(120, 36).contains("of the points left out")
        }
        _ => false,
    }
}

#[test]
fn each_scene_s_claim_holds() {
    for scene in &SCENES {
        assert!(claim_holds(scene.title, &scene.settings().unwrap()), "{}", scene.title);
    }
}

#[test]
fn the_tour_is_offered_walks_every_scene_and_its_keys_work() {
    let mut driver = Driver::new(Settings::new(Context::ScaleView));
    driver.settle();
    assert!(driver.text(80, 24).contains("t for a tour"));
    driver.play("t");
    for scene in &SCENES {
        let (shown, before) =
            (driver.text(80, 24).split_whitespace().collect::<Vec<_>>().join(" "), driver.app.settings.clone());
        assert!(shown.contains(scene.text) && shown.contains(scene.effect), "{shown}");
        driver.play(&scene.key.replace('↑', "k").replace('→', "l").replace('←', "h"));
        assert_ne!(driver.app.settings, before, "{}", scene.title);
        driver.play(" ");
    }
    assert!(driver.text(80, 24).contains("t for a tour"));
}
