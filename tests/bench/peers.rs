//! gpscope and its peers on the same inputs in one run, one thread each. Needs `python3` and PyPI.
//!
//! The peers go into a throwaway environment, unless `PEERS_PYTHON` names a Python that has them.

#[path = "../support/mod.rs"]
mod support;

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use gpscope::gp::Accuracy;
use gpscope::gp::estimate::Objective;
use gpscope::gp::factor::brownian::even_scales;
use gpscope::gp::{Correlation, Covariance, Response, solver};
use gpscope::numeric::stats::mean;
use gpscope::numeric::watch::Watch;
use gpscope::truth::{Sampler, Stream, Truth, Workspace, normals};
use gpscope::{Data, Diagnosis, Fit, Geometry, Kernel, KernelChoice, Mean, Model, Points, Scale};
use serde_json::Value;
use support::draws::{
    Random, Split, borehole, branin, field, matern_sweep, monthly, months, noisy_wave, runs_of, series,
};
use support::{best_of, csv, gpscope, heading, is_asked, on_threads, row, seconds};

const PACKAGES: [&str; 8] =
    ["numpy", "scipy", "celerite2", "scikit-learn", "pylibkriging", "statsforecast", "hetgpy", "gpboost"];

struct Peers {
    python: PathBuf,
    folder: tempfile::TempDir,
}

