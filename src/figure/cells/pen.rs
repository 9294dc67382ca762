//! Turning roles and text into ratatui's styles, lines and frames, for one look.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::symbols::border;
use ratatui::text::{self, Line};
use ratatui::widgets::{Block, Paragraph, Widget, Wrap};

use super::transliterate;
use crate::figure::look::is_bright;
use crate::figure::{Colours, Glyphs, Look, Role, Span, Text, palette};

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

#[derive(Clone, Copy)]
pub struct Pen(pub Look);

/// Black or white, whichever shows on a painted cell. The terminal's own ink may be either.
fn legible_on(background: Color) -> Option<Color> {
    palette::rgb(background).map(|rgb| Color::Indexed(if is_bright(rgb) { 233 } else { 255 }))
}

impl Pen {
    pub fn is_ascii(self) -> bool {
        self.0.glyphs() == Glyphs::Ascii
    }

    pub fn has_colour(self) -> bool {
        self.0.colours() != Colours::None
    }

    /// Whether bands and heat maps can be painted as backgrounds.
    pub fn paints(self) -> bool {
        self.0.colours() == Colours::Many
    }

    pub fn colour(self, role: Role) -> Color {
        palette::colour(role, self.0)
    }

    pub fn style(self, role: Role) -> Style {
        Style::new().fg(self.colour(role)).add_modifier(if role.is_bold() { Modifier::BOLD } else { Modifier::empty() })
    }

    pub fn spell(self, text: &str) -> String {
        if self.is_ascii() { transliterate(text) } else { text.into() }
    }

    pub fn symbol(self, role: Role) -> String {
        self.spell(&palette::symbol(role).to_string())
    }

    /// Text in a heat class is a swatch: on the class's colour, or after its symbol.
    pub fn span(self, span: &Span) -> text::Span<'static> {
        let (text, colour) = (self.spell(&span.text), self.colour(span.role));
        match span.role {
            Role::Heat(..) if self.paints() => {
                text::Span::styled(text, Style::new().bg(colour).fg(legible_on(colour).unwrap_or_default()))
            }
            Role::Heat(..) if text.trim().is_empty() => {
                text::Span::styled(self.symbol(span.role).repeat(text.len()), colour)
            }
            Role::Heat(..) => text::Span::styled(format!("{}{}", self.symbol(span.role), text.trim_start()), colour),
            role => text::Span::styled(text, self.style(role)),
        }
    }

    pub fn line(self, text: &[Span]) -> Line<'static> {
        text.iter().map(|span| self.span(span)).collect()
    }

    /// Text wider than any screen counts as just that, so that widths can be added.
    pub fn width(self, text: &[Span]) -> u16 {
        self.line(text).width().min(10_000) as u16
    }

    pub fn paragraphs(self, paragraphs: &[Text]) -> Paragraph<'static> {
        Paragraph::new(paragraphs.iter().map(|text| self.line(text)).collect::<Vec<_>>()).wrap(Wrap { trim: true })
    }

    /// If they do not all fit, the last row ends in an ellipsis.
    pub fn write(self, paragraphs: &[Text], area: Rect, buffer: &mut Buffer) {
        let text = self.paragraphs(paragraphs);
        let is_cut = text.line_count(area.width) > area.height.into();
        text.render(area, buffer);
        if let Some(last) = area.rows().next_back().filter(|_| is_cut) {
            let ellipsis = self.line(&[Role::Dim.span(" …")]).right_aligned();
            ellipsis.render(last, buffer);
        }
    }

    pub fn frame(self, title: &[Span]) -> Block<'static> {
        let title = self.line(&[&[" ".into()], title, &[" ".into()]].concat());
        let set = if self.is_ascii() { ASCII_BORDER } else { border::ROUNDED };
        Block::bordered().border_set(set).border_style(self.style(Role::Frame)).title(title)
    }

    /// Sets a glyph over whatever fills the cell.
    pub fn put(self, buffer: &mut Buffer, at: Position, glyph: char, role: Role) {
        let Some(cell) = buffer.cell_mut(at) else { return };
        cell.modifier = Modifier::empty();
        cell.set_symbol(&self.spell(glyph.encode_utf8(&mut [0; 4]))).set_style(self.style(role));
        if cell.fg == Color::Reset {
            cell.fg = legible_on(cell.bg).unwrap_or_default();
        }
    }
}
