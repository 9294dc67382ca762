//! The help: a view's keys and formulas.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Text;
use ratatui::widgets::{Paragraph, Widget};

use super::window::Window;
use crate::figure::Role;
use crate::figure::cells::Pen;
use crate::settings::Context;
use crate::tui::keys;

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
            ("source", "Karvonen and Oates (2023). What heavy-tailed priors and polynomials do is gpscope's own."),
        ],
        Context::DataView => &[
            ("model", "y = m + f + noise, with covariance σ²(K + ηI); the band is for a new observation"),
            ("z", "a point's miss when it is left out, over the sd claimed for it"),
            ("needed", "the band that each stretch of the data would need; it should be the one claimed"),
            ("thinning", "σ² on every 2nd, 4th… row is flat if the kernel's smoothness fits"),
            ("reach", "between the data, in a gap or ahead: each has its own test, on page 2"),
            ("parts", "trend, seasons and a second scale add to K; page 3 draws each, and page 4 switches them"),
            ("score", "the band's width, plus 2/(1 − level) times each miss beyond it; lower is better"),
            ("untested", "further than any test went; zoom out with - to see it"),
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

fn lines(view: Context, pen: Pen, width: u16) -> Text<'static> {
    let padded = |role: Role, text: &str, width: usize| role.span(format!("{:<width$}", pen.spell(text)));
    let entry =
        |binding: &keys::Binding| vec![padded(Role::Strong, binding.label, 8), padded(Role::Plain, binding.help, 47)];
    let mut lines: Vec<_> = keys::of(view).map(entry).collect();
    if width >= 106 {
        let mut right = lines.split_off(lines.len().div_ceil(2)).into_iter();
        lines.iter_mut().for_each(|left| left.extend(right.next().into_iter().flatten()));
    }
    lines.push(Vec::new());
    for (name, formula) in formulas(view) {
        let wrapped = crate::text::wrap(&pen.spell(formula), width.saturating_sub(11).into()).into_iter().enumerate();
        lines.extend(
            wrapped.map(|(index, line)| vec![padded(Role::Exact, if index == 0 { name } else { "" }, 11), line.into()]),
        );
    }
    lines.iter().map(|line| pen.line(line)).collect()
}

#[derive(Default)]
pub struct Help {
    /// The lines scrolled past.
    top: u16,
}

impl Help {
    /// Returns the help unless the key closes it.
    pub fn press(self, code: KeyCode, view: Context) -> Option<Self> {
        const PAGE: i16 = 15;
        let by = match code {
            KeyCode::Down | KeyCode::Char('j') => 1,
            KeyCode::Up | KeyCode::Char('k') => -1,
            KeyCode::PageDown | KeyCode::Char(' ') => PAGE,
            KeyCode::PageUp => -PAGE,
            _ => return None,
        };
        let length = keys::of(view).count() + formulas(view).len();
        Some(Self { top: self.top.saturating_add_signed(by).min(length as u16) })
    }

    pub fn draw(&self, view: Context, pen: Pen, buffer: &mut Buffer) -> Rect {
        let width = buffer.area.width.saturating_sub(4).min(WIDTH);
        let text = lines(view, pen, width);
        let height = text.height() as u16;
        let hint =
            if height + 2 <= buffer.area.height { "Esc closes" } else { "↑↓ scroll to the formulas, Esc closes" };
        let window = Window::open("Help", hint, (width, height), pen, buffer);
        Paragraph::new(text)
            .scroll((self.top.min(height.saturating_sub(window.inside.height)), 0))
            .render(window.inside, buffer);
        window.area
    }
}
