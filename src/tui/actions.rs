//! What the keys do. Each takes the direction: forwards, or back.

use super::state::State;
use crate::figure::{Glyphs, Graphics};
use crate::gp::model::Choice;
use crate::gp::model::Parts;
use crate::gp::{Criterion, Kernel, KernelChoice, Model, Prior, Scale};
use crate::input::{Kind, Problem, Selection};
use crate::settings::{BuiltInSeries, Context, DESIGNS, FAMILIES, SHAPES, Settings, VIEWS};
use crate::study::band::Lookahead;
use crate::study::lengthscale::DataShape;
use crate::study::lengthscale::remedies::Remedy;
use crate::study::parts::Taken;
use crate::study::scale::{Estimator, MOST_POINTS, doublings};
use crate::text::significant;
use crate::truth::Family;
use crate::view::map;

const FEW_POINTS: [usize; 15] = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 50, 64, 100];

/// The options in turn from the one after `current`, wrapping round.
fn after<T: PartialEq + Clone>(options: &[T], current: &T, forwards: bool) -> Vec<T> {
    let mut options = options.to_vec();
    if !forwards {
        options.reverse();
    }
    let start = options.iter().position(|option| option == current).map_or(0, |index| index + 1);
    options.rotate_left(start);
    options
}

pub fn next<T: PartialEq + Clone>(options: &[T], current: &T, forwards: bool) -> T {
    after(options, current, forwards).into_iter().next().unwrap_or(current.clone())
}

/// The next rung of a rising ladder, or `current` at its end.
fn climb<T: PartialOrd + Copy>(mut ladder: impl DoubleEndedIterator<Item = T>, current: T, upwards: bool) -> T {
    if upwards { ladder.find(|&rung| rung > current) } else { ladder.rfind(|&rung| rung < current) }.unwrap_or(current)
}

pub fn rounded(value: f64, digits: usize) -> f64 {
    significant(value, digits).parse().unwrap_or(value)
}

pub fn smoothness(state: &mut State, forwards: bool) {
    let settings = &mut state.settings;
    if settings.context == Context::MapView {
        let study = map::study(settings);
        settings.truth.smoothness =
            climb(study.smoothnesses.iter().copied(), study.smoothnesses[map::cell(&study, settings).0], forwards);
    } else if settings.truth.has_smoothness() {
        let ladder = (1..60).filter(|step| step % 20 != 0).map(|step| f64::from(step) / 20.0);
        settings.truth.smoothness = climb(ladder, settings.truth.smoothness, forwards);
    }
}

pub fn size(state: &mut State, forwards: bool) {
    let settings = &mut state.settings;
    let (ladder, current) = match settings.context {
        Context::LengthscaleView if settings.uses_file => return rows(state, forwards),
        Context::LengthscaleView if settings.shape == DataShape::Grid => {
            ((3..=10).map(|side| side * side).collect(), settings.example().values())
        }
        Context::LengthscaleView => (FEW_POINTS.to_vec(), settings.example().values()),
        Context::MapView => {
            let study = map::study(settings);
            (study.sizes.clone(), study.sizes[map::cell(&study, settings).1])
        }
        _ => (doublings(MOST_POINTS), settings.n),
    };
    let n = climb(ladder.into_iter(), current, forwards);
    if n != current {
        (settings.n, settings.points, settings.moves, settings.point) = (n, None, Vec::new(), None);
    }
}

pub fn rows(state: &mut State, forwards: bool) {
    let strides = [1].into_iter().chain(doublings(state.table().row_count() / 4));
    state.settings.selection.every = climb(strides, state.settings.selection.every, !forwards);
}

