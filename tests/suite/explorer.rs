//! The explorer's state under keys, without a terminal.

mod comparing;
mod forecasting;
mod pointing;

use std::time::{Duration, Instant};

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use gpscope::figure::cells::ansi;
use gpscope::figure::{Body, Graphics, Look, Role};
use gpscope::jobs::Job;
use gpscope::numeric::watch::Watch;
use gpscope::settings::{Context, Settings};
use gpscope::study::Cache;
use gpscope::tui::{App, Event, Program, State};
use gpscope::view;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::support::draws::Random;

pub struct Driver {
    pub app: App,
    cache: Cache,
    now: Instant,
}

impl Driver {
    pub fn new(settings: Settings) -> Self {
        Self::of(State::new(settings, Vec::new(), None, Look::default()).unwrap())
    }

    fn of(state: State) -> Self {
        Self { app: App::new(state, Default::default()), cache: Cache::default(), now: Instant::now() }
    }

    fn send(&mut self, event: Event, after: Duration) {
        self.now += after;
        self.app.update(event, self.now).unwrap();
    }

    pub fn press(&mut self, code: KeyCode) {
        self.send(Event::Key(code.into()), Duration::from_secs(1));
    }

    pub fn point(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) {
        self.send(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }), Duration::ZERO);
    }

    fn run(&mut self, job: Job) {
        let report = job.run(&self.cache, &Watch::default(), &drop);
        self.send(Event::Report(job, report), Duration::ZERO);
    }

    pub fn settle(&mut self) {
        while let Some(job) = self.app.plan().jobs.into_iter().next() {
            self.run(job);
        }
    }

    /// Types each key on a finished screen.
    pub fn play(&mut self, keys: &str) {
        for key in keys.chars() {
            self.settle();
            self.press(if key == '\n' { Enter } else { Char(key) });
        }
        self.settle();
    }

    pub fn text(&self, width: u16, height: u16) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.app.draw(&mut buffer);
        ansi::lines(&buffer, false)
    }
}

fn after(keys: &str) -> Driver {
    let mut driver = Driver::new(Settings::new(Context::ScaleView));
    driver.play(keys);
    driver
}

#[test]
fn keys_change_the_settings_that_they_name() {
    let cases = [
        ("llkker", "--view scale --smoothness 0.6 -n 32 --seed 2 --scale cv"),
        ("lllllllllljjj", "--view scale --smoothness 1.05 -n 2"),
        ("eeep", "--view scale --kernel integrated-brownian --scale cv"),
        ("fou", "--view scale --truth ou --design jittered --noise 0.05"),
        ("++.vzz", "--view scale --page 2 --panel 2 --window 0.4375,0.6875"),
        ("3lk\n", "--view scale --smoothness 0.6 -n 16"),
        ("2ll]]", "--view lengthscale --epsilon 1e-11 --lengthscale 3.16"),
        ("2]][[[g", "--view lengthscale --lengthscale estimate"),
        ("2Dgl", "--view lengthscale --data paper --lengthscale 5.62"),
        ("2mmmmm", "--view lengthscale --nugget 0.0001 --lengthscale estimate"),
        ("2ddnnKKJK", "--view lengthscale --data sloping --moves 2:0.2 --point 2"),
        ("2onx", "--view lengthscale --points 1:1,1.2:1,1.6:1"),
        ("2nLLH", "--view lengthscale --points 1.05:1,1.2:1,2:1 --point 1"),
        ("l*k|", "--view scale --smoothness 0.55 -n 16 --compare scale=none,cv,ml --pin smoothness=0.55"),
        ("Gj\n", "--view scale --smoothness 1.5 -n 10 --seed 2 --panel 1 --compare scale=none,cv,ml"),
        ("2cc", "--view lengthscale --lengthscale-prior gamma:2,1"),
        ("4djep", "--view data --data co2 --every 2 --kernel matern12 --scale ml"),
        ("4y", "--view data --x volume --y year"),
        ("s0.37\nj12\ns", "--view scale --smoothness 0.37 -n 12"),
    ];
    cases.iter().for_each(|(keys, flags)| {
        assert_eq!(after(keys).app.state.settings.command_line(), format!("gpscope {flags}"), "{keys}")
    });
}

#[test]
fn a_bad_value_in_the_list_is_explained_and_changes_nothing() {
    let driver = after("s1\n");
    assert!(
        driver.text(80, 24).contains("expected 0.01 to 0.99")
            && driver.app.state.settings == Settings::new(Context::ScaleView)
    );
}

