//! Writing text and single cells in a look, never outside the buffer.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use super::{palette, transliterate};
use crate::figure::{Colours, Glyphs, Look, Role, Span, Text};

pub struct Pen<'a> {
    pub buffer: &'a mut Buffer,
    pub look: Look,
}

impl<'a> Pen<'a> {
    pub fn new(buffer: &'a mut Buffer, look: Look) -> Self {
        Self { buffer, look }
    }

    pub fn is_ascii(&self) -> bool {
        self.look.glyphs() == Glyphs::Ascii
    }

    /// Whether bands and heat maps can be painted as backgrounds.
    pub fn paints(&self) -> bool {
        self.look.colours() == Colours::Many
    }

    pub fn colour(&self, role: Role) -> Color {
        palette::colour(role, self.look)
    }

    fn style(&self, role: Role) -> Style {
        let is_bold = matches!(role, Role::Strong | Role::Fault | Role::Sound);
        Style::new().fg(self.colour(role)).add_modifier(if is_bold { Modifier::BOLD } else { Modifier::empty() })
    }

    /// A heat class stands for a swatch as wide as its text.
    fn shown(&self, span: &Span) -> String {
        match span.role {
            Role::Heat(..) if !self.paints() => span.text.chars().map(|_| palette::symbol(span.role)).collect(),
            _ if self.is_ascii() => transliterate(&span.text),
            _ => span.text.clone(),
        }
    }

    pub fn width(&self, text: &[Span]) -> usize {
        text.iter().map(|span| ratatui::text::Span::raw(self.shown(span)).width()).sum()
    }

    /// Writes as much as fits on the area's first row, and returns the column after it.
    pub fn line(&mut self, area: Rect, text: &[Span]) -> u16 {
        let (area, mut x) = (area.intersection(self.buffer.area), area.x);
        for span in text.iter().filter(|_| !area.is_empty()) {
            let is_swatch = matches!(span.role, Role::Heat(..)) && self.paints();
            let style = if is_swatch { Style::new().bg(self.colour(span.role)) } else { self.style(span.role) };
            let shown = self.shown(span);
            x = self.buffer.set_stringn(x, area.y, shown, area.right().saturating_sub(x).into(), style).0;
        }
        x
    }

    /// If they do not all fit, the last row ends in an ellipsis.
    pub fn lines(&mut self, area: Rect, lines: &[Text]) {
        for (row, line) in area.rows().zip(lines) {
            let end = self.line(row, line);
            if row.bottom() == area.bottom() && lines.len() > area.height.into() {
                let x = end.min(row.right().saturating_sub(4)).max(row.x);
                self.line(Rect { x, width: row.right() - x, ..row }, &[Role::Dim.span(" …  ")]);
            }
        }
    }

    /// Breaks a paragraph at its spaces, and within a word only if that is longer than a line.
    pub fn wrap(&self, text: &[Span], width: u16) -> Vec<Text> {
        let (mut lines, mut used, width) = (vec![Text::new()], 0, usize::from(width.max(1)));
        for span in text {
            for word in self.shown(span).split_inclusive(' ') {
                let letters: Vec<char> = word.trim_end().chars().collect();
                let pieces = if letters.len() > width {
                    letters.chunks(width).map(String::from_iter).collect()
                } else {
                    vec![word.to_string()]
                };
                for piece in pieces {
                    if used > 0 && used + self.width(&[piece.trim_end().into()]) > width {
                        lines.push(Text::new());
                        used = 0;
                    }
                    let piece = span.role.span(piece);
                    used += self.width(std::slice::from_ref(&piece));
                    lines.last_mut().into_iter().for_each(|line| line.push(piece.clone()));
                }
            }
        }
        lines
    }

    pub fn put(&mut self, x: u16, y: u16, glyph: char, role: Role) {
        self.line(Rect::new(x, y, 1, 1), &[role.span(glyph)]);
    }

    pub fn reverse(&mut self, area: Rect) {
        self.buffer.set_style(area, Modifier::REVERSED);
    }

    pub fn clear(&mut self, area: Rect) {
        area.intersection(self.buffer.area).positions().for_each(|position| self.buffer[position].reset());
    }

    /// A rounded frame with a title. Returns the column after the title.
    pub fn frame(&mut self, area: Rect, title: &str) -> u16 {
        if area.width < 2 || area.height < 2 {
            return area.right();
        }
        let (bottom, rule) = (Rect { y: area.bottom() - 1, ..area }, "─".repeat(usize::from(area.width - 2)));
        self.line(area, &[Role::Frame.span(format!("╭{rule}╮"))]);
        self.line(bottom, &[Role::Frame.span(format!("╰{rule}╯"))]);
        for y in area.y + 1..bottom.y {
            [area.x, area.right() - 1].into_iter().for_each(|x| self.put(x, y, '│', Role::Frame));
        }
        self.line(Rect { x: area.x + 1, width: area.width - 2, ..area }, &[Role::Strong.span(format!(" {title} "))])
    }
}
