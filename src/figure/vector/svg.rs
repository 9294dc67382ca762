//! A drawing as SVG, with all text escaped.

use super::{Anchor, Drawing, Font, Ink, Item, Run};
use crate::figure::{Point, Rgb};

fn escape(text: &str) -> String {
    crate::input::printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// `part` is "fill" or "stroke".
fn paint(part: &str, ink: Ink) -> String {
    let opacity = if ink.opacity < 1.0 { format!(r#" {part}-opacity="{}""#, ink.opacity) } else { String::new() };
    format!(r#"{part}="{}"{opacity}"#, hex(ink.rgb))
}

fn path(points: &[Point]) -> String {
    points.iter().enumerate().map(|(i, (x, y))| format!("{}{x:.1} {y:.1}", if i == 0 { 'M' } else { 'L' })).collect()
}

fn face(font: Font) -> String {
    let family = if font.is_mono { r#" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace""# } else { "" };
    format!(r#"font-size="{}"{family}"#, font.size)
}

fn style(rgb: Rgb, is_bold: bool) -> String {
    format!(r#"fill="{}"{}"#, hex(rgb), if is_bold { r#" font-weight="bold""# } else { "" })
}

fn element(item: &Item) -> String {
    match item {
        Item::Polygon(corners, ink) => format!(r#"<path d="{}z" {}/>"#, path(corners), paint("fill", *ink)),
        Item::Boxes(boxes, rgb) => {
            let one = |area: &super::Area| {
                let [left, top, width, height] =
                    [area.left, area.top, area.width, area.height].map(|v| (v * 100.0).round() / 100.0);
                format!("M{left} {top}h{width}v{height}h{}z", -width)
            };
            let all: String = boxes.iter().map(one).collect();
            format!(r#"<path d="{all}" fill="{}" shape-rendering="crispEdges"/>"#, hex(*rgb))
        }
        Item::Lines { lines, ink, width, dash } => {
            let dash = dash.map(|(on, off)| format!(r#" stroke-dasharray="{on:.1} {off:.1}""#)).unwrap_or_default();
            let all: String = lines.iter().map(|line| path(line)).collect();
            format!(r#"<path d="{all}" fill="none" {} stroke-width="{width:.2}"{dash}/>"#, paint("stroke", *ink))
        }
        Item::Circle { centre: (x, y), radius, ink, ring } => {
            let outline = |width| format!(r#"fill="none" {} stroke-width="{width:.2}""#, paint("stroke", *ink));
            format!(
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.2}" {}/>"#,
                ring.map_or(paint("fill", *ink), outline)
            )
        }
        Item::Text { at: (x, y), anchor, font, runs } => {
            let span = |run: &Run| format!("<tspan {}>{}</tspan>", style(run.rgb, run.is_bold), escape(&run.text));
            let place = match anchor {
                Anchor::Upright => format!(r#"transform="translate({x:.1} {y:.1}) rotate(-90)""#),
                _ => format!(r#"x="{x:.1}" y="{y:.1}""#),
            };
            let (anchor, spans) = (["start", "middle", "end", "middle"][*anchor as usize], runs.iter().map(span));
            let spans: String = spans.collect();
            format!(r#"<text {place} text-anchor="{anchor}" {} xml:space="preserve">{spans}</text>"#, face(*font))
        }
        Item::Letters { baseline, font, rgb, is_bold, letters } => {
            // One at a time, because not every reader takes a list of places.
            let placed: String =
                letters.iter().map(|(x, text)| format!(r#"<tspan x="{x}">{}</tspan>"#, escape(text))).collect();
            format!(r#"<text y="{baseline}" {} {}>{placed}</text>"#, face(*font), style(*rgb, *is_bold))
        }
    }
}

/// `millimetres` is the printed width.
pub fn svg(drawing: &Drawing, millimetres: Option<f64>, description: &str) -> String {
    let (width, height) = drawing.size;
    let size = match millimetres {
        Some(printed) => format!(r#"width="{printed}mm" height="{:.2}mm""#, printed * height / width),
        None => format!(r#"width="{width}" height="{height}""#),
    };
    let style = r#"font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif" stroke-linejoin="round""#;
    let head = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" {style}>"#);
    let paper = format!(r#"<rect width="{width}" height="{height}" fill="{}"/>"#, hex(drawing.paper));
    let body: String = drawing.items.iter().map(|item| element(item) + "\n").collect();
    format!("{head}\n<desc>{}</desc>\n{paper}\n{body}</svg>\n", escape(description))
}