#[test]
fn moving_the_lengthscale_does_not_recompute_the_curves() {
    let mut driver = after("2p");
    driver.press(Right);
    assert_eq!(driver.app.plan().jobs.len(), 1);
    let is_updating: Vec<bool> = driver.app.screen().panels.iter().map(|panel| panel.updating.is_some()).collect();
    assert_eq!(is_updating, [true, false, false, false, true]);
}

#[test]
fn a_panel_keeps_its_last_picture_and_says_that_it_is_updating() {
    let mut driver = after("");
    let before = driver.app.screen().panels[0].body.clone();
    driver.press(Right);
    driver.app.plan();
    assert_eq!(format!("{:?}", driver.app.screen().panels[0].body), format!("{before:?}"));
    assert!(driver.text(120, 36).contains("updating") && driver.text(120, 36).contains("Updating… Right rate"));
}

#[test]
fn axes_stay_still_while_a_key_is_held() {
    let mut driver = after("");
    let range = |driver: &Driver| {
        if let Body::Chart(chart) = &driver.app.screen().panels[1].body { chart.y.range } else { unreachable!() }
    };
    let mut ranges = Vec::new();
    for _ in 0..8 {
        driver.send(Event::Key(Up.into()), Duration::from_millis(30));
        driver.settle();
        ranges.push(range(&driver));
    }
    assert!(ranges.iter().all(|&held| held == ranges[0]));
    driver.send(Event::Alarm, Duration::from_secs(1));
    driver.settle();
    assert!(range(&driver).1 < ranges[0].1 / 4.0);
}

#[test]
fn every_screen_draws_at_every_size_down_to_nothing() {
    for keys in ["", "v", "2", "2v", "2DD", "3", "4", "?", "s", "t", "bb", "bzzzzz", "|", "G", "vv", "|\\*"] {
        let driver = after(keys);
        for (width, height) in (0..14)
            .chain([29, 59, 60, 99, 100])
            .flat_map(|width| (0..9).chain([15, 16, 29, 30]).map(move |height| (width, height)))
        {
            let shown = driver.text(width, height);
            assert!(
                shown.lines().count() == usize::from(height)
                    && shown.lines().all(|line| line.chars().count() <= usize::from(width))
            );
        }
    }
}

fn point_at_random(driver: &mut Driver, random: &mut Random) {
    use {MouseButton::*, MouseEventKind::*};
    for _ in 0..3 {
        let kind =
            random.pick(&[Down(Left), Down(Left), Drag(Left), Up(Left), Down(Right), Moved, ScrollUp, ScrollDown]);
        driver.point(kind, (random.below(100) as u16, random.below(30) as u16));
    }
    // A drag holds the axes still, so it ends before screens are compared.
    driver.point(Up(Left), (0, 0));
}

/// Whether the slow jobs of these settings are worth running at this step.
fn is_cheap(settings: &Settings, step: usize) -> bool {
    let is_small = match settings.context {
        Context::LengthscaleView => settings.example().rows() <= 4 && settings.model.nugget.is_some(),
        Context::DataView => {
            matches!(settings.model.kernel, gpscope::KernelChoice::Given(kernel) if kernel.smoothness() % 1.0 == 0.5)
        }
        context => {
            settings.n <= 4096
                && settings.scenario().has_closed_form()
                && (context == Context::ScaleView || step.is_multiple_of(40))
        }
    };
    is_small
        && settings.page < 3
        && (settings.pinned.is_none() && settings.comparison.is_none()
            || step.is_multiple_of(5) && settings.context == Context::ScaleView)
}

