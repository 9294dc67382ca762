//! A drawing as pixels.

use tiny_skia::{Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, StrokeDash, Transform};

use super::font::Glyph;
use super::{Anchor, Area, Drawing, Font, Ink, Item, Run};
use crate::figure::{Point, Rgb};

fn paint(ink: Ink) -> Paint<'static> {
    let ([red, green, blue], mut paint) = (ink.rgb, Paint::default());
    paint.set_color_rgba8(red, green, blue, (255.0 * ink.opacity).round() as u8);
    paint
}

fn path<'a>(lines: impl IntoIterator<Item = &'a [Point]>) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for (index, &(x, y)) in lines.into_iter().flat_map(|line| line.iter().enumerate()) {
        if index == 0 { builder.move_to(x as f32, y as f32) } else { builder.line_to(x as f32, y as f32) }
    }
    builder.finish()
}

struct Outline(PathBuilder);

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

struct Raster {
    pixmap: Pixmap,
    scale: f32,
}

impl Raster {
    fn transform(&self) -> Transform {
        Transform::from_scale(self.scale, self.scale)
    }

    fn fill(&mut self, path: Option<Path>, ink: Ink, transform: Transform) {
        path.into_iter().for_each(|path| self.pixmap.fill_path(&path, &paint(ink), FillRule::Winding, transform, None));
    }

    fn stroke(&mut self, path: Option<Path>, ink: Ink, width: f64, dash: Option<Point>) {
        let dash = dash.and_then(|(on, off)| StrokeDash::new(vec![on as f32, off as f32], 0.0));
        let stroke = Stroke { width: width as f32, line_join: LineJoin::Bevel, dash, ..Stroke::default() };
        let transform = self.transform();
        path.into_iter().for_each(|path| self.pixmap.stroke_path(&path, &paint(ink), &stroke, transform, None));
    }

    fn boxes(&mut self, boxes: &[Area], rgb: Rgb) {
        let paint = Paint { anti_alias: false, ..paint(Ink::solid(rgb)) };
        for area in boxes {
            let edges = [area.left, area.top, area.left + area.width, area.top + area.height];
            let [left, top, right, bottom] = edges.map(|edge| (edge as f32 * self.scale + 1e-3).round());
            if let Some(rect) = Rect::from_ltrb(left, top, right, bottom).filter(|_| left < right && top < bottom) {
                self.pixmap.fill_rect(rect, &paint, Transform::identity(), None);
            }
        }
    }

    /// At the origin of `place`.
    fn glyph(&mut self, glyph: &Glyph, rgb: Rgb, place: Transform) {
        let (mut outline, scale) = (Outline(PathBuilder::new()), glyph.scale as f32);
        glyph.face.outline_glyph(glyph.id, &mut outline);
        self.fill(outline.0.finish(), Ink::solid(rgb), place.pre_scale(scale, -scale));
    }

    fn text(&mut self, (x, y): Point, anchor: Anchor, font: Font, runs: &[Run]) {
        let width: f64 = runs.iter().map(|run| font.measure(&run.text, run.is_bold)).sum();
        let turn = if anchor == Anchor::Upright { -90.0 } else { 0.0 };
        let place = self.transform().pre_translate(x as f32, y as f32).pre_rotate(turn);
        let mut along = -width * [0.0, 0.5, 1.0, 0.5][anchor as usize];
        for run in runs {
            for glyph in run.text.chars().map(|c| font.glyph(c, run.is_bold)) {
                self.glyph(&glyph, run.rgb, place.pre_translate(along as f32, 0.0));
                along += glyph.advance();
            }
        }
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Polygon(corners, ink) => self.fill(path([&corners[..]]), *ink, self.transform()),
            Item::Boxes(boxes, rgb) => self.boxes(boxes, *rgb),
            Item::Lines { lines, ink, width, dash } => {
                self.stroke(path(lines.iter().map(|line| &line[..])), *ink, *width, *dash)
            }
            Item::Circle { centre, radius, ink, ring } => {
                let circle = PathBuilder::from_circle(centre.0 as f32, centre.1 as f32, *radius as f32);
                match ring {
                    Some(width) => self.stroke(circle, *ink, *width, None),
                    None => self.fill(circle, *ink, self.transform()),
                }
            }
            Item::Text { at, anchor, font, runs } => self.text(*at, *anchor, *font, runs),
            Item::Letters { baseline, font, rgb, is_bold, letters } => {
                for (x, text) in letters {
                    let place = self.transform().pre_translate(*x as f32, *baseline as f32);
                    text.chars().for_each(|c| self.glyph(&font.glyph(c, *is_bold), *rgb, place));
                }
            }
        }
    }
}

/// Opaque, with `scale` pixels to each unit. `None` if there would be none.
pub fn rasterise(drawing: &Drawing, scale: f64) -> Option<Pixmap> {
    let mut pixmap = Pixmap::new((drawing.size.0 * scale).round() as u32, (drawing.size.1 * scale).round() as u32)?;
    let [red, green, blue] = drawing.paper;
    pixmap.fill(Color::from_rgba8(red, green, blue, 255));
    let mut raster = Raster { pixmap, scale: scale as f32 };
    drawing.items.iter().for_each(|item| raster.item(item));
    Some(raster.pixmap)
}

/// A PNG file, which records its printed width if `millimetres` gives one. `None` if it would have no pixels.
pub fn png(drawing: &Drawing, scale: f64, millimetres: Option<f64>, description: &str) -> Option<Vec<u8>> {
    let (pixmap, mut file) = (rasterise(drawing, scale)?, Vec::new());
    let mut encoder = png::Encoder::new(&mut file, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    let per_metre = millimetres.map(|printed| (f64::from(pixmap.width()) / printed * 1000.0).round() as u32);
    encoder.set_pixel_dims(per_metre.map(|count| png::PixelDimensions {
        xppu: count,
        yppu: count,
        unit: png::Unit::Meter,
    }));
    encoder.add_itxt_chunk("Description".into(), crate::input::printable(description)).ok()?;
    let rgb: Vec<u8> = pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    encoder.write_header().ok()?.write_image_data(&rgb).ok()?;
    Some(file)
}
