//! Drawing a screen into terminal cells.

pub mod ansi;
mod ascii;
mod canvas;
mod chart;
mod fill;
mod legend;
mod panel;
mod pen;
mod placement;
mod sketch;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::widgets::{Paragraph, Tabs, Widget};

use super::{Role, Screen, Text, readout};
pub use ascii::transliterate;
pub use chart::ChartWidget;
use panel::PanelWidget;
pub use pen::Pen;
pub use placement::{Chrome, Placed, Placement, Plot};
use placement::{NAME, flow};

fn draw_top(pen: Pen, chrome: &Chrome, placement: &Placement, buffer: &mut Buffer) {
    pen.line(&[Role::Strong.span(NAME)]).render(placement.top, buffer);
    let all = placement.tabs.iter().copied().filter(|tab| !tab.is_empty()).reduce(Rect::union).unwrap_or_default();
    Tabs::new(chrome.tabs.iter().map(|name| format!(" {} ", pen.spell(name))))
        .select(chrome.current_tab)
        .padding("", "")
        .divider(" ")
        .style(pen.style(Role::Dim))
        .highlight_style(pen.style(Role::Strong).add_modifier(Modifier::REVERSED))
        .render(all, buffer);
    if placement.top.right() >= all.right() + pen.width(&chrome.corner) + 2 {
        pen.line(&chrome.corner).right_aligned().render(placement.top, buffer);
    }
}

fn hints(pen: Pen, hints: &[(String, String)], width: u16) -> Text {
    let (optional, kept) = hints.split_at(hints.len().saturating_sub(2));
    let with = |count: usize| flow(pen, &[&optional[..count], kept].concat(), [Role::Strong, Role::Dim], width, "  ");
    let lines = (0..=optional.len()).rev().map(with).find(|lines| lines.len() == 1).unwrap_or_else(|| with(0));
    lines.into_iter().next().unwrap_or_default()
}

/// As many of the values under the pointer as fit whole.
fn reading(pen: Pen, screen: &Screen, chrome: &Chrome, placement: &Placement) -> Option<Text> {
    let (index, plot) = placement.plot_at(chrome.pointer?)?;
    let mut text =
        readout::read(screen.panels[index].as_chart()?, plot.point_at(chrome.pointer?), plot.cell_size().0 / 2.0);
    while !text.is_empty() && pen.width(&text) > placement.hints.width + 3 {
        text.truncate(text.len() - 2);
    }
    Some(text)
}

pub fn draw(screen: &Screen, chrome: &Chrome, placement: &Placement, pen: Pen, buffer: &mut Buffer) {
    draw_top(pen, chrome, placement, buffer);
    let (header_area, header) = &placement.header;
    Paragraph::new(header.iter().map(|line| pen.line(line)).collect::<Vec<_>>()).render(*header_area, buffer);
    if let Some(row) = header_area.rows().next_back().filter(|_| screen.shares_legend) {
        let entries =
            placement.plots(screen).flat_map(|(chart, plot)| ChartWidget::new(chart, plot, None, pen).legend());
        legend::shared(entries, row.width).centered().render(row, buffer);
    }
    for placed in &placement.panels {
        let panel = PanelWidget {
            panel: &screen.panels[placed.index],
            plot: placed.plot.as_ref(),
            pointer: chrome.pointer,
            has_legend: !screen.shares_legend,
            pen,
        };
        panel.render(placed.frame, buffer);
    }
    let sentence = if chrome.caption.is_empty() { &screen.sentence } else { &chrome.caption };
    pen.write(std::slice::from_ref(sentence), placement.sentence, buffer);
    let last =
        reading(pen, screen, chrome, placement).unwrap_or_else(|| hints(pen, &chrome.hints, placement.hints.width));
    pen.line(&last).render(placement.hints, buffer);
}
