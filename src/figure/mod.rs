//! A screen as data: panels of charts, tables and text. It is drawn to cells, to pixels, to a page or as CSV.

mod axis;
pub mod cells;
mod chart;
mod layout;
mod look;
pub mod numbers;
mod palette;
pub mod pixels;
mod readout;
mod role;
mod screen;
pub mod vector;

pub use axis::{Axes, Axis, AxisKind, Point, Quantity, Tick, round_step};
pub use chart::{CURSOR, Chart, Heat, Layer, Mark, Shape, Stroke};
pub use layout::{Layout, PanelHeight, side_by_side};
pub use look::{Colours, Glyphs, Graphics, Look, Rgb, Theme};
pub use role::{Ramp, Role, Span, Text};
pub use screen::{Body, Panel, Screen, TextTable};
