//! Drawing a screen into terminal cells.

pub mod ansi;
mod ascii;
mod canvas;
mod palette;
mod panel;
mod pen;
mod plot;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Area, Height, Look, Role, Screen, Span, Text, arrange};
pub use ascii::transliterate;
pub use palette::{colour, rgb};
pub use pen::Pen;

/// What surrounds a screen in the explorer.
#[derive(Clone, Debug, Default)]
pub struct Chrome {
    pub tabs: Vec<(String, bool)>,
    /// At the right of the tabs.
    pub corner: Text,
    /// Paragraphs that take the place of the closing sentence, or join it where there is room.
    pub caption: Vec<Text>,
    /// Keys and what they do, the most useful first. The last two are always kept.
    pub hints: Vec<(String, String)>,
}

fn take_top(area: &mut Rect, rows: usize) -> Rect {
    let taken = Rect { height: area.height.min(rows as u16), ..*area };
    (area.y, area.height) = (area.y + taken.height, area.height - taken.height);
    taken
}

fn take_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = area.height.min(rows as u16);
    area.height -= height;
    Rect { y: area.y + area.height, height, ..*area }
}

fn indented(area: Rect) -> Rect {
    Rect { x: area.x + area.width.min(1), width: area.width.saturating_sub(2), ..area }
}

/// Pairs set in lines of at most `width`, never split.
fn flow(pen: &Pen, pairs: &[(String, String)], roles: [Role; 2], width: u16, gap: &str) -> Vec<Text> {
    let mut lines = vec![Text::new()];
    for (first, second) in pairs {
        let pair =
            [roles[0].span(if first.is_empty() { String::new() } else { format!("{first} ") }), roles[1].span(second)];
        let line = lines.len() - 1;
        if lines[line].is_empty() {
            lines[line].extend(pair);
        } else if pen.width(&lines[line]) + gap.len() + pen.width(&pair) <= width.into() {
            lines[line].extend([Span::from(gap)].into_iter().chain(pair));
        } else {
            lines.push(pair.to_vec());
        }
    }
    lines
}

fn draw_tabs(pen: &mut Pen, area: Rect, chrome: &Chrome) {
    let mut x = pen.line(area, &[Role::Strong.span("gpscope ")]);
    for (name, is_current) in &chrome.tabs {
        let (from, rest) =
            (x + 1, Rect { x: (x + 1).min(area.right()), width: area.right().saturating_sub(x + 1), ..area });
        x = pen.line(rest, &[if *is_current { Role::Strong } else { Role::Dim }.span(format!(" {name} "))]);
        if *is_current {
            pen.reverse(Rect { x: from, width: x.saturating_sub(from), ..area });
        }
    }
    let width = pen.width(&chrome.corner) as u16;
    if area.right() >= x + width + 2 {
        pen.line(Rect { x: area.right() - width, width, ..area }, &chrome.corner);
    }
}

fn draw_hints(pen: &mut Pen, area: Rect, hints: &[(String, String)]) {
    let (optional, kept) = hints.split_at(hints.len().saturating_sub(2));
    let with =
        |count: usize| flow(pen, &[&optional[..count], kept].concat(), [Role::Strong, Role::Dim], area.width, "  ");
    let line = (0..=optional.len()).rev().map(with).find(|lines| lines.len() == 1).unwrap_or_else(|| with(0));
    pen.line(area, &line[0]);
}

/// Any size is safe, down to none.
pub fn draw(screen: &Screen, chrome: &Chrome, look: Look, buffer: &mut Buffer) {
    let (mut area, mut pen) = (buffer.area, Pen::new(buffer, look));
    let (is_wide, is_tiny) = (area.width >= 100 && area.height >= 30, area.width < 60 || area.height < 16);
    let width = indented(area).width;
    if !chrome.tabs.is_empty() {
        draw_tabs(&mut pen, indented(take_top(&mut area, 1)), chrome);
    }
    let mut header = flow(&pen, &screen.header, [Role::Dim, Role::Strong], width, if is_wide { "   " } else { "  " });
    header.truncate(if is_tiny { 1 } else { 2 });
    // On a narrow screen the header may need a second row at any key, so it always has one.
    if area.width < 100 && !is_tiny && screen.key.is_empty() {
        header.resize(2, Text::new());
    }
    header.extend((!screen.key.is_empty()).then(|| screen.key.clone()));
    pen.lines(indented(take_top(&mut area, header.len())), &header);
    if !chrome.hints.is_empty() {
        draw_hints(&mut pen, indented(take_bottom(&mut area, 1)), &chrome.hints);
    }
    // The sentence has the same rows whatever it says, so that the charts stay still.
    let rows = if area.width >= 100 || is_tiny { 2 } else { 3 };
    if chrome.caption.is_empty() || is_wide {
        let sentence = pen.wrap(&screen.sentence, width);
        pen.lines(indented(take_bottom(&mut area, rows)), &sentence);
    }
    let caption: Vec<Text> = chrome.caption.iter().flat_map(|paragraph| pen.wrap(paragraph, width)).collect();
    pen.lines(indented(take_bottom(&mut area, caption.len())), &caption);
    let mut layout = screen.layout(is_wide);
    if is_tiny {
        layout = layout
            .first()
            .and_then(|column| column.1.first())
            .map(|first| (1, vec![(first.0, Height::Share(1))]))
            .into_iter()
            .collect();
    }
    let whole = Area { left: area.x.into(), top: area.y.into(), width: area.width.into(), height: area.height.into() };
    for (index, place) in arrange(&layout, whole, 1.0) {
        let [left, top, right, bottom] =
            [place.left, place.top, place.left + place.width, place.top + place.height].map(|edge| edge.round() as u16);
        if let Some(panel) = screen.panels.get(index) {
            panel::draw(&mut pen, Rect::new(left, top, right - left, bottom - top).intersection(area), panel);
        }
    }
}
