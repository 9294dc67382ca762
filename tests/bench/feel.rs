//! From a key to the finished frame, through a pseudo-terminal of 120×36 cells and 1200×720 pixels.

#[path = "../support/mod.rs"]
mod support;

#[cfg(not(unix))]
fn main() {}

#[cfg(unix)]
fn main() {
    unix::main();
}

#[cfg(unix)]
mod unix {
    use std::time::{Duration, Instant};

    use super::support::pty::{FRAME_END, ITERM, KITTY, Kind, LEFT, PLAIN, RIGHT, SIXEL, Session, UP, mouse};
    use super::support::{gpscope, heading, peak_memory, row, seconds};

    fn open(kind: Kind, arguments: &str) -> Session {
        let mut session = Session::start_on(kind, gpscope(arguments), (120, 36));
        session.wait_for("gpscope");
        session
    }

    fn summary(mut values: Vec<f64>, show: fn(f64) -> String) -> [String; 2] {
        values.sort_by(f64::total_cmp);
        [values[values.len() / 2], values[values.len() - 1]].map(show)
    }

    fn keys(work: &str, arguments: &str, key: &str, count: usize) -> Session {
        play(work, open(PLAIN, arguments), vec![key.into(); count])
    }

    /// Takes the last of the three points of view 2 down and then to the right, a cell at a time.
    fn drag(work: &str, kind: Kind) {
        let mut session = open(kind, "--data paper --lengthscale estimate");
        // The point is at (2, 1.1): above the tick for x = 2, and midway between those for y = 0 and 2.
        let (column, row) = (session.find("2.5").0 - 8, (session.find(" 0┤").1 + session.find(" 2┤").1) / 2);
        session.send(&mouse(0, (column, row)));
        session.drain(Duration::from_millis(300));
        let places = (1..=3).map(|down| (column, row + down)).chain((1..=14).map(|along| (column + along, row + 3)));
        let session = play(work, session, places.map(|at| mouse(32, at)).collect());
        assert!(session.screen().contains("your points   ε 0   N 3"), "{}", session.screen());
    }

    /// Every input leads to a screen that has not been seen, so none is answered from the cache.
    fn play(work: &str, mut session: Session, inputs: Vec<String>) -> Session {
        let (mut times, mut sizes) = (Vec::new(), Vec::new());
        for key in &inputs {
            session.drain(Duration::from_millis(300));
            let (start, before) = (Instant::now(), session.output.len());
            session.send(key);
            session.wait_until("a frame", |session| session.output.len() > before && session.is_current());
            times.push(start.elapsed().as_secs_f64());
            sizes.push((session.output.len() - before) as f64);
        }
        row(&[
            &[work.to_string()][..],
            &summary(times, seconds),
            &summary(sizes, |bytes| format!("{:.1} kB", bytes / 1e3)),
        ]
        .concat());
        session
    }

    /// Holds a key at 30 a second while the terminal takes 30 kB a second.
    fn slow_link(name: &str, kind: Kind, flags: &str) {
        const KEYS: usize = 100;
        let mut session = open(kind, &format!("--smoothness 0.2 -n 64 {flags}"));
        session.drain(Duration::from_secs(1));
        let (start, before, mut sent) = (Instant::now(), session.output.len(), 0);
        let mut allowed = 0.0;
        let released = Duration::from_secs_f64((KEYS - 1) as f64 / 30.0);
        // A picture may follow at once, so the end of the last frame of cells need not be the end of a read.
        let is_current = |session: &Session| {
            let (latest, screen) = (&session.output[session.output.len() - 160..], session.screen());
            latest.windows(FRAME_END.len()).any(|window| window == FRAME_END)
                && screen.contains(&format!("seed {}", KEYS + 1))
                && !screen.contains("pdating")
        };
        while !(sent == KEYS && is_current(&session)) {
            if sent < KEYS && start.elapsed().as_secs_f64() * 30.0 >= sent as f64 {
                session.send("r");
                sent += 1;
            }
            if start.elapsed().as_secs_f64() * 30_000.0 >= allowed {
                allowed += 150.0;
                session.read(150, Duration::ZERO);
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        let frames = session.output[before..].windows(FRAME_END.len()).filter(|window| *window == FRAME_END).count();
        let lag = seconds((start.elapsed() - released).as_secs_f64());
        println!(
            "\nAt 30 kB/s {name}, {KEYS} held keys gave {frames} frames, and the screen was current {lag} after the last."
        );
    }

    pub fn main() {
        heading(&["Key", "Median", "Worst", "Median bytes", "Most"]);
        let launch = |_| {
            let start = Instant::now();
            let session = open(PLAIN, "");
            (start.elapsed().as_secs_f64(), session.output.len() as f64)
        };
        let (times, sizes) = (0..15).map(launch).unzip();
        row(&[
            &["launch to first screen".to_string()][..],
            &summary(times, seconds),
            &summary(sizes, |bytes| format!("{:.1} kB", bytes / 1e3)),
        ]
        .concat());
        keys("H in view 1, N = 1,024", "--smoothness 0.05 -n 1024", RIGHT, 37);
        keys("N in view 1, 2 to 4,096", "-n 2", UP, 11);
        keys("λ in view 2, N = 3", "--view lengthscale", RIGHT, 24);
        keys("λ in view 2, N = 100", "--view lengthscale --data wave -n 100 --lengthscale 10", LEFT, 12);
        drag("drag in view 2", PLAIN);
        for (name, kind) in [("kitty", KITTY), ("iTerm2", ITERM), ("sixel", SIXEL)] {
            let session = open(kind, "--smoothness 0.05 -n 1024");
            play(&format!("H in view 1, N = 1,024, {name}"), session, vec![RIGHT.into(); 37]);
            drag(&format!("drag in view 2, {name}"), kind);
        }
        let large = keys("H in view 1, N = 2²⁰", "--smoothness 0.05 -n 1048576", RIGHT, 37);
        let thrice = keys("H in view 1, N = 2²⁰, smoothness above 2", "--smoothness 2.05 -n 1048576", RIGHT, 8);
        let matern =
            keys("H in view 1, N = 2²⁰, Matérn 5/2 prior", "--smoothness 1.9 -n 1048576 --kernel matern52", RIGHT, 2);
        if let [Some(a), Some(b), Some(c)] = [large, thrice, matern].map(|session| peak_memory(session.pid())) {
            println!("\nPeak memory in the last three rows: {a:.0}, {b:.0} and {c:.0} MB.");
        }
        slow_link("in cells", PLAIN, "");
        slow_link("with sixel and --link 30", SIXEL, "--link 30");
        slow_link("with sixel and no --link", SIXEL, "");
    }
}
