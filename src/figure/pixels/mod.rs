//! Plots as images in a terminal. Titles, ticks and legends stay the terminal's text.

mod indexed;
pub mod protocol;
mod sixel;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::widgets::{Clear, Widget};

use super::cells::{Placement, Plot};
use super::vector::plot::{Frame, Weight};
use super::vector::{Area, Drawing, Font, Item, screenshot};
use super::{Chart, Look, Role, Screen};
pub use indexed::Indexed;

/// What is to fill some cells, with one unit to a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub area: Rect,
    pub drawing: Drawing,
    /// The cell under the pointer.
    pub crosshair: Option<Position>,
    /// The cells that a box over the screen takes from it.
    pub hidden: Rect,
}

fn draw(drawing: &mut Drawing, chart: &Chart, plot: &Plot, area: Area) {
    // Lines and labels grow with the terminal's type.
    let row = area.height / f64::from(plot.area.height);
    let weight = Weight { unit: (row / 20.0).round().max(1.0), font: Font { is_mono: true, size: 0.7 * row } };
    Frame { chart, axes: &plot.axes, area, weight }.draw(drawing, &plot.x_ticks, &plot.y_ticks);
}

/// One for each plot, if the look has pixels.
pub fn pictures(screen: &Screen, placement: &Placement, pointer: Option<Position>, look: Look) -> Vec<Picture> {
    let picture = |(chart, plot): (&Chart, &Plot)| {
        let width = f64::from(plot.area.width) * f64::from(look.cell().0);
        let height = f64::from(plot.area.height) * f64::from(look.cell().1);
        let mut drawing = Drawing::new((width, height), look.paper(), look.theme());
        draw(&mut drawing, chart, plot, Area { left: 0.0, top: 0.0, width, height });
        Picture {
            area: plot.area,
            drawing,
            crosshair: pointer.filter(|&at| plot.area.contains(at)),
            hidden: Rect::ZERO,
        }
    };
    placement.plots(screen).filter(|_| look.has_pixels()).map(picture).collect()
}

/// The screen as a terminal of this look shows it. `buffer` has its cells.
pub fn screenshot(screen: &Screen, placement: &Placement, mut buffer: Buffer, look: Look) -> Drawing {
    let plots: Vec<_> = placement.plots(screen).filter(|_| look.has_pixels()).collect();
    plots.iter().for_each(|(_, plot)| Clear.render(plot.area, &mut buffer));
    let mut drawing = screenshot::screenshot(&buffer, look);
    plots.iter().for_each(|(chart, plot)| draw(&mut drawing, chart, plot, screenshot::area_of(plot.area)));
    drawing
}

impl Picture {
    pub fn hide(&mut self, cells: Rect) {
        self.hidden = Some(self.area.intersection(cells)).filter(|hidden| !hidden.is_empty()).unwrap_or_default();
    }

    /// The whole, or the parts above, beside and below what is hidden.
    pub fn visible(&self) -> Vec<Rect> {
        let (area, hidden) = (self.area, self.hidden);
        if hidden.is_empty() {
            return vec![area];
        }
        let parts = [
            Rect { height: hidden.y - area.y, ..area },
            Rect { x: area.x, width: hidden.x - area.x, ..hidden },
            Rect { x: hidden.right(), width: area.right() - hidden.right(), ..hidden },
            Rect { y: hidden.bottom(), height: area.bottom() - hidden.bottom(), ..area },
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect()
    }

    /// In at most `colours` colours.
    pub fn image(&self, colours: usize) -> Option<Indexed> {
        let (mut drawing, (width, height)) = (self.drawing.clone(), self.drawing.size);
        if let Some(at) = self.crosshair {
            let middle = |cell: u16, cells: u16, size: f64| ((f64::from(cell) + 0.5) / f64::from(cells) * size).floor();
            let left = middle(at.x - self.area.x, self.area.width, width);
            let top = middle(at.y - self.area.y, self.area.height, height);
            let lines = vec![Area { left, top: 0.0, width: 1.0, height }, Area { left: 0.0, top, width, height: 1.0 }];
            drawing.items.push(Item::Boxes(lines, drawing.ink(Role::Dim).rgb));
        }
        super::vector::raster::rasterise(&drawing, 1.0).map(|pixmap| Indexed::new(&pixmap, colours))
    }
}
