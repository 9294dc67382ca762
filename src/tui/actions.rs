//! What the keys do. Each takes the direction: forwards, or back.

use super::app::App;
use crate::figure::Glyphs;
use crate::gp::{Criterion, Kernel, KernelChoice, Mean, Model, Prior, Scale};
use crate::input::{Kind, Selection};
use crate::settings::{Context, DESIGNS, FAMILIES, SHAPES, Series, Settings, VIEWS};
use crate::study::lengthscale::Shape;
use crate::study::lengthscale::remedies::Remedy;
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

fn next<T: PartialEq + Clone>(options: &[T], current: &T, forwards: bool) -> T {
    after(options, current, forwards).into_iter().next().unwrap_or(current.clone())
}

/// The next rung of a rising ladder, or `current` at its end.
fn climb<T: PartialOrd + Copy>(mut ladder: impl DoubleEndedIterator<Item = T>, current: T, upwards: bool) -> T {
    if upwards { ladder.find(|&rung| rung > current) } else { ladder.rfind(|&rung| rung < current) }.unwrap_or(current)
}

fn rounded(value: f64, digits: usize) -> f64 {
    significant(value, digits).parse().unwrap_or(value)
}

pub fn smoothness(app: &mut App, forwards: bool) {
    let settings = &mut app.settings;
    if settings.context == Context::MapView {
        let study = map::study(settings);
        settings.truth.smoothness =
            climb(study.smoothnesses.iter().copied(), study.smoothnesses[map::cell(&study, settings).0], forwards);
    } else if settings.truth.has_smoothness() {
        let ladder = (1..60).filter(|step| step % 20 != 0).map(|step| f64::from(step) / 20.0);
        settings.truth.smoothness = climb(ladder, settings.truth.smoothness, forwards);
    }
}

pub fn size(app: &mut App, forwards: bool) {
    let settings = &mut app.settings;
    let (ladder, current) = match settings.context {
        Context::LengthscaleView if settings.shape == Shape::Grid => {
            ((3..=10).map(|side| side * side).collect(), settings.example().values())
        }
        Context::LengthscaleView => (FEW_POINTS.to_vec(), settings.n),
        Context::MapView => {
            let study = map::study(settings);
            (study.sizes.clone(), study.sizes[map::cell(&study, settings).1])
        }
        _ => (doublings(MOST_POINTS), settings.n),
    };
    let n = climb(ladder.into_iter(), current, forwards);
    if n != settings.n {
        (settings.n, settings.moves, settings.point) = (n, Vec::new(), None);
    }
}

pub fn rows(app: &mut App, forwards: bool) {
    let strides = [1].into_iter().chain(doublings(app.table().row_count() / 4));
    app.settings.selection.every = climb(strides, app.settings.selection.every, !forwards);
}

/// By quarter decades. In the data view this also holds the kernel that was chosen, so that only λ changes.
pub fn lengthscale(app: &mut App, forwards: bool) {
    let Some(cursor) = app.cursor.clone().filter(|cursor| cursor.slot < cursor.lengthscales.len()) else { return };
    let model = &mut app.settings.model;
    let mut all = model
        .lengthscales
        .clone()
        .filter(|given| given.len() == cursor.lengthscales.len())
        .unwrap_or(cursor.lengthscales);
    let ladder = ((4.0 * cursor.range.0).round() as i32..=(4.0 * cursor.range.1).round() as i32)
        .map(|step| rounded(libm::exp10(f64::from(step) / 4.0), 3));
    let moved = climb(ladder, all[cursor.slot], forwards);
    if moved != all[cursor.slot] {
        all[cursor.slot] = moved;
        (model.lengthscales, model.kernel) = (Some(all), KernelChoice::Given(cursor.kernel));
    }
}

pub fn estimator(app: &mut App, forwards: bool) {
    let model = &app.settings.model;
    let options = match app.settings.context {
        Context::LengthscaleView => vec![Scale::Given(1.0), Scale::Ml, Scale::Cv],
        Context::DataView if model.given_kernel() == Some(Kernel::Brownian) => {
            vec![Scale::Cv, Scale::Ml, Scale::Icv, Scale::Matched]
        }
        Context::DataView if app.cursor.as_ref().is_some_and(|cursor| cursor.inputs > 1) => vec![Scale::Cv, Scale::Ml],
        Context::DataView => vec![Scale::Cv, Scale::Ml, Scale::Icv],
        _ => Estimator::ALL.map(Estimator::scale).to_vec(),
    };
    after(&options, &model.scale, forwards)
        .into_iter()
        .any(|scale| app.change(|settings| settings.model.scale = scale));
}

/// The matched band goes only with the Brownian kernel and no nugget, so a key that leaves those leaves it too.
fn without_matched(model: &mut Model) {
    if model.scale == Scale::Matched {
        model.scale = Scale::Cv;
    }
}