impl Peers {
    fn install() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let python = std::env::var_os("PEERS_PYTHON").map(PathBuf::from).unwrap_or_else(|| {
            let python = folder.path().join("bin/python");
            assert!(Command::new("python3").args(["-m", "venv"]).arg(folder.path()).status().unwrap().success());
            assert!(
                Command::new(&python)
                    .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
                    .args(PACKAGES)
                    .status()
                    .unwrap()
                    .success()
            );
            python
        });
        let versions = format!(
            "from importlib.metadata import version; print(', '.join(p + ' ' + version(p) for p in {PACKAGES:?}))"
        );
        Command::new(&python).args(["-c", &versions]).status().unwrap();
        Self { python, folder }
    }

    /// The peer's fastest run. libKriging's OpenBLAS needs to be told of a modern processor, so each kind is tried.
    fn ask(&self, peer: &str, table: &str) -> Value {
        let file = self.folder.path().join("data.csv");
        std::fs::write(&file, table).unwrap();
        let kinds: &[Option<&str>] =
            if peer == "libKriging" { &[None, Some("Haswell"), Some("SkylakeX")] } else { &[None] };
        let answers = kinds.iter().filter_map(|kind| {
            let mut command = Command::new(&self.python);
            command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bench/peers.py")).arg(peer).arg(&file);
            command
                .env("OMP_NUM_THREADS", "1")
                .env("OPENBLAS_NUM_THREADS", "1")
                .env_remove("OPENBLAS_L2_SIZE")
                .env_remove("OPENBLAS_CORETYPE");
            let output = command.envs(kind.map(|kind| ("OPENBLAS_CORETYPE", kind))).output().unwrap();
            serde_json::from_str::<Value>(support::text(&output.stdout).lines().last()?).ok()
        });
        answers
            .min_by(|a, b| number(&a["seconds"]).total_cmp(&number(&b["seconds"])))
            .unwrap_or_else(|| panic!("{peer} gave no answer"))
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn report(work: &str, peer: &str, answer: &Value, own: f64, agreement: String) {
    let theirs = number(&answer["seconds"]);
    row(&[
        work.into(),
        seconds(own),
        format!("{peer}, {}", seconds(theirs)),
        format!("{:.1}×", theirs / own),
        agreement,
    ]);
}

fn likelihood(peers: &Peers) {
    let (x, y) = noisy_wave(1_000_000, 1);
    let answer = peers.ask("celerite2", &csv(std::slice::from_ref(&x), &y));
    let model = Model::interpolating(Kernel::Matern(1.5), Scale::Given(1.0));
    let response = Response::new(Arc::new(series(x, y)), model.mean).unwrap();
    let objective = Objective::new(&response, &model, Accuracy::FULL, &Watch::default());
    let sweep = matern_sweep(64);
    for (work, covariances) in [
        ("Matérn 3/2 likelihood, 10⁶ uneven points, one λ", &sweep[..1]),
        ("the same, for each λ of a sweep of 64", &sweep),
    ] {
        let (time, evidences) = best_of(9, || objective.evidences(covariances).unwrap());
        let own = -(objective.likelihood_score(&sweep[0], &evidences[0].unwrap()).objective(&response)
            + 1e6 * TAU.ln())
            / 2.0;
        let difference = (own / number(&answer["log_likelihood"]) - 1.0).abs();
        assert!(difference < 1e-6, "the likelihoods differ by {difference}");
        report(work, "celerite2", &answer, time / covariances.len() as f64, format!("within {difference:.0e}"));
    }
}

/// In 128 bits where `f64` will not do, as at some peers' estimates.
fn exact_log_likelihood(data: &Data, model: &Model, covariance: &Covariance) -> f64 {
    let (response, watch) = (Response::new(Arc::new(data.clone()), model.mean).unwrap(), Watch::default());
    let objective = Objective::new(&response, model, Accuracy::FLOAT, &watch);
    let score = objective.score(covariance).unwrap().unwrap_or_else(|| {
        objective.score_by(covariance, &*solver::precise(&response, covariance, 128, &watch).unwrap().unwrap()).unwrap()
    });
    -(score.objective(&response) + score.count * TAU.ln()) / 2.0
}

/// Each peer's estimates are scored by gpscope's likelihood, in the geometry that the peer uses.
fn whole_fit(peers: &Peers, work: &str, order: f64, inputs: Vec<Vec<f64>>, y: Vec<f64>) {
    let (table, data) = (csv(&inputs, &y), Data::new(Points::new(inputs).unwrap(), y).unwrap());
    let mut leads = Vec::new();
    for (peer, geometry) in [("libKriging", Geometry::Product), ("scikit-learn", Geometry::Radial)] {
        let model = Model {
            kernel: KernelChoice::Given(Kernel::Matern(order)),
            mean: Mean::Ml,
            scale: Scale::Ml,
            geometry,
            ..Model::default()
        };
        let (time, fit) = best_of(3, || {
            let fit = Fit::new(data.clone(), &model).unwrap();
            Diagnosis::of(&fit).unwrap();
            fit
        });
        let answer = peers.ask(peer, &table);
        let lengthscales = answer["lengthscales"].as_array().unwrap().iter().map(number).collect();
        let theirs = Covariance::of(
            Correlation { kernel: Kernel::Matern(order), geometry, lengthscales },
            number(&answer["nugget"]),
        );
        let lead = fit.log_likelihood().unwrap() - exact_log_likelihood(&data, &model, &theirs);
        report(work, peer, &answer, time, format!("log likelihood {lead:+.2}"));
        leads.push((number(&answer["seconds"]), lead));
    }
    let against_faster = leads.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
    assert!(against_faster > -1e-3, "the faster peer found a better likelihood");
}

/// The time of a fit with no flags, verdict included.
fn default_fit(data: &Data) -> f64 {
    best_of(3, || Diagnosis::of(&Fit::new(data.clone(), &Model::default()).unwrap()).unwrap()).0
}

fn motorcycle(peers: &Peers) {
    let answer = peers.ask("hetgpy", "");
    let [x, y] = ["x", "y"].map(|key| answer[key].as_array().unwrap().iter().map(number).collect::<Vec<f64>>());
    let surprise = |fold: usize| {
        let part = |all: &[f64], is_in: bool| -> Vec<f64> {
            all.iter().enumerate().filter(|own| (own.0 % 10 == fold) == is_in).map(|own| *own.1).collect()
        };
        let fit = Fit::new(series(part(&x, false), part(&y, false)), &Model::default()).unwrap();
        let bands = fit.predict(&Points::along(part(&x, true)).unwrap()).unwrap();
        let each = bands.iter().zip(part(&y, true)).map(|(band, y)| {
            let variance = band.sd_y.unwrap().powi(2);
            ((y - band.mean).powi(2) / variance + (TAU * variance).ln()) / 2.0
        });
        mean(&each.collect::<Vec<_>>())
    };
    let nlpd = mean(&(0..10).map(surprise).collect::<Vec<_>>());
    let agreement = format!("held-out −log density {nlpd:.3}, against {:.3}", number(&answer["nlpd"]));
    report("default fit, the motorcycle data", "hetgpy", &answer, default_fit(&series(x, y)), agreement);
}

fn simulator_runs(peers: &Peers) {
    const PEER: &str = "scikit-learn, five restarts";
    for (name, simulator, inputs) in [("Branin", branin as fn(&[f64]) -> f64, 2), ("borehole", borehole, 8)] {
        for runs in [20, 30, 50, 80, 100, 120, 160, 200] {
            let (x, y) = runs_of(simulator, inputs, runs, &mut Random::new(runs as u64));
            let answer = peers.ask(PEER, &csv(&x, &y));
            let time = default_fit(&Data::new(Points::new(x).unwrap(), y).unwrap());
            report(&format!("default fit, {runs} {name} runs"), PEER, &answer, time, String::new());
        }
    }
}

/// The peer fits all rows but the last 10,000, and predicts those.
fn large_field(peers: &Peers) {
    let (x, y) = field(110_000, 0.1, &mut Random::new(6));
    let (answer, split) = (peers.ask("GPBoost", &csv(&x, &y)), Split::of(&x, &y, 100_000));
    let (time, (_, score)) =
        best_of(1, || split.scores(&Fit::new(split.seen.clone(), &Model::default()).unwrap(), 0.95));
    let agreement = format!("held-out interval score {score:.4}, against {:.4}", number(&answer["interval_score"]));
    report("default fit of 10⁵ rows of two inputs, and 10⁴ predictions", "GPBoost", &answer, time, agreement);
}

fn path(peers: &Peers) {
    let (answer, cells, mut workspace) = (peers.ask("numpy", ""), 1 << 20, Workspace::default());
    let sampler = Sampler::new(Truth::fractional(0.3), cells, &mut workspace).unwrap();
    let mut draw = || sampler.draw(normals(1, Stream::Path, 0), &mut workspace);
    let (alone, _) = best_of(15, &mut draw);
    let (with_estimators, scales) = best_of(15, || even_scales(&draw(), 1.0 / cells as f64, 1));
    let difference = (scales[0] / number(&answer["ml"]) - 1.0).abs();
    assert!(difference < 0.01, "the paths' quadratic variations differ by {difference}");
    let agreement = format!("σ² within {:.1}%", 100.0 * difference);
    report("fBM path, N = 2²⁰, spectrum cached", "numpy and scipy.fft", &answer, alone, agreement.clone());
    report("the same, with all three estimators", "the draw alone", &answer, with_estimators, agreement);
}

/// The whole `predict` command, from its start to its verdict, against the peer's fit and forecast alone.
/// `is_seasonal` picks among the seeds.
fn forecasts(peers: &Peers, work: &str, is_seasonal: fn(u64) -> bool) {
    const LENGTHS: [usize; 8] = [50, 51, 69, 108, 115, 116, 126, 126];
    const AHEAD: usize = 18;
    let (file, mut times, mut ratios) = (peers.folder.path().join("sales.csv"), (0.0, 0.0), Vec::new());
    for (seed, n) in (0..).zip(LENGTHS) {
        let y = monthly(n + AHEAD, is_seasonal(seed), seed);
        let rows =
            y[..n].iter().enumerate().map(|(month, y)| format!("{}-{:02}-01,{y}\n", 1970 + month / 12, month % 12 + 1));
        std::fs::write(&file, format!("date,sales\n{}", rows.collect::<String>())).unwrap();
        let predict =
            || gpscope(&format!("predict --json --ahead {AHEAD}")).arg(&file).env("RAYON_NUM_THREADS", "1").output();
        let ((time, output), answer) = (best_of(5, predict), peers.ask("statsforecast", &csv(&[months(n)], &y[..n])));
        let own: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let score = |rows: &Value| {
            let interval = |(row, y): (&Value, &f64)| {
                let (lower, upper) = (number(&row["lower"]), number(&row["upper"]));
                upper - lower + 40.0 * (lower - y).max(y - upper).max(0.0)
            };
            rows.as_array().unwrap().iter().zip(&y[n..]).map(interval).sum::<f64>()
        };
        times = (times.0 + time, times.1 + number(&answer["seconds"]));
        ratios.push((score(&own["rows"]) / score(&answer["rows"])).ln());
    }
    let (count, ratio) = (LENGTHS.len() as f64, mean(&ratios).exp());
    let answer = serde_json::json!({ "seconds": times.1 / count });
    report(work, "statsforecast's AutoETS", &answer, times.0 / count, format!("interval score {ratio:.2}×"));
}

fn main() {
    let peers = Peers::install();
    heading(&["Work", "gpscope", "Peer", "Ratio", "Agreement"]);
    on_threads(1, || {
        if is_asked("likelihood") {
            likelihood(&peers);
        }
        if is_asked("series") {
            let (x, y) = noisy_wave(1000, 2);
            whole_fit(&peers, "whole fit, one input, Matérn 3/2, N = 1,000", 1.5, vec![x], y);
        }
        if is_asked("borehole") {
            let (inputs, y) = runs_of(borehole, 8, 1000, &mut Random::new(3));
            whole_fit(&peers, "whole fit, 8 inputs (borehole), Matérn 5/2, N = 1,000", 2.5, inputs, y);
        }
        if is_asked("motorcycle") {
            motorcycle(&peers);
        }
        if is_asked("runs") {
            simulator_runs(&peers);
        }
        if is_asked("field") {
            large_field(&peers);
        }
        if is_asked("forecasts") {
            forecasts(&peers, "`predict`, 50 to 126 months, half with a season as in M3", |seed| seed % 2 == 1);
            forecasts(&peers, "the same, all with a season", |_| true);
        }
        if is_asked("path") {
            path(&peers);
        }
    });
}
