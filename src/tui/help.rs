//! The help, with each view's formulas, and other boxes over the screen.

use ratatui::layout::{Margin, Rect};

use super::{App, keys};
use crate::figure::cells::Pen;
use crate::figure::{Role, Text};
use crate::settings::Context;

const WIDTH: u16 = 112;

fn formulas(view: Context) -> &'static [(&'static str, &'static str)] {
    match view {
        Context::LengthscaleView => &[
            ("model", "y = m + f + noise, with covariance σ²C, where C = K + ηI and r = y − m"),
            ("objective", "rᵀC⁻¹r/σ² + N log σ² + log det C: the data fit, and a part that ignores y"),
            ("CV, MAP", "the same for each point left out; or less 2 log p(λ)"),
            ("condition", "C's largest over its smallest eigenvalue"),
            ("float64", "a plain Cholesky factorisation without jitter; × is where it fails"),
            ("Hellinger", "0 for equal predictions, 1 for disjoint ones; well posed if it falls with ε"),
            ("source", "Karvonen and Oates (2023). What the nugget, the priors and polynomials do is gpscope's own."),
        ],
        Context::DataView => &[
            ("model", "y = m + f + noise, with covariance σ²(K + ηI); the band is for a new observation"),
            ("z", "a point's miss when it is left out, over the sd claimed for it"),
            ("needed", "the band that each stretch of the data would need; it should be the one claimed"),
            ("thinning", "σ² on every 2nd, 4th… row is flat if the kernel's smoothness fits"),
            ("verdict", "ill-posed, too few points, uneven, overconfident, underconfident or calibrated"),
        ],
        _ => &[
            ("truth", "fractional Brownian motion of Hurst exponent H; integrated, its smoothness is 1 + H"),
            ("band", "mean ± 1.96 σ √k(x); under the Brownian prior k = uv/(u + v), at u and v from the data"),
            ("ML", "σ² = the mean of step²/gap. E σ² falls like N^(1 − 2s) up to smoothness s = 1"),
            ("CV", "σ² = the mean of miss²/variance, each point left out. It follows up to s = 3/2"),
            ("ICV", "CV without the end points. It follows up to s = 2"),
            ("ratio", "E error² ÷ (E σ² k) at the midpoints; the band is √ratio times too narrow"),
            ("holds, z", "the share of the truth in the band, and error ÷ sd, at 16 points a cell"),
            ("source", "Naslidnyk, Kanagawa, Karvonen and Mahsereci (2025). The matched band is gpscope's own."),
        ],
    }
}

/// Clears and frames a box in the middle of the screen, and returns its inside.
pub fn window(pen: &mut Pen, title: &str, hint: &str, (width, height): (u16, u16)) -> Rect {
    let screen = pen.buffer.area;
    let (width, height) = (screen.width.min(width + 4), screen.height.min(height + 2));
    let area = Rect::new((screen.width - width) / 2, (screen.height - height) / 2, width, height);
    pen.clear(area);
    pen.frame(area, title);
    let border = Rect::new(area.x + 1, area.bottom().saturating_sub(1), width.saturating_sub(2), height.min(1));
    pen.line(border, &[Role::Dim.span(format!(" {hint} "))]);
    area.inner(Margin::new(2, 1))
}

/// As far as the help can need to scroll.
pub fn length(app: &App) -> usize {
    keys::of(app.settings.context).count() + formulas(app.settings.context).len()
}

pub fn draw(pen: &mut Pen, app: &App, top: usize) {
    let width = pen.buffer.area.width.saturating_sub(4).min(WIDTH);
    let padded = |pen: &Pen, mut text: Text, width: usize| {
        text.push(" ".repeat(width.saturating_sub(pen.width(&text))).into());
        text
    };
    let entry = |binding: &keys::Binding| {
        [padded(pen, vec![Role::Strong.span(binding.label)], 9), vec![binding.help.into()]].concat()
    };
    let mut lines: Vec<Text> = keys::of(app.settings.context).map(entry).collect();
    if width >= 106 {
        let mut right = lines.split_off(lines.len().div_ceil(2)).into_iter();
        lines =
            lines.into_iter().map(|left| [padded(pen, left, 54), right.next().unwrap_or_default()].concat()).collect();
    }
    lines.push(Text::new());
    for (name, formula) in formulas(app.settings.context) {
        let wrapped = pen.wrap(&[(*formula).into()], width.saturating_sub(11)).into_iter().enumerate();
        lines.extend(wrapped.map(|(index, line)| {
            [padded(pen, vec![Role::Exact.span(if index == 0 { *name } else { "" })], 11), line].concat()
        }));
    }
    let fits = lines.len() + 2 <= pen.buffer.area.height.into();
    let inside = window(
        pen,
        "Help",
        if fits { "Esc closes" } else { "↑↓ scroll to the formulas, Esc closes" },
        (width, lines.len() as u16),
    );
    pen.lines(inside, &lines[top.min(lines.len().saturating_sub(inside.height.into()))..]);
}

/// Without sides, and with a continuation mark on each line of a long command, so that it can be selected and pasted.
pub fn notice(pen: &mut Pen, title: &str, paragraphs: &[Text]) {
    let screen = pen.buffer.area;
    let wrap = |paragraph: &Text| match &paragraph[..] {
        [only] if only.text.starts_with("gpscope ") => {
            let mut lines = crate::text::wrap(
                &only.text.replace(" -", "\n-").replace(' ', "\u{a0}").replace('\n', " "),
                usize::from(screen.width).saturating_sub(4),
            );
            lines.iter_mut().rev().skip(1).for_each(|line| *line += " \\");
            lines
                .iter()
                .flat_map(|line| pen.wrap(&[line.replace('\u{a0}', " ").into()], screen.width.saturating_sub(2)))
                .collect()
        }
        _ => pen.wrap(paragraph, screen.width.saturating_sub(2)),
    };
    let lines: Vec<Text> = paragraphs.iter().flat_map(wrap).collect();
    let inside = window(pen, title, "any key closes", (screen.width, lines.len() as u16));
    let open = Rect { x: 0, width: screen.width, ..inside };
    pen.clear(open);
    pen.lines(open.inner(Margin::new(1, 0)), &lines);
}