/// In the data view this also holds the kernel and the parts that were chosen, so that only λ changes.
pub fn move_lengthscale(state: &mut State, to: impl FnOnce(f64, (f64, f64)) -> f64) {
    let Some(cursor) = state.cursor.clone().filter(|cursor| cursor.slot < cursor.lengthscales.len()) else { return };
    let (is_data_view, model) = (state.settings.context == Context::DataView, &mut state.settings.model);
    let given = model.lengthscales.clone().filter(|given| given.len() == cursor.lengthscales.len());
    let mut all = given.unwrap_or(cursor.lengthscales);
    let moved = to(all[cursor.slot], cursor.range);
    if moved != all[cursor.slot] {
        all[cursor.slot] = moved;
        if let Some(taken) = state.taken.as_ref().filter(|taken| is_data_view && !taken.is_bare()) {
            Taken::expected(model, Some(taken)).hold(model);
        }
        (model.lengthscales, model.kernel) = (Some(all), cursor.kernel);
    }
}

/// By quarter decades.
pub fn lengthscale(state: &mut State, forwards: bool) {
    move_lengthscale(state, |current, (low, high)| {
        let steps = (4.0 * low).round() as i32..=(4.0 * high).round() as i32;
        climb(steps.map(|step| rounded(libm::exp10(f64::from(step) / 4.0), 3)), current, forwards)
    });
}

pub fn estimator(state: &mut State, forwards: bool) {
    let model = &state.settings.model;
    let options = match state.settings.context {
        Context::LengthscaleView => vec![Scale::Given(1.0), Scale::Ml, Scale::Cv],
        Context::DataView if model.given_kernel() == Some(Kernel::Brownian) => {
            vec![Scale::Cv, Scale::Ml, Scale::Icv, Scale::Matched]
        }
        Context::DataView if state.cursor.as_ref().is_some_and(|cursor| cursor.inputs > 1) => {
            vec![Scale::Cv, Scale::Ml]
        }
        Context::DataView => vec![Scale::Cv, Scale::Ml, Scale::Icv],
        _ => Estimator::ALL.map(Estimator::scale).to_vec(),
    };
    after(&options, &model.scale, forwards)
        .into_iter()
        .any(|scale| state.change(|settings| settings.model.scale = scale));
}

/// The matched band goes only with the Brownian kernel and no nugget, so a key that leaves those leaves it too.
fn without_matched(model: &mut Model) {
    if model.scale == Scale::Matched {
        model.scale = Scale::Cv;
    }
}

pub fn kernel(state: &mut State, forwards: bool) {
    use Kernel::*;
    let given = |kernels: &[Kernel]| kernels.iter().map(|&kernel| KernelChoice::Given(kernel)).collect::<Vec<_>>();
    let halves = given(&[Matern(0.5), Matern(1.5), Matern(2.5)]);
    let options = match state.settings.context {
        Context::LengthscaleView => [halves, given(&[Gaussian, InverseQuadratic, Matern(0.8)])].concat(),
        Context::DataView => [
            vec![KernelChoice::Auto],
            halves,
            vec![KernelChoice::Matern],
            given(&[Gaussian, InverseQuadratic, Brownian]),
        ]
        .concat(),
        _ => [given(&[Brownian, IntegratedBrownian]), halves].concat(),
    };
    // In view 2 a kernel with a warp is one more in the round.
    let is_view_2 = state.settings.context == Context::LengthscaleView;
    let warped = is_view_2.then_some((KernelChoice::Given(Matern(2.5)), true));
    let options: Vec<(KernelChoice, bool)> = options.into_iter().map(|kernel| (kernel, false)).chain(warped).collect();
    state.change(|settings| {
        let model = &mut settings.model;
        let is_warped;
        (model.kernel, is_warped) = next(&options, &(model.kernel, is_view_2 && model.is_warped()), forwards);
        if is_view_2 {
            model.parts.warp = if is_warped { Choice::Given(true) } else { Choice::Unset };
        }
        without_matched(&mut settings.model);
    });
}

pub fn criterion(state: &mut State, forwards: bool) {
    // For a file the prior is centred in the range that the data suggest, since a gamma prior would depend on the units.
    let centre = state
        .cursor
        .as_ref()
        .map_or(0.0, |cursor| rounded((cursor.range.0 + cursor.range.1) / 2.0 * std::f64::consts::LN_10, 3));
    let prior = if state.settings.shows_table() { Prior::LogNormal(centre, 1.0) } else { Prior::Gamma(2.0, 1.0) };
    let model = &mut state.settings.model;
    let options = [(Criterion::Ml, false), (Criterion::Cv, false), (Criterion::Ml, true)];
    let (criterion, has_prior) = next(&options, &(model.criterion, model.prior.is_some()), forwards);
    (model.criterion, model.prior) = (criterion, has_prior.then_some(prior));
}

