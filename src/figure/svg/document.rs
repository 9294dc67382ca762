//! SVG elements, with all text escaped.

use crate::figure::cells::{colour, rgb};
use crate::figure::{Area, Look, Point, Role, Span, Text, Theme};

/// The height of a line, and a generous width for a character, in pixels.
pub const LINE: f64 = 20.0;
pub const CHARACTER: f64 = 7.2;

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub fn escape(text: &str) -> String {
    crate::input::printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn hex([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

pub fn ink(role: Role) -> String {
    hex(rgb(colour(role, Look { theme: Some(Theme::Light), ..Look::default() })).unwrap_or([28; 3]))
}

#[derive(Default)]
pub struct Document(String);

impl Document {
    pub fn add(&mut self, element: &str) {
        self.0.push_str(element);
        self.0.push('\n');
    }

    pub fn rectangle(&mut self, area: Area, paint: &str) {
        self.add(&format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" {paint}/>"#,
            area.left, area.top, area.width, area.height
        ));
    }

    pub fn text(&mut self, (x, y): Point, anchor: Anchor, text: &[Span]) {
        let span = |span: &Span| {
            let weight = if matches!(span.role, Role::Strong | Role::Fault | Role::Sound) {
                r#" font-weight="bold""#
            } else {
                ""
            };
            format!(r#"<tspan fill="{}"{weight}>{}</tspan>"#, ink(span.role), escape(&span.text))
        };
        let (anchor, spans) = (["start", "middle", "end"][anchor as usize], text.iter().map(span).collect::<String>());
        self.add(&format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" xml:space="preserve">{spans}</text>"#));
    }

    /// Lines below a top left corner. Returns where they end.
    pub fn lines(&mut self, (x, mut y): Point, lines: &[Text]) -> f64 {
        for line in lines {
            y += LINE;
            self.text((x, y - 5.0), Anchor::Start, line);
        }
        y
    }

    /// Text in which the classes of a heat map are swatches.
    pub fn key(&mut self, (mut x, y): Point, key: &[Span]) {
        for span in key {
            let width = CHARACTER * span.text.chars().count() as f64;
            if let Role::Heat(..) = span.role {
                self.rectangle(
                    Area { left: x, top: y - 11.0, width, height: 12.0 },
                    &format!(r##"fill="{}" stroke="#bbb""##, ink(span.role)),
                );
            } else {
                self.text((x + width / 2.0, y), Anchor::Middle, &[span.role.span(span.text.trim())]);
            }
            x += width;
        }
    }

    pub fn finish(self, (width, height): Point, description: &str) -> String {
        let font = r#"font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif" font-size="13""#;
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        let head =
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0} {height:.0}" {font}>"#);
        format!("{head}\n<desc>{}</desc>\n<rect {size} fill=\"#fff\"/>\n{}</svg>\n", escape(description), self.0)
    }
}