pub fn kernel(app: &mut App, forwards: bool) {
    use Kernel::*;
    let given = |kernels: &[Kernel]| kernels.iter().map(|&kernel| KernelChoice::Given(kernel)).collect::<Vec<_>>();
    let halves = given(&[Matern(0.5), Matern(1.5), Matern(2.5)]);
    let options = match app.settings.context {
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
    app.change(|settings| {
        settings.model.kernel = next(&options, &settings.model.kernel, forwards);
        without_matched(&mut settings.model);
    });
}

pub fn criterion(app: &mut App, forwards: bool) {
    // For a file the prior is centred in the range that the data suggest, since a gamma prior would depend on the units.
    let centre = app
        .cursor
        .as_ref()
        .map_or(0.0, |cursor| rounded((cursor.range.0 + cursor.range.1) / 2.0 * std::f64::consts::LN_10, 3));
    let prior =
        if app.settings.context == Context::DataView { Prior::LogNormal(centre, 1.0) } else { Prior::Gamma(2.0, 1.0) };
    let model = &mut app.settings.model;
    let options = [(Criterion::Ml, false), (Criterion::Cv, false), (Criterion::Ml, true)];
    let (criterion, has_prior) = next(&options, &(model.criterion, model.prior.is_some()), forwards);
    (model.criterion, model.prior) = (criterion, has_prior.then_some(prior));
}

/// Also goes to the estimate, to show what the remedy does.
pub fn remedy(app: &mut App, forwards: bool) {
    let (mean, model): (Mean, _) = (app.settings.shape.mean(), &app.settings.model);
    let remedy = Remedy::of(model, mean).map_or(Remedy::None, |remedy| next(&Remedy::ALL, &remedy, forwards));
    app.settings.model = Model { lengthscales: None, ..remedy.applied(model, mean) };
}

pub fn epsilon(app: &mut App, forwards: bool) {
    let ladder = [0.0].into_iter().chain((-12..=0).map(|power| rounded(libm::exp10(f64::from(power)), 1)));
    app.settings.epsilon = climb(ladder, app.settings.epsilon, forwards);
}

pub fn data(app: &mut App, forwards: bool) {
    if app.settings.context == Context::LengthscaleView {
        return app.settings.choose_shape(next(&SHAPES.map(|entry| entry.1), &app.settings.shape, forwards));
    }
    let own = app.has_file().then_some(None);
    let options: Vec<Option<Series>> = own.into_iter().chain([Some(Series::Nile), Some(Series::Co2)]).collect();
    let series = next(&options, &app.settings.series.or(options[0]), forwards);
    // The columns chosen for the file wait for its turn to come round again.
    let selection = match (app.settings.series, series) {
        (None, _) => {
            app.file_selection = app.settings.selection.clone();
            Selection::default()
        }
        (_, None) => app.file_selection.clone(),
        _ => Selection::default(),
    };
    reselect(app, selection);
    app.settings.series = series;
}

/// New columns bring new units, in which the old lengthscales mean nothing.
fn reselect(app: &mut App, selection: Selection) {
    let settings = &mut app.settings;
    (settings.selection, settings.along, settings.window, app.cursor) = (selection, None, (0.0, 1.0), None);
    (settings.model.lengthscales, settings.model.prior, settings.model.max_lengthscale) = (None, None, None);
}

/// Each column alone, then all that the reader would choose.
pub fn input_column(app: &mut App, forwards: bool) {
    let (table, mut selection) = (app.table().clone(), app.settings.selection.clone());
    let Some((_, output)) = table.chosen(&selection) else { return reselect(app, Selection::default()) };
    let usable = (0..table.columns.len()).filter(|&column| {
        column != output && table.columns[column].kind.is_some() && !table.columns[column].is_row_names
    });
    let options: Vec<Vec<String>> =
        [Vec::new()].into_iter().chain(usable.map(|column| vec![table.handle(column)])).collect();
    if options.len() > 2 {
        (selection.x, selection.y) = (next(&options, &selection.x, forwards), Some(table.handle(output)));
        reselect(app, selection);
    }
}

/// If the new y was an input, the old y takes its place.
pub fn output_column(app: &mut App, forwards: bool) {
    let (table, mut selection) = (app.table().clone(), app.settings.selection.clone());
    let Some((inputs, output)) = table.chosen(&selection) else { return reselect(app, Selection::default()) };
    let options: Vec<usize> = (0..table.columns.len())
        .filter(|&column| table.columns[column].kind == Some(Kind::Number) && !table.columns[column].is_row_names)
        .collect();
    let chosen = next(&options, &output, forwards);
    if chosen != output {
        selection.x = inputs.iter().map(|&input| table.handle(if input == chosen { output } else { input })).collect();
        selection.y = Some(table.handle(chosen));
        reselect(app, selection);
    }
}

pub fn slice(app: &mut App, forwards: bool) {
    if let Some(cursor) = app.cursor.as_ref().filter(|cursor| cursor.inputs > 1) {
        let current = app.settings.along.unwrap_or(cursor.slot);
        (app.settings.along, app.settings.window) =
            (Some(next(&(0..cursor.inputs).collect::<Vec<_>>(), &current, forwards)), (0.0, 1.0));
    }
}

pub fn select_point(app: &mut App, forwards: bool) {
    let options: Vec<Option<usize>> =
        [None].into_iter().chain((1..=app.settings.example().values()).map(Some)).collect();
    app.settings.point = next(&options, &app.settings.point, forwards);
}

/// With none selected, the last point moves.
pub fn move_point(app: &mut App, upwards: bool) {
    let (last, settings) = (app.settings.example().values(), &mut app.settings);
    let point = *settings.point.get_or_insert(last);
    let so_far: f64 = settings.moves.extract_if(.., |moved| moved.0 == point).map(|moved| moved.1).sum();
    let by = ((so_far * 10.0).round() + if upwards { 1.0 } else { -1.0 }) / 10.0;
    settings.moves.extend((by != 0.0).then_some((point, by.clamp(-1e6, 1e6))));
    settings.moves.sort_by_key(|moved| moved.0);
}

pub fn seed(app: &mut App, forwards: bool) {
    app.settings.seed = if forwards { app.settings.seed.wrapping_add(1) } else { app.settings.seed.saturating_sub(1) };
}

pub fn family(app: &mut App, forwards: bool) {
    let options = if app.settings.context == Context::MapView {
        vec![Family::Fractional, Family::Weierstrass]
    } else {
        FAMILIES.map(|entry| entry.1).to_vec()
    };
    app.settings.truth.family = next(&options, &app.settings.truth.family, forwards);
}

pub fn design(app: &mut App, forwards: bool) {
    app.settings.design = next(&DESIGNS.map(|entry| entry.1), &app.settings.design, forwards);
}

pub fn noise(app: &mut App, forwards: bool) {
    let settings = &mut app.settings;
    let sd = if settings.noise > 0.0 { settings.noise } else { 0.05 };
    let options = [(0.0, Some(0.0)), (sd, Some(0.0)), (sd, None)];
    (settings.noise, settings.model.nugget) = next(&options, &(settings.noise, settings.model.nugget), forwards);
    if settings.model.nugget.is_none() {
        without_matched(&mut settings.model);
    }
}

fn place_window(settings: &mut Settings, centre: f64, width: f64) {
    let (least, most) = settings.context.widest_window();
    let width = width.min(most - least);
    let low = (centre - width / 2.0).clamp(least, most - width);
    settings.window = (low, (low + width).min(most));
}

pub fn zoom(app: &mut App, inwards: bool) {
    let (low, high) = app.settings.window;
    let width = ((high - low) * if inwards { 0.5 } else { 2.0 }).max(0.5f64.powi(20));
    place_window(&mut app.settings, (low + high) / 2.0, width);
}

pub fn pan(app: &mut App, rightwards: bool) {
    let (low, high) = app.settings.window;
    place_window(
        &mut app.settings,
        (low + high) / 2.0 + (high - low) * if rightwards { 0.25 } else { -0.25 },
        (high - low).max(2e-7),
    );
}

pub fn panel(app: &mut App, forwards: bool) {
    let options: Vec<Option<usize>> = [None].into_iter().chain((0..app.screen.panels.len()).map(Some)).collect();
    app.settings.panel = next(&options, &app.settings.panel, forwards);
}

pub fn page(app: &mut App, _: bool) {
    (app.settings.page, app.settings.panel) = ((app.settings.page + 1) % app.settings.context.pages(), None);
}

pub fn glyphs(app: &mut App, forwards: bool) {
    app.settings.look.glyphs =
        Some(next(&[Glyphs::Braille, Glyphs::Blocks, Glyphs::Ascii], &app.look().glyphs(), forwards));
}

pub fn view(app: &mut App, forwards: bool) {
    app.open(next(&VIEWS.map(|entry| entry.1), &app.settings.context, forwards));
}

pub fn open_cell(app: &mut App, _: bool) {
    let study = map::study(&app.settings);
    let (column, row) = map::cell(&study, &app.settings);
    (app.settings.truth, app.settings.n) =
        (crate::truth::Truth { smoothness: study.smoothnesses[column], ..study.scenario.truth }, study.sizes[row]);
    app.open(Context::ScaleView);
}

pub fn tour(app: &mut App, _: bool) {
    if app.scene.take().is_none() {
        app.show_scene(0);
    }
}

pub fn scene(app: &mut App, forwards: bool) {
    if let Some(index) = app.scene {
        app.show_scene(if forwards { index + 1 } else { index.saturating_sub(1) });
    }
}

pub fn back(app: &mut App, _: bool) {
    if app.settings.panel.take().is_none() && std::mem::replace(&mut app.settings.window, (0.0, 1.0)) == (0.0, 1.0) {
        app.scene = None;
    }
}