/// Also goes to the estimate, to show what the remedy does.
pub fn apply_remedy(settings: &mut Settings, remedy: Remedy) {
    settings.model = Model { lengthscales: None, ..remedy.applied(&settings.model, settings.shape.mean()) };
}

pub fn remedy(state: &mut State, forwards: bool) {
    let applied = Remedy::of(&state.settings.model, state.settings.shape.mean());
    apply_remedy(&mut state.settings, applied.map_or(Remedy::None, |remedy| next(&Remedy::ALL, &remedy, forwards)));
}

pub fn epsilon(state: &mut State, forwards: bool) {
    let ladder = [0.0].into_iter().chain((-12..=0).map(|power| rounded(libm::exp10(f64::from(power)), 1)));
    state.settings.epsilon = climb(ladder, state.settings.epsilon, forwards);
}

pub fn data(state: &mut State, forwards: bool) {
    if state.settings.context == Context::LengthscaleView {
        let shapes = state.has_file().then_some(None).into_iter().chain(SHAPES.map(|entry| Some(entry.1)));
        let shown = Some(state.settings.shape).filter(|_| !state.settings.uses_file);
        return match next(&shapes.collect::<Vec<_>>(), &shown, forwards) {
            Some(shape) => state.settings.choose_shape(shape),
            None => state.settings.choose_file(),
        };
    }
    let own = state.has_file().then_some(None);
    let options: Vec<Option<BuiltInSeries>> =
        own.into_iter().chain([Some(BuiltInSeries::Nile), Some(BuiltInSeries::Co2)]).collect();
    let series = next(&options, &state.settings.series.or(options[0]), forwards);
    // The columns chosen for the file wait for its turn to come round again.
    let selection = match (state.settings.series, series) {
        (None, _) => {
            state.file_selection = state.settings.selection.clone();
            Selection::default()
        }
        (_, None) => state.file_selection.clone(),
        _ => Selection::default(),
    };
    reselect(state, selection);
    state.settings.series = series;
}

/// New columns bring new units, in which the old lengthscales mean nothing.
fn reselect(state: &mut State, selection: Selection) {
    let settings = &mut state.settings;
    (settings.selection, settings.along, settings.window, state.cursor) = (selection, None, (0.0, 1.0), None);
    (settings.model.lengthscales, settings.model.prior, settings.model.max_lengthscale) = (None, None, None);
    // Nor do the periods, and the other parts were held for the old data.
    settings.model.parts = Parts { plain: settings.model.parts.plain, ..Parts::default() };
    (settings.ahead, state.taken) = (Lookahead::Auto, None);
}

/// Each column alone, then all that the reader would choose.
pub fn input_column(state: &mut State, forwards: bool) {
    let (table, mut selection) = (state.table().clone(), state.settings.selection.clone());
    let Some((_, output)) = table.chosen(&selection) else { return reselect(state, Selection::default()) };
    let usable = (0..table.columns.len()).filter(|&column| {
        column != output && table.columns[column].kind.is_some() && !table.columns[column].is_row_names
    });
    let options: Vec<Vec<String>> =
        [Vec::new()].into_iter().chain(usable.map(|column| vec![table.handle(column)])).collect();
    if options.len() > 2 {
        (selection.x, selection.y) = (next(&options, &selection.x, forwards), Some(table.handle(output)));
        reselect(state, selection);
    }
}

