//! How time and memory grow with the data, and what a second core gains.

#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gpscope::gp::Accuracy;
use gpscope::gp::estimate::Objective;
use gpscope::gp::{Covariance, Posterior, Response};
use gpscope::numeric::spaced;
use gpscope::numeric::watch::Watch;
use gpscope::study::scale::Scenario;
use gpscope::{Data, Kernel, Mean, Model, Points, Scale};
use support::draws::{Random, field, matern_sweep, noisy_wave, runs_of, series, simulated};
use support::{PROGRAM, best_of, command, csv, gpscope, heading, is_asked, on_threads, peak_memory, row, seconds};

fn matern() {
    heading(&["Matérn 5/2, points", "likelihood", "leave-one-out", "prediction at as many", "condition number"]);
    for n in [10_000, 100_000, 1_000_000] {
        let ((x, y), watch) = (noisy_wave(n, 1), Watch::default());
        let at = Points::along(x.iter().map(|x| x + 0.3).collect()).unwrap();
        let response = Response::new(Arc::new(series(x, y)), Mean::Given(0.0)).unwrap();
        let posterior = || {
            Posterior::new(&response, &Covariance::along(Kernel::Matern(2.5), 10.0, 0.01), Accuracy::FULL, &watch)
                .unwrap()
        };
        let times = [
            best_of(5, || posterior().evidence(&watch).unwrap()).0,
            best_of(5, || posterior().leave_one_out(&watch).unwrap()).0,
            best_of(3, || posterior().predict(&at, &watch).unwrap()).0,
            best_of(3, || posterior().log10_condition(&watch).unwrap()).0,
        ];
        row(&[vec![gpscope::text::count(n)], times.map(seconds).to_vec()].concat());
    }
}

/// The whole program's time and peak memory.
fn timed(work: &str, arguments: &str, file: &Path) {
    let (start, mut memory) = (Instant::now(), None);
    let mut child = gpscope(arguments).arg(file).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        memory = peak_memory(child.id()).or(memory);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success());
    row(&[
        work.into(),
        seconds(start.elapsed().as_secs_f64()),
        memory.map_or("–".into(), |memory| format!("{memory:.0} MB")),
    ]);
}

fn commands() {
    heading(&["Command, on all cores", "Time", "Peak memory"]);
    let (folder, assets) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("assets"));
    let written = |(x, y): (Vec<f64>, Vec<f64>)| {
        let file = folder.path().join("data.csv");
        std::fs::write(&file, csv(&[x], &y)).unwrap();
        file
    };
    let x = Random::new(1).sorted(10);
    let lengthscales: Vec<String> = spaced(-2.0, 8.0, 100).iter().map(|&power| 10f64.powf(power).to_string()).collect();
    let curve =
        format!("profile --kernel gaussian --mean 0 --nugget 0 --scale 1 --lengthscales {}", lengthscales.join(","));
    timed(
        "`profile`, exact Gaussian curve, N = 10, 100 λ up to 10⁸",
        &curve,
        &written((x.clone(), x.iter().map(|x| (3.0 * x).sin()).collect())),
    );
    timed("`fit assets/nile.csv`", "fit", &assets.join("nile.csv"));
    timed("`fit assets/co2.csv`", "fit", &assets.join("co2.csv"));
    for n in [500, 100_000, 1_000_000] {
        timed(&format!("`fit`, {} uneven rows", gpscope::text::count(n)), "fit", &written(noisy_wave(n, 2)));
    }
}

