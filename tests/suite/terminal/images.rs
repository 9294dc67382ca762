//! Pictures by each protocol: what arrives, when, and that it goes again.

use std::time::Duration;

use gpscope::figure::Graphics;
use gpscope::figure::pixels::Picture;
use gpscope::figure::vector::raster::rasterise;
use gpscope::settings::{Context, Settings};
use gpscope::tui::Program;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::protocols::Wall;
use crate::explorer::Driver;
use crate::support::pty::{FRAME_END, ITERM, KITTY, Kind, PLAIN, SIXEL, Session};
use crate::support::{PROGRAM, command, gpscope, text};

const KINDS: [Kind; 3] = [KITTY, ITERM, SIXEL];

/// The pictures of view 1 after some keys, drawn here without a terminal.
fn wanted(keys: &str, (columns, rows): (u16, u16)) -> Vec<Picture> {
    let mut driver = Driver::new(Settings::new(Context::ScaleView));
    driver.app.state.settings.look.graphics = Some(Graphics::Kitty);
    driver.play(keys);
    driver.app.draw(&mut Buffer::empty(Rect::new(0, 0, columns, rows))).pictures
}

fn wall(session: &Session) -> Wall {
    let whole_frames = session.output.windows(FRAME_END.len()).rposition(|window| window == FRAME_END);
    Wall::of(&session.output[..whole_frames.unwrap_or(0)])
}

/// Whether the images cover the pictures and nothing else, in their colours but for the rounding of edges to a palette.
fn shows(wall: &Wall, pictures: &[Picture]) -> bool {
    let matches = |picture: &Picture| {
        let (exact, area) = (rasterise(&picture.drawing, 1.0).unwrap(), picture.area);
        let mut errors = Vec::new();
        for image in wall.images.iter().filter(|image| area.union(image.area) == area) {
            let (left, top) = (10 * u32::from(image.area.x - area.x), 20 * u32::from(image.area.y - area.y));
            for (index, pixel) in image.pixels.iter().enumerate() {
                let true_pixel =
                    exact.pixel(left + (index % image.width) as u32, top + (index / image.width) as u32).unwrap();
                let parts = [true_pixel.red(), true_pixel.green(), true_pixel.blue()];
                errors.push((0..3).map(|part| parts[part].abs_diff(pixel[part])).max().unwrap());
            }
        }
        let off = errors.iter().filter(|&&error| error > 2).count();
        errors.len() == exact.pixels().len() && errors.iter().all(|&error| error < 32) && off < errors.len() / 10
    };
    let cells = |areas: Vec<Rect>| areas.iter().map(|area| area.area()).sum::<u32>();
    cells(wall.images.iter().map(|image| image.area).collect())
        == cells(pictures.iter().map(|picture| picture.area).collect())
        && pictures.iter().all(matches)
}

fn wait_for_pictures(session: &mut Session, keys: &str, size: (u16, u16)) {
    let pictures = wanted(keys, size);
    session.wait_until("the pictures", |session| session.is_current() && shows(&wall(session), &pictures));
}

fn open(kind: Kind, arguments: &str) -> Session {
    let mut session = Session::start_on(kind, gpscope(arguments), (120, 36));
    wait_for_pictures(&mut session, "", (120, 36));
    session
}

fn has_braille(session: &Session) -> bool {
    session.screen().chars().any(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
}

#[test]
fn each_protocol_is_found_by_asking_and_decodes_to_the_pictures() {
    for (kind, sign) in KINDS.into_iter().zip(["\x1b_Ga=T", "\x1b]1337;", "\x1bP9;1q"]) {
        let mut session = open(kind, "");
        assert!(text(&session.output).contains(sign) && wall(&session).images.len() == 4 && !has_braille(&session));
        session.send("hhhhhhz");
        wait_for_pictures(&mut session, "hhhhhhz", (120, 36));
    }
}

#[test]
fn cells_are_the_fallback_and_can_be_asked_for() {
    let blind = Kind { cell: (0, 0), ..SIXEL };
    let (usual, in_tmux) = (("TERM", "xterm-256color"), ("TERM", "tmux-256color"));
    let cases = [
        (PLAIN, "", usual),
        (blind, "", usual),
        (KITTY, "--graphics cells", usual),
        (KITTY, "", ("NO_COLOR", "1")),
        (SIXEL, "", in_tmux),
    ];
    for (kind, arguments, variable) in cases {
        let mut command = gpscope(arguments);
        command.env(variable.0, variable.1);
        let mut session = Session::start_on(kind, command, (120, 36));
        // The answers were sent before this key.
        session.wait_for("gpscope");
        session.send("r");
        session.wait_for("seed 2");
        assert!(wall(&session).received.is_empty() && has_braille(&session), "{arguments} {variable:?}");
        assert_eq!(text(&session.output).contains("\x1b_G"), variable != in_tmux);
    }
}

#[test]
fn only_changed_panels_are_sent_and_idle_sends_nothing() {
    let mut session = open(KITTY, "");
    let before = wall(&session);
    session.send("+");
    wait_for_pictures(&mut session, "+", (120, 36));
    let resent = &wall(&session).received[before.received.len()..];
    assert!(!resent.is_empty() && resent.iter().all(|area| area.x < 60), "{resent:?}");
    let written = session.output.len();
    session.drain(Duration::from_secs(1));
    assert_eq!(session.output.len(), written);
}

#[test]
fn no_image_outlives_an_overlay_a_resize_a_stop_or_the_exit() {
    for kind in KINDS {
        let mut shell = command("sh");
        shell.args(["-c", "set -m; \"$0\"; echo suspended; read line; fg", PROGRAM]);
        let mut session = Session::start_on(kind, shell, (120, 36));
        wait_for_pictures(&mut session, "", (120, 36));
        session.send("?");
        session.wait_for("Esc closes");
        let (corner, (_, last_row)) = (session.find("╭ Help"), session.find("Esc closes"));
        let help = Rect::new(corner.0, corner.1, 120 - 2 * corner.0, last_row + 1 - corner.1);
        assert!(wall(&session).images.iter().all(|image| !image.area.intersects(help)) && !has_braille(&session));
        session.send("?");
        wait_for_pictures(&mut session, "", (120, 36));
        session.resize((80, 24));
        wait_for_pictures(&mut session, "", (80, 24));
        session.send("\x1a");
        session.wait_until("the shell", |session| session.screen().contains("suspended"));
        assert!(Wall::of(&session.output).images.is_empty());
        session.send("\n");
        wait_for_pictures(&mut session, "", (80, 24));
        session.send("q");
        assert!(session.wait_for_exit().success() && Wall::of(&session.output).images.is_empty());
    }
}

#[test]
fn on_a_limited_link_a_key_is_answered_in_cells_and_then_sharpens() {
    for kind in [KITTY, SIXEL] {
        let mut session = open(kind, "--link 60");
        let before = session.output.len();
        session.send("r");
        wait_for_pictures(&mut session, "r", (120, 36));
        let sent = text(&session.output[before..]);
        let first = sent.split("\x1b[?2026l").next().unwrap();
        assert!(
            first.contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
                && Wall::of(first.as_bytes()).received.is_empty()
        );
        assert!(!has_braille(&session));
    }
}