/// Where the reader cannot tell y, the first or last column that could be. Series side by side get their date alone.
fn first_output(state: &mut State, forwards: bool) {
    let table = state.table().clone();
    let Err(Problem::AmbiguousOutput { date, .. }) = table.select(&Selection::default()).map_err(|error| error.problem)
    else {
        return reselect(state, Selection::default());
    };
    let possible = table.possible_outputs();
    let y = if forwards { possible.first() } else { possible.last() }.map(|&column| table.handle(column));
    let x = Some(date).filter(|date| !date.is_empty()).into_iter().collect();
    reselect(state, Selection { x, y, ..Selection::default() });
}

/// If the new y was an input, the old y takes its place.
pub fn output_column(state: &mut State, forwards: bool) {
    let (table, mut selection) = (state.table().clone(), state.settings.selection.clone());
    let Some((inputs, output)) = table.chosen(&selection) else { return first_output(state, forwards) };
    let options: Vec<usize> = (0..table.columns.len())
        .filter(|&column| table.columns[column].kind == Some(Kind::Number) && !table.columns[column].is_row_names)
        .collect();
    let chosen = next(&options, &output, forwards);
    if chosen != output {
        selection.x = inputs.iter().map(|&input| table.handle(if input == chosen { output } else { input })).collect();
        selection.y = Some(table.handle(chosen));
        reselect(state, selection);
    }
}

pub fn slice(state: &mut State, forwards: bool) {
    if let Some(cursor) = state.cursor.as_ref().filter(|cursor| cursor.inputs > 1) {
        // View 4 shows two inputs as maps, which come round again after the slices.
        let has_maps = state.settings.context == Context::DataView && cursor.inputs == 2;
        let options: Vec<Option<usize>> =
            has_maps.then_some(None).into_iter().chain((0..cursor.inputs).map(Some)).collect();
        let current = state.settings.along.or((!has_maps).then_some(cursor.slot));
        (state.settings.along, state.settings.window) = (next(&options, &current, forwards), (0.0, 1.0));
    }
}

pub fn seed(state: &mut State, forwards: bool) {
    state.settings.seed =
        if forwards { state.settings.seed.wrapping_add(1) } else { state.settings.seed.saturating_sub(1) };
}

pub fn family(state: &mut State, forwards: bool) {
    let options = if state.settings.context == Context::MapView {
        vec![Family::Fractional, Family::Weierstrass]
    } else {
        FAMILIES.map(|entry| entry.1).to_vec()
    };
    state.settings.truth.family = next(&options, &state.settings.truth.family, forwards);
}

pub fn design(state: &mut State, forwards: bool) {
    state.settings.design = next(&DESIGNS.map(|entry| entry.1), &state.settings.design, forwards);
}

pub fn noise(state: &mut State, forwards: bool) {
    let settings = &mut state.settings;
    let sd = if settings.noise > 0.0 { settings.noise } else { 0.05 };
    let options = [(0.0, Some(0.0)), (sd, Some(0.0)), (sd, None)];
    (settings.noise, settings.model.nugget) = next(&options, &(settings.noise, settings.model.nugget), forwards);
    if settings.model.nugget.is_none() {
        without_matched(&mut settings.model);
    }
}

pub fn place_window(settings: &mut Settings, centre: f64, width: f64) {
    let (least, most) = settings.context.widest_window();
    let width = width.min(most - least);
    let low = (centre - width / 2.0).clamp(least, most - width);
    settings.window = (low, (low + width).min(most));
}

/// Keeps still the place at this share of the window.
pub fn zoom_about(settings: &mut Settings, share: f64, inwards: bool) {
    let (low, high) = settings.window;
    let width = ((high - low) * if inwards { 0.5 } else { 2.0 }).max(0.5f64.powi(20));
    place_window(settings, low + share * (high - low) + (0.5 - share) * width, width);
}

pub fn zoom(state: &mut State, inwards: bool) {
    zoom_about(&mut state.settings, 0.5, inwards);
}

pub fn pan(state: &mut State, rightwards: bool) {
    let (low, high) = state.settings.window;
    place_window(
        &mut state.settings,
        (low + high) / 2.0 + (high - low) * if rightwards { 0.25 } else { -0.25 },
        (high - low).max(2e-7),
    );
}

