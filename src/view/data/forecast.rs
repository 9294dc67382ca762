//! View 4's chart of the fit, with the fan of its forecast.

use super::{mends, reach};
use crate::figure::{Axis, Layer, Panel, Point, Role};
use crate::numeric::extent;
use crate::study::band::Section;
use crate::study::diagnosis::Diagnosis;
use crate::text;
use crate::view::fitted;

/// The narrower bands ahead, and the line where the data end.
fn fan(section: &Section) -> Vec<Layer> {
    let Some(fan) = &section.fan else { return Vec::new() };
    let band = |(depth, (level, edges)): (usize, &(f64, Vec<[f64; 3]>))| Layer {
        role: Role::Fan(depth),
        ..Layer::band(text::level(*level), fitted::is_crowded(section), edges.iter().copied())
    };
    fan.bands.iter().enumerate().map(band).chain([Layer::vertical(Role::Dim, fan.origin, "")]).collect()
}

pub fn panel(section: &Section, diagnosis: Option<&Diagnosis>, level: f64) -> Panel {
    // A band that widens far from the data must not flatten them, but the forecast itself stays in view.
    let observed = section.dots.iter().filter(|dot| !dot.is_slope).map(|dot| dot.y);
    let origin = section.fan.as_ref().map_or(f64::INFINITY, |fan| fan.origin);
    let forecast = section.curve.iter().filter(|own| own.0 > origin).map(|own| own.1.median);
    let (low, high) = extent(observed.chain(forecast)).unwrap_or((f64::NAN, f64::NAN));
    let reach = if high > low { 0.6 * (high - low) } else { f64::INFINITY };
    // Rows set aside may be shown further out, and any beyond that stand at the edge.
    let reach = if section.aside.is_empty() { reach } else { 2.0 * reach };
    let y = |(least, most): Point| Axis::around(&section.output, (least.max(low - reach), most.min(high + reach)));
    let title = format!("{} against {}", section.output, section.input.name);
    let mut chart =
        fitted::chart(section, level, [fan(section), mends::layers(section, (low - reach, high + reach))].concat(), y);
    diagnosis.inspect(|diagnosis| reach::mark_untested(&mut chart, section, diagnosis));
    let note = if section.is_outline { "too many cycles: their range".into() } else { fitted::held(section) };
    Panel::chart(title, chart).noting(note)
}
