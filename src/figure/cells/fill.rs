//! Bands and heat maps, which fill cells behind the curves.

use ratatui::buffer::Buffer;
use ratatui::style::Modifier;

use super::canvas::Canvas;
use super::{Pen, Plot};
use crate::figure::{Axes, Chart, Heat, Layer, Point, Role, Shape, palette};

/// The band's lower and upper edge in one column, as shares of the height.
fn band_in(axes: &Axes, layer: &Layer, (left, right): Point) -> Option<Point> {
    let Shape::Band { edges, is_envelope } = &layer.shape else { return None };
    let mut samples: Vec<Point> =
        [0.2, 0.5, 0.8].into_iter().filter_map(|t| layer.edges_at(left + t * (right - left))).collect();
    let (low, high) = if *is_envelope {
        let inside =
            &edges[edges.partition_point(|edge| edge[0] < left)..edges.partition_point(|edge| edge[0] <= right)];
        samples.extend(inside.iter().map(|edge| (edge[1], edge[2])));
        // The extremes of a hairline band would only show how steep the mean is.
        let is_visible = samples.iter().any(|pair| axes.y.share(pair.1) - axes.y.share(pair.0) > 0.015);
        crate::numeric::extent(samples.iter().flat_map(|pair| [pair.0, pair.1])).filter(|_| is_visible)?
    } else {
        let sum = samples.iter().copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        (sum.0 / samples.len() as f64, sum.1 / samples.len() as f64)
    };
    Some((axes.y.share(low), axes.y.share(high)))
}

/// Edges are drawn to an eighth of a cell. A cell that a curve needs is shaded by the share that the band covers.
pub fn band(pen: Pen, plot: &Plot, layer: &Layer, canvas: &Canvas, buffer: &mut Buffer) {
    let (area, colour) = (plot.area, pen.colour(Role::Band));
    let is_inner = matches!(layer.role, Role::Fan(_));
    for column in 0..area.width {
        let [left, right] = [column, column + 1].map(|edge| plot.axes.x.at(f64::from(edge) / f64::from(area.width)));
        let Some((low, high)) = band_in(&plot.axes, layer, (left, right)) else { continue };
        for row in 0..area.height {
            let below = f64::from(area.height - 1 - row);
            let eighths = |share: f64| (8.0 * (share * f64::from(area.height) - below)).round().clamp(0.0, 8.0) as u32;
            let (from, to) = (eighths(low), eighths(high));
            let lower_block = |eighths: u32| char::from_u32(0x2580 + eighths).unwrap_or(' ');
            let is_fine = pen.paints() && !pen.is_ascii() && canvas.is_blank((column.into(), row.into()));
            let cell = &mut buffer[(area.x + column, area.y + row)];
            match (from, to) {
                _ if to <= from => continue,
                // An inner band takes whole cells, and leaves the outer one its edge.
                _ if is_inner && (to < from + 4 || (pen.paints() && cell.fg == colour)) => continue,
                _ if is_inner && pen.paints() => cell.set_bg(pen.colour(layer.role)),
                (0, 8) if pen.paints() => cell.set_bg(colour),
                (0, _) if is_fine => cell.set_char(lower_block(to)).set_fg(colour),
                // The lower edge is the block's negative, which needs no knowledge of the terminal's background.
                (_, 8) if is_fine => cell.set_char(lower_block(from)).set_fg(colour).set_style(Modifier::REVERSED),
                _ if pen.paints() => cell.set_bg(palette::band_shade(f64::from(to - from) / 8.0, pen.0)),
                _ if to < from + 4 => continue,
                _ => cell.set_char(palette::band_glyph(layer.role, pen.is_ascii())),
            };
        }
    }
}

pub fn heat(pen: Pen, plot: &Plot, chart: &Chart, heat: &Heat, buffer: &mut Buffer) {
    for position in plot.area.positions() {
        let (x, y) = plot.point_at(position);
        let role_at =
            |rise: f64| chart.heat_cell((x, y + rise * plot.cell_size().1)).and_then(|at| heat.role(at.0, at.1));
        let cell = &mut buffer[position];
        match (role_at(0.25), role_at(-0.25)) {
            (upper, lower) if !pen.paints() || pen.is_ascii() || upper == lower => match role_at(0.0) {
                Some(role) if pen.paints() => cell.set_bg(pen.colour(role)),
                Some(role) => cell.set_symbol(&pen.symbol(role)).set_fg(pen.colour(role)),
                None => continue,
            },
            (Some(upper), Some(lower)) => cell.set_char('▀').set_fg(pen.colour(upper)).set_bg(pen.colour(lower)),
            (Some(upper), None) => cell.set_char('▀').set_fg(pen.colour(upper)),
            (None, Some(lower)) => cell.set_char('▄').set_fg(pen.colour(lower)),
            (None, None) => continue,
        };
    }
}
