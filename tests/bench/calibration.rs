//! The simulations behind docs/: how often the verdict is right, and how much the bands hold. All are seeded.

#[path = "../support/mod.rs"]
mod support;

use gpscope::numeric::stats::mean;
use gpscope::numeric::watch::Watch;
use gpscope::study::Study;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::{Estimator, Scenario};
use gpscope::text::{maybe, slope};
use gpscope::truth::{Design, Family};
use gpscope::{Data, Kernel, Model, Scale, Verdict};
use rayon::prelude::*;
use support::draws::*;
use support::{heading, is_asked, row};

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Each kind of data has its own seeds.
fn verdicts(name: &str, wanted: Verdict, model: &Model, draw: impl Fn(&mut Random, u64) -> Data + Sync) {
    const RUNS: u64 = 200;
    let first = name.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) >> 8;
    let all: Vec<Verdict> =
        (first..first + RUNS).into_par_iter().map(|seed| verdict(draw(&mut Random::new(seed), seed), model)).collect();
    let share = |verdict: Verdict| all.iter().filter(|&&other| other == verdict).count() as f64 / RUNS as f64;
    let cell = |verdict: Verdict| {
        if verdict == wanted { format!("**{}**", percent(share(verdict))) } else { percent(share(verdict)) }
    };
    row(&[
        vec![name.into()],
        [Verdict::Calibrated, Verdict::Uneven, Verdict::Overconfident, Verdict::Underconfident].map(cell).to_vec(),
    ]
    .concat());
    assert!(share(wanted) >= 0.9, "{name}");
}

fn verdict_table() {
    heading(&["Data", "calibrated", "uneven", "overconfident", "underconfident"]);
    let default = Model::default();
    for (kernel, noise) in [0.5, 1.5, 2.5]
        .map(Kernel::Matern)
        .into_iter()
        .flat_map(|kernel| [(kernel, 0.0), (kernel, 0.1)])
        .chain([(Kernel::Gaussian, 0.1)])
    {
        let name = format!("{}, noise {noise}, N = 200", kernel.title());
        // Random points without noise can lie too close for the draw's own factorisation.
        let places = |random: &mut Random, seed: u64| {
            if noise > 0.0 && seed.is_multiple_of(2) { random.uniform(200) } else { even(200) }
        };
        verdicts(&name, Verdict::Calibrated, &default, |random, seed| {
            from_prior(kernel, 0.15, noise, vec![places(random, seed)], random)
        });
    }
    verdicts("Matérn 3/2, two inputs, noise 0.1, N = 200", Verdict::Calibrated, &default, |random, _| {
        from_prior(Kernel::Matern(1.5), 0.3, 0.1, vec![random.uniform(200), random.uniform(200)], random)
    });
    for n in [200, 1000] {
        for noise in [0.0, 0.05] {
            verdicts(
                &format!("sine with a jump of 1, noise {noise}, N = {n}"),
                Verdict::Uneven,
                &default,
                |random, _| with_jump(n, noise, random),
            );
        }
        verdicts(&format!("noise that triples, N = {n}"), Verdict::Uneven, &default, |random, _| {
            with_tripling_noise(n, random)
        });
    }
    for (smoothness, wanted) in
        [(0.2, Verdict::Overconfident), (0.5, Verdict::Calibrated), (1.5, Verdict::Underconfident)]
    {
        let (name, model) = (
            format!("Brownian ML band, smoothness {smoothness}, N = 1000"),
            Model::interpolating(Kernel::Brownian, Scale::Ml),
        );
        verdicts(&name, wanted, &model, |_, seed| series(even(1000), path(smoothness, 1000, seed).split_off(1)));
    }
}

fn coverage_table() {
    heading(&["Smoothness", "even points", "least", "most", "random points", "least", "most"]);
    for (index, smoothness) in [0.2, 0.35, 0.5, 0.8, 1.1, 1.3, 1.5, 1.8].into_iter().enumerate() {
        let cells = [Design::Even, Design::Random].map(|design| {
            let shares: Vec<f64> = (0..12)
                .into_par_iter()
                .map(|run| default_coverage(smoothness, 400, design, 100 * index as u64 + run))
                .collect();
            let (least, most) = gpscope::numeric::extent(shares.iter().copied()).unwrap();
            assert!((0.9..=0.99).contains(&mean(&shares)), "smoothness {smoothness}, {design:?}: {shares:?}");
            [mean(&shares), least, most].map(percent)
        });
        row(&[vec![smoothness.to_string()], cells.concat()].concat());
    }
}

fn matched_table() {
    heading(&["Truth", "N", "matched, even", "matched, random", "CV, even", "CV, random"]);
    let line = |name: String, n: usize, scenario: Scenario| {
        let [even, random] =
            [Design::Even, Design::Random].map(|design| simulated(Scenario { design, ..scenario.clone() }, n, 400));
        let cells = [Estimator::Matched, Estimator::Cv]
            .map(|estimator| [even, random].map(|all| maybe(all[estimator].coverage, percent)));
        row(&[vec![name, n.to_string()], cells.concat()].concat());
    };
    let fractional = [0.1, 0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5, 1.7, 1.9].map(|smoothness| (smoothness, 1024));
    for (smoothness, n) in
        fractional.into_iter().chain([(0.3, 8), (0.3, 32), (1.5, 8), (1.5, 32), (2.2, 1024), (2.8, 1024)])
    {
        line(format!("smoothness {smoothness}"), n, Scenario::plain(smoothness, 1));
    }
    line("smoothness 1.5, noise 0.01".into(), 1024, Scenario { noise: 0.01, ..Scenario::plain(1.5, 1) });
    for (name, family) in [("sine with a jump", Family::Jump), ("sine", Family::Smooth)] {
        line(name.into(), 1024, of_family(family));
    }
}

fn slope_table() {
    let smoothnesses = [0.2, 0.5, 0.8, 1.2, 1.5, 1.8, 2.5];
    let names: Vec<String> = smoothnesses.iter().map(|smoothness| format!("s = {smoothness}")).collect();
    heading(&[vec!["Prior", "Estimator"], names.iter().map(String::as_str).collect()].concat());
    for kernel in
        [Kernel::Brownian, Kernel::IntegratedBrownian, Kernel::Matern(0.5), Kernel::Matern(1.5), Kernel::Matern(2.5)]
    {
        let tables = smoothnesses.map(|smoothness| {
            let scenario = with_prior(kernel, smoothness);
            (
                Rates::asked(scenario.clone(), vec![128, 256, 512, 1024], 0).answer(&Watch::default()).unwrap(),
                simulated(scenario, 1024, 100),
            )
        });
        for estimator in Estimator::SCALES {
            let cells = tables.iter().map(|(exact, paths)| {
                format!(
                    "{}, {}",
                    maybe(exact.measured[estimator].slope, slope),
                    maybe(paths[estimator].coverage, |share| format!("{:.0}%", 100.0 * share))
                )
            });
            row(&[kernel.title(), estimator.title().into()].into_iter().chain(cells).collect::<Vec<_>>());
        }
    }
}

fn main() {
    let parts = [
        ("verdict", verdict_table as fn()),
        ("coverage", coverage_table),
        ("matched", matched_table),
        ("slopes", slope_table),
    ];
    parts.into_iter().filter(|part| is_asked(part.0)).for_each(|part| part.1());
}
