//! Which panels go where.

use ratatui::layout::{self, Constraint, Rect};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PanelHeight {
    Share(u16),
    Rows(u16),
}

/// Columns, each with its share of the width and its panels by index.
pub type Layout = Vec<(u16, Vec<(usize, PanelHeight)>)>;

/// A column for each of these panels.
pub fn side_by_side(panels: impl IntoIterator<Item = usize>) -> Layout {
    panels.into_iter().map(|index| (1, vec![(index, PanelHeight::Share(1))])).collect()
}

/// Where each panel goes, in the units of the medium, of which a row of text has `row`.
pub fn arrange(layout: &Layout, area: Rect, row: u16) -> Vec<(usize, Rect)> {
    let columns = layout::Layout::horizontal(layout.iter().map(|column| Constraint::Fill(column.0))).split(area);
    let mut placed = Vec::new();
    for ((_, panels), &column) in layout.iter().zip(columns.iter()) {
        let heights = panels.iter().map(|panel| match panel.1 {
            PanelHeight::Share(share) => Constraint::Fill(share),
            PanelHeight::Rows(rows) => Constraint::Length(rows * row),
        });
        let areas = layout::Layout::vertical(heights).split(column);
        placed.extend(panels.iter().map(|panel| panel.0).zip(areas.iter().copied()));
    }
    placed
}
