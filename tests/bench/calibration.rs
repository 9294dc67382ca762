//! The simulations behind docs/: how often the verdict is right, and how much the bands hold. All are seeded.

#[path = "../support/mod.rs"]
mod support;

use gpscope::numeric::stats::mean;
use gpscope::numeric::watch::Watch;
use gpscope::study::scale::rates::Rates;
use gpscope::study::scale::{Estimator, Scenario};
use gpscope::study::{Cache, Study};
use gpscope::text::{maybe, slope};
use gpscope::truth::{Design, Family};
use gpscope::{Data, Diagnosis, Fit, Kernel, Model, Parts, Reach, Scale, Verdict};
use rayon::prelude::*;
use support::draws::*;
use support::{heading, is_asked, row};

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

const RUNS: u64 = 200;

/// Each kind of data has its own seeds.
fn runs<T: Send>(name: &str, run: impl Fn(&mut Random, u64) -> T + Sync) -> Vec<T> {
    so_many_runs(RUNS, name, run)
}

fn so_many_runs<T: Send>(count: u64, name: &str, run: impl Fn(&mut Random, u64) -> T + Sync) -> Vec<T> {
    let first = name.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) >> 8;
    (first..first + count).into_par_iter().map(|seed| run(&mut Random::new(seed), seed)).collect()
}

fn share<T>(all: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    all.iter().filter(|one| counts(one)).count() as f64 / all.len() as f64
}

const VERDICTS: [&str; 6] = ["Data", "calibrated", "uneven", "overconfident", "underconfident", "too few"];

fn verdict_row(name: &str, wanted: Verdict, all: &[Verdict]) {
    use Verdict::*;
    let of = |verdict: Verdict| share(all, |&other| other == verdict);
    let cell = |verdict| if verdict == wanted { format!("**{}**", percent(of(verdict))) } else { percent(of(verdict)) };
    row(&[vec![name.into()], [Calibrated, Uneven, Overconfident, Underconfident, TooFewPoints].map(cell).to_vec()]
        .concat());
    assert!(of(wanted) >= 0.9, "{name}");
}

fn verdicts(name: &str, wanted: Verdict, model: &Model, draw: impl Fn(&mut Random, u64) -> Data + Sync) {
    verdict_row(name, wanted, &runs(name, |random, seed| verdict(draw(random, seed), model)));
}

/// How often sound data are called calibrated, as a whole and at each reach.
fn reach_row(name: &str, draw: impl Fn(&mut Random, u64) -> Data + Sync) -> bool {
    let all = runs(name, |random, seed| {
        let diagnosis = Diagnosis::of(&Fit::new(draw(random, seed), &Model::default()).unwrap()).unwrap();
        let [between, gap, ahead] =
            [Reach::Between, Reach::Gap, Reach::Ahead].map(|reach| diagnosis.verdict_for(reach));
        [Some(diagnosis.verdict), between, gap, ahead]
    });
    let shares = [0, 1, 2, 3].map(|column| share(&all, |verdicts| verdicts[column] == Some(Verdict::Calibrated)));
    row(&[vec![name.into()], shares.map(percent).to_vec()].concat());
    shares.iter().all(|&share| share >= 0.9)
}

fn reach_table() {
    heading(&["Data", "fit", "between", "gap", "ahead"]);
    let mut is_met = true;
    let orders = [0.5, 1.5, 2.5].map(Kernel::Matern);
    for (kernel, noise) in
        orders.into_iter().flat_map(|kernel| [(kernel, 0.0), (kernel, 0.1)]).chain([(Kernel::Gaussian, 0.1)])
    {
        // Random points without noise can lie too close for the draw's own factorisation.
        let places = |random: &mut Random, seed: u64| {
            if noise > 0.0 && seed.is_multiple_of(2) { random.uniform(200) } else { even(200) }
        };
        is_met &= reach_row(&format!("{}, noise {noise}, N = 200", kernel.title()), |random, seed| {
            from_prior(kernel, 0.15, noise, vec![places(random, seed)], random)
        });
    }
    is_met &= reach_row("Matérn 3/2, noise 0.1, N = 600", |random, _| {
        from_prior(Kernel::Matern(1.5), 0.15, 0.1, vec![random.uniform(600)], random)
    });
    is_met &= reach_row("Matérn 3/2, noise 0.1, 3 rows at each of 100 places", |random, _| {
        from_prior(Kernel::Matern(1.5), 0.15, 0.1, vec![even(100).repeat(3)], random)
    });
    is_met &= reach_row("Matérn 3/2, two inputs, noise 0.1, N = 200", |random, _| {
        from_prior(Kernel::Matern(1.5), 0.3, 0.1, vec![random.uniform(200), random.uniform(200)], random)
    });
    assert!(is_met);
}