/// Hours with a daily and a weekly season on a wandering level.
fn seasons() {
    heading(&["Command, on all cores", "Time", "Peak memory"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    for n in [10_000, 100_000, 1_000_000] {
        let (mut random, mut level, start) = (Random::new(4), 50.0, jiff::civil::date(1900, 1, 1).at(0, 0, 0, 0));
        let line = |hour: i64| {
            let (time, turn) =
                (start + jiff::SignedDuration::from_hours(hour), std::f64::consts::TAU * hour as f64 / 24.0);
            level += 0.02 * random.normal();
            let load = level + 4.0 * turn.sin() + 2.0 * (2.0 * turn).cos() + 3.0 * (turn / 7.0).sin() + random.normal();
            format!("{time},{load:.3}\n")
        };
        std::fs::write(&file, format!("time,load\n{}", (0..n).map(line).collect::<String>())).unwrap();
        timed(&format!("`fit`, {} hours with two seasons", gpscope::text::count(n as usize)), "fit", file.path());
    }
}

fn maps() {
    heading(&["Command, on all cores", "Time", "Peak memory"]);
    let file = tempfile::NamedTempFile::new().unwrap();
    for n in [10_000, 100_000, 300_000, 1_000_000] {
        let (x, y) = field(n, 0.1, &mut Random::new(5));
        std::fs::write(&file, csv(&x, &y)).unwrap();
        timed(&format!("`fit`, {} rows of two inputs", gpscope::text::count(n)), "fit", file.path());
    }
}

fn audit() {
    heading(&["Command, on all cores", "Time", "Peak memory"]);
    let folder = tempfile::tempdir().unwrap();
    for n in [10_000, 100_000, 1_000_000] {
        let ((x, y), mut random, file) = (noisy_wave(n, 3), Random::new(3), folder.path().join("predictions.csv"));
        let rows = x.iter().zip(y).map(|(x, y)| format!("{x},{},{y},0.1\n", y + 0.1 * random.normal()));
        std::fs::write(&file, ["x,y,mean,sd\n".to_string()].into_iter().chain(rows).collect::<String>()).unwrap();
        timed(&format!("`audit`, {} rows", gpscope::text::count(n)), "audit", &file);
    }
}

/// The dearest commands at their size, and against another build in one run if `BASELINE` names one.
fn hard_cases() {
    let other = std::env::var_os("BASELINE");
    heading(&["Command, on all cores", "Time", "`BASELINE`", "Gain"]);
    let (folder, nile) = (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/assets/nile.csv"));
    std::fs::copy(nile, folder.path().join("nile.csv")).unwrap();
    let mut random = Random::new(7);
    let (wide, exact) = runs_of(|u| (4.0 * u[0]).sin() + u[1] * u[2], 50, 500, &mut random);
    let noisy: Vec<f64> = exact.iter().map(|y| y + 0.05 * random.normal()).collect();
    let (x, y) = noisy_wave(100, 2);
    for (name, table) in [("500-by-50.csv", csv(&wide, &noisy)), ("100-uneven.csv", csv(&[x], &y))] {
        std::fs::write(folder.path().join(name), table).unwrap();
    }
    for arguments in [
        "fit 500-by-50.csv",
        "--print --view lengthscale --kernel gaussian -n 100",
        "--print --smoothness 1.9 -n 1048576 --kernel matern52",
        "fit nile.csv --lengthscale 1e300",
        "fit nile.csv --kernel matern:100 --nugget 0",
        "fit 100-uneven.csv --lengthscale 1e300 --nugget 0",
        "fit 100-uneven.csv --kernel matern:100 --nugget 0",
    ] {
        let time = |program: &OsStr| {
            let run = || command(program).args(arguments.split(' ')).current_dir(&folder).output().unwrap();
            best_of(1, || assert!(run().status.success())).0
        };
        let own = time(PROGRAM.as_ref());
        let compared = other.as_deref().map(time).map(|other| [seconds(other), format!("{:.1}×", other / own)]);
        row(&[[format!("`{arguments}`"), seconds(own)], compared.unwrap_or_default()].concat());
    }
}

fn threads() {
    heading(&["Work", "One thread", "Two", "Gain"]);
    let compare = |name: &str, work: &(dyn Fn() + Sync)| {
        let [one, two] = [1, 2].map(|threads| on_threads(threads, || best_of(5, work).0));
        row(&[name.into(), seconds(one), seconds(two), format!("{:.2}×", one / two)]);
    };
    let (x, y) = noisy_wave(1_000_000, 1);
    let model = Model::interpolating(Kernel::Matern(1.5), Scale::Given(1.0));
    let response = Response::new(Arc::new(series(x, y)), model.mean).unwrap();
    let sweep = matern_sweep(128);
    compare("sweep of 128 λ, N = 10⁶", &|| {
        drop(Objective::new(&response, &model, Accuracy::FULL, &Watch::default()).evidences(&sweep))
    });
    compare("simulation of 1,000 paths, N = 1,024", &|| _ = simulated(Scenario::plain(0.3, 1), 1024, 1000));
    let (x, y) = field(5000, 0.1, &mut Random::new(1));
    let response = Response::new(Arc::new(Data::new(Points::new(x).unwrap(), y).unwrap()), model.mean).unwrap();
    let (covariance, watch) = (Covariance::along(Kernel::Matern(1.5), 0.1, 0.01), Watch::default());
    let covariance = covariance.with_lengthscales(vec![0.1; 2]);
    compare("dense factor and rows left out, N = 5,000", &|| {
        drop(Posterior::new(&response, &covariance, Accuracy::FLOAT, &watch).unwrap().leave_one_out(&watch))
    });
}

fn main() {
    [
        ("matern", matern as fn()),
        ("commands", commands),
        ("seasons", seasons),
        ("maps", maps),
        ("audit", audit),
        ("hard", hard_cases),
        ("threads", threads),
    ]
    .into_iter()
    .filter(|part| is_asked(part.0))
    .for_each(|part| part.1());
}