pub fn panel(state: &mut State, forwards: bool) {
    let options: Vec<Option<usize>> = [None].into_iter().chain((0..state.choices).map(Some)).collect();
    state.settings.panel = next(&options, &state.settings.panel, forwards);
}

pub fn page(state: &mut State, forwards: bool) {
    let pages: Vec<usize> = (0..state.settings.context.pages()).collect();
    (state.settings.page, state.settings.panel) = (next(&pages, &state.settings.page, forwards), None);
}

/// Pixels come first, where the terminal has them.
pub fn glyphs(state: &mut State, forwards: bool) {
    let look = state.look();
    let has_pixels = look.has_pixels() || state.detected.has_pixels();
    let options: Vec<_> = has_pixels
        .then_some(None)
        .into_iter()
        .chain([Glyphs::Braille, Glyphs::Blocks, Glyphs::Ascii].map(Some))
        .collect();
    let glyphs = next(&options, &Some(look.glyphs()).filter(|_| !look.has_pixels()), forwards);
    // A protocol that the user named is kept for when pixels come round again.
    state.detected.graphics =
        state.settings.look.graphics.take().filter(|&named| named != Graphics::Cells).or(state.detected.graphics);
    state.settings.look.glyphs = glyphs;
}

/// Each view's usual comparisons in turn, and then none.
pub fn compare(state: &mut State, _: bool) {
    let usual: &[&str] = match (state.settings.context, state.settings.page) {
        (Context::ScaleView, 0) => {
            &["scale=none,cv,ml", "smoothness=0.2,0.5,1.5", "n=8,32,128", "kernel=brownian,matern32,matern52"]
        }
        (Context::ScaleView, 2) | (Context::MapView, _) => &["kernel=brownian,matern12,matern32"],
        (Context::ScaleView, _) => &["smoothness=0.2,0.5,1.5", "kernel=brownian,matern32,matern52"],
        (Context::DataView, _) => &["kernel=matern12,matern32,matern52", "scale=cv,ml"],
        (_, 0 | 2) => &["lengthscale=1,10,100", "epsilon=0.1,0.001,0", "kernel=matern12,matern32,matern52"],
        _ => &["kernel=matern12,matern32,matern52"],
    };
    let options: Vec<String> = ["none"].iter().chain(usual).map(|text| text.to_string()).collect();
    let shown = state.settings.comparison.as_ref().map_or("none".into(), |comparison| comparison.to_string());
    if let Ok(settings) = state.settings.clone().with_flags(&[("compare", vec![next(&options, &shown, true)])]) {
        state.settings = settings;
    }
}

pub fn pin(state: &mut State, _: bool) {
    if state.settings.pinned.take().is_none() {
        state.settings.pin();
    }
}

pub fn view(state: &mut State, forwards: bool) {
    state.open(next(&VIEWS.map(|entry| entry.1), &state.settings.context, forwards));
}

pub fn open_cell(state: &mut State, _: bool) {
    let study = map::study(&state.settings);
    let (column, row) = map::cell(&study, &state.settings);
    (state.settings.truth, state.settings.n) =
        (crate::truth::Truth { smoothness: study.smoothnesses[column], ..study.scenario.truth }, study.sizes[row]);
    state.open(Context::ScaleView);
}

pub fn tour(state: &mut State, _: bool) {
    if state.scene.take().is_none() {
        state.show_scene(0);
    }
}

pub fn scene(state: &mut State, forwards: bool) {
    if let Some(index) = state.scene {
        state.show_scene(if forwards { index + 1 } else { index.saturating_sub(1) });
    }
}

/// Undoes one thing each time. In the tour the scene's own layout is not among them.
pub fn back(state: &mut State, _: bool) {
    let settings = &mut state.settings;
    if state.scene.is_none() && (settings.comparison.take().is_some() || settings.panel.take().is_some()) {
        settings.overlay = false;
    } else if std::mem::replace(&mut settings.window, (0.0, 1.0)) == (0.0, 1.0) && settings.pinned.take().is_none() {
        state.scene = None;
    }
}