/// Predictions that claim mean 0 and sd 1 for errors that `error` draws, from x and the error before.
fn audits(name: &str, wanted: Verdict, n: usize, error: impl Fn(&mut Random, f64, f64) -> f64 + Sync) {
    let name = format!("{name}, N = {n}");
    verdict_row(&name, wanted, &runs(&name, |random, _| audited(n, random, &error).verdict));
}

fn audit_table() {
    heading(&VERDICTS);
    for n in [50, 200, 5000] {
        audits("the right sd", Verdict::Calibrated, n, |random, _, _| random.normal());
    }
    audits("the right sd, errors that correlate by 0.8", Verdict::Calibrated, 1000, |random, _, last| {
        0.8 * last + 0.6 * random.normal()
    });
    audits("an sd 1.3× too small", Verdict::Overconfident, 200, |random, _, _| 1.3 * random.normal());
    audits("an sd 1.3× too large", Verdict::Underconfident, 200, |random, _, _| random.normal() / 1.3);
    audits("a bias of one sd", Verdict::Overconfident, 200, |random, _, _| 1.0 + random.normal());
    audits("errors that triple along x", Verdict::Uneven, 200, |random, x, _| (0.48 + 0.96 * x) * random.normal());
    audits("errors that triple in each of 20 cycles", Verdict::Uneven, 1000, |random, x, _| {
        (0.94 + 0.47 * (20.0 * std::f64::consts::TAU * x).sin()) * random.normal()
    });
}

fn verdict_table() {
    heading(&VERDICTS);
    let (default, plain) = (Model::default(), Model { parts: Parts::plain(), ..Model::default() });
    for n in [200, 1000] {
        for noise in [0.0, 0.05] {
            verdicts(
                &format!("sine with a jump of 1, noise {noise}, N = {n}"),
                Verdict::Uneven,
                &default,
                |random, _| with_jump(n, noise, random),
            );
        }
        verdicts(&format!("noise that triples, `--plain`, N = {n}"), Verdict::Uneven, &plain, |random, _| {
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
                Rates::asked(scenario.clone(), vec![128, 256, 512, 1024], 0)
                    .answer(&Cache::default(), &Watch::default())
                    .unwrap(),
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

/// What the mends gain where they are called for, and cost where they are not.
fn mend_table() {
    let plain = Model { parts: Parts::plain(), ..Model::default() };
    let compare = |name: &str, split: &(dyn Fn(&mut Random) -> Split + Sync)| {
        let all: Vec<[f64; 6]> = so_many_runs(RUNS / 2, name, |random, _| {
            let split = split(random);
            let fits = [&Model::default(), &plain].map(|model| Fit::new(split.seen.clone(), model).unwrap());
            let ([own, bare], report) = (fits.each_ref().map(|fit| split.scores(fit, 0.95)), reported(&fits[0]));
            let is_mended = report["mends"].as_array().is_some_and(|all| !all.is_empty());
            [is_mended.into(), (report["verdict"] == "calibrated").into(), own.0, bare.0, own.1, bare.1]
        });
        let [mended, vouched, holds, before, score, plain] =
            [0, 1, 2, 3, 4, 5].map(|k| mean(&all.iter().map(|own| own[k]).collect::<Vec<_>>()));
        row(&[
            vec![name.into()],
            [mended, vouched, holds, before].map(percent).to_vec(),
            vec![format!("{:.3}", score / plain)],
        ]
        .concat());
        (mended, score / plain)
    };
    heading(&["Data", "mended", "calibrated", "holds", "plain holds", "interval score over plain"]);
    FAULTY.iter().for_each(|(name, _, split)| assert!(compare(name, split).1 < 1.0, "{name}"));
    for (order, noise, inputs, seen) in
        [(0.5, 0.0, 1, 100), (1.5, 0.1, 1, 50), (2.5, 0.1, 1, 200), (1.5, 0.1, 2, 60), (2.5, 0.1, 2, 200)]
    {
        let name = format!(
            "plain: {}, noise {noise}, {inputs} input{}, N = {seen}",
            Kernel::Matern(order).title(),
            ["", "s"][inputs - 1]
        );
        let (mended, cost) = compare(&name, &|random| plain_split(order, noise, inputs, seen, random));
        assert!(mended < 0.1 && cost < 1.03, "{name}");
    }
}

fn main() {
    let parts = [
        ("reach", reach_table as fn()),
        ("verdict", verdict_table),
        ("mends", mend_table),
        ("audit", audit_table),
        ("coverage", coverage_table),
        ("matched", matched_table),
        ("slopes", slope_table),
    ];
    parts.into_iter().filter(|part| is_asked(part.0)).for_each(|part| part.1());
}