/// Results come late and out of order, as they do from threads. Whatever is not marked as updating
/// must be what a fresh start with the same settings gives.
#[test]
fn thousands_of_random_keys_never_show_a_stale_result_as_current() {
    let letters = "11122234hhlljjkeEprvz+-,.dDgm[]nNJKcxyibt  s?|*\\/aGHL".chars().map(Char);
    let keys: Vec<KeyCode> =
        letters.chain([Enter, Esc, Esc, Esc, Tab, Down, Backspace, Char('f'), Char('o'), Char('u')]).collect();
    let (mut driver, mut random) = (after(""), Random::new(1));
    let (mut waiting, mut compared): (Vec<Job>, _) = (Vec::new(), 0);
    for step in 0..6000 {
        driver.press(random.pick(&keys));
        if step % 3 == 0 {
            point_at_random(&mut driver, &mut random);
        }
        let (jobs, settings) = (driver.app.plan().jobs, driver.app.state.settings.clone());
        let is_cheap = is_cheap(&settings, step);
        let wanted: Vec<Job> =
            jobs.into_iter().filter(|job| (job.is_quick || is_cheap) && !waiting.contains(job)).collect();
        waiting.extend(wanted.into_iter().filter(|_| random.below(3) == 0));
        while waiting.len() > random.below(4) {
            driver.run(waiting.remove(random.below(waiting.len())));
        }
        driver.app.plan();
        driver.text(random.below(160) as u16, random.below(50) as u16);
        if step % 25 == 0 {
            driver.app.state.settings.look.graphics = Some(Graphics::Sixel);
            let mut buffer = Buffer::empty(Rect::new(0, 0, random.below(130) as u16, random.below(40) as u16));
            for picture in driver.app.draw(&mut buffer).pictures {
                assert_eq!(picture.image(64).unwrap().width, 10 * usize::from(picture.area.width));
            }
            driver.app.state.settings.look.graphics = settings.look.graphics;
        }
        // A scene leaves things out, and a sweep holds the axes.
        let is_plain = || {
            !["playing", &format!(" of {}: ", view::tour::SCENES.len())]
                .iter()
                .any(|sign| driver.text(200, 50).contains(sign))
        };
        if is_cheap && step % 8 == 0 && is_plain() {
            let (shown, fresh) = (
                driver.app.screen(),
                view::complete(&settings, driver.app.state.table(), &driver.cache, &Watch::default()),
            );
            for (panel, wanted) in shown.panels.iter().zip(&fresh.panels).filter(|pair| pair.0.updating.is_none()) {
                assert!(
                    format!("{panel:?}") == format!("{wanted:?}"),
                    "step {step}: {} in {}",
                    panel.title,
                    settings.command_line()
                );
                compared += 1;
            }
            let says = |text: &[gpscope::figure::Span]| text.iter().map(|span| span.text.as_str()).collect::<String>();
            assert!(
                shown.sentence[0].role == Role::Dim || says(&fresh.sentence).starts_with(&says(&shown.sentence)),
                "step {step}: {}",
                says(&shown.sentence)
            );
        }
        if step % 150 == 149 {
            driver.app.state.settings = Settings { file: None, ..Settings::new(settings.context) };
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn a_write_waits_for_its_screen_and_is_dropped_if_that_is_left() {
    for (then, is_written) in [(None, true), (Some(Char('2')), false)] {
        let mut driver = Driver::new(Settings::new(Context::ScaleView));
        driver.press(Char('w'));
        assert!(driver.app.plan().export.is_none());
        then.into_iter().for_each(|key| driver.press(key));
        let mut plan = driver.app.plan();
        while let Some(job) = plan.jobs.pop() {
            driver.run(job);
            plan = driver.app.plan();
        }
        assert_eq!(plan.export.is_some(), is_written);
    }
}

#[test]
fn a_sweep_turns_round_at_its_end_and_stops_at_the_next_key() {
    let mut driver = after("3llllllllllll");
    driver.press(Char('a'));
    let mut seen = Vec::new();
    for _ in 0..5 {
        driver.settle();
        assert!(driver.app.plan().alarm.is_some());
        driver.send(Event::Alarm, Duration::from_secs(1));
        seen.push(driver.app.state.settings.truth.smoothness);
    }
    assert_eq!(seen, [1.8, 1.9, 1.8, 1.7, 1.6]);
    driver.press(Right);
    assert_eq!((driver.app.plan().alarm, driver.app.state.settings.truth.smoothness), (None, 1.6));
}

#[test]
fn a_table_that_does_not_say_which_column_is_y_offers_the_choice() {
    let file = std::path::Path::new("tests/reference/awkward/prices.csv");
    let table = gpscope::input::Table::open(file, &Default::default()).unwrap();
    let settings = Settings { file: Some(file.into()), ..Settings::new(Context::DataView) };
    let mut driver = Driver::of(State::new(settings, Vec::new(), Some(table.into()), Look::default()).unwrap());
    driver.settle();
    assert!(["Which column is y?", "Open", "Volume"].iter().all(|word| driver.text(120, 36).contains(word)));
    driver.play("yy");
    driver.settle();
    assert!(driver.text(120, 36).contains("High against Date"), "{}", driver.text(120, 36));
}
