//! View 2: where the lengthscale's estimate goes, what that does to the band, and where float64 gives out.

pub mod curves;
mod noise;
mod posterior;
mod remedies;
mod sentence;
pub mod stability;

use std::sync::Arc;

use super::{LengthscaleCursor, fitted, labelled, prior};
use crate::figure::{Layout, Panel, PanelHeight::*, Screen};
use crate::gp::{Covariance, KernelChoice, MOST_PRECISE_ROWS, Model};
use crate::input::{Table, excerpt};
use crate::jobs::{Board, Latest};
use crate::numeric::spaced;
use crate::settings::{SHAPES, Settings, name_of};
use crate::study::band::{Band, Draws, Lookahead, Slice};
use crate::study::data::{Source, Subject};
use crate::study::diagnosis::{Diagnose, Verdict};
use crate::study::lengthscale::DataShape;
use crate::study::lengthscale::noise::NoiseSweep;
use crate::study::lengthscale::prior::{MOST_IN_MATRIX, PriorDraws};
use crate::study::lengthscale::profile::{Detail, Lengthscales, Profile};
use crate::study::lengthscale::remedies::{Remedies, Remedy};
use crate::study::lengthscale::surface::ObjectiveSurface;
use crate::text::{self, UNKNOWN, number};

/// What all the pages are about.
struct Topic<'a> {
    settings: &'a Settings,
    /// With λ as the user has set it, and with λ left to the data.
    chosen: Subject,
    open: Subject,
    diagnosis: Latest<Diagnose>,
    inputs: usize,
    /// The input that charts run along, and which of the lengthscales is its.
    along: usize,
    slot: usize,
    name: String,
}

impl<'a> Topic<'a> {
    fn new(settings: &'a Settings, table: &Arc<Table>, board: &Board) -> Self {
        let (model, is_grid) = (&settings.model, settings.shape == DataShape::Grid);
        let (source, inputs) = match settings.uses_file {
            true => {
                let inputs = table.chosen(&settings.selection).map_or(1, |chosen| chosen.0.len().max(1));
                (Source::File(table.clone(), settings.selection.clone()), inputs)
            }
            false => (Source::Example(settings.example()), 1 + usize::from(is_grid)),
        };
        let chosen = Subject { source, model: model.clone() };
        let open = chosen.with_model(Model { lengthscales: None, ..model.clone() });
        let along = settings.along.unwrap_or(is_grid.into()).min(inputs - 1);
        let name = match inputs {
            1 => "λ".into(),
            _ if is_grid => format!("λ of {}", ["u", "v"][along]),
            _ => format!("λ of input {}", along + 1),
        };
        let diagnosis = board.ask_as(1, Diagnose(open.clone()), matches!(settings.page, 0 | 2));
        Self {
            settings,
            chosen,
            open,
            diagnosis,
            inputs,
            along,
            slot: along.min(model.lengthscale_count(inputs) - 1),
            name,
        }
    }

    fn given(&self) -> Option<f64> {
        self.settings.model.lengthscales.as_ref()?.get(self.slot).copied()
    }

    fn header(&self, table: &Table) -> Vec<(String, String)> {
        let (settings, model) = (self.settings, &self.settings.model);
        let mut header = if settings.uses_file {
            let file = excerpt(table.source.rsplit(['/', '\\']).next().unwrap_or_default());
            vec![
                labelled("data", file),
                labelled("N", self.diagnosis.current().map_or("…".into(), |found| text::count(found.n))),
            ]
        } else {
            let name = if settings.points.is_some() { "your points" } else { name_of(&SHAPES, &settings.shape) };
            vec![
                labelled("data", name),
                labelled("ε", number(settings.epsilon)),
                labelled("N", settings.example().values()),
            ]
        };
        header.retain(|pair| pair.1 != "…" || matches!(settings.page, 0 | 2));
        header.extend((!settings.moves.is_empty()).then(|| labelled("moved", settings.moves.len())));
        let warp = match (model.is_warped(), settings.page) {
            (false, _) => "",
            (_, 0 | 3) => ", warped",
            _ => ", here without its warp",
        };
        header.push(labelled("kernel", fitted::kernel(model.kernel) + warp));
        header.extend(
            matches!(settings.page, 0 | 2)
                .then(|| labelled(&self.name, self.given().map_or("estimate".into(), number))),
        );
        header.extend(
            fitted::describe(model, self.inputs).into_iter().filter(|pair| settings.page != 3 || pair.0 != "nugget"),
        );
        header
    }

    /// The powers of ten that the built-in curves span: to 10⁸, or past the estimate ε^(−1/ν) of nearly constant data.
    fn decades(&self) -> (f64, f64) {
        let (settings, n) = (self.settings, self.settings.example().values());
        let order = settings.model.given_kernel().map_or(2.5, |kernel| kernel.smoothness()).min(n as f64 - 1.0);
        let estimate = if settings.epsilon == 0.0 { 0.0 } else { -settings.epsilon.abs().log10() / order };
        (if n > 12 { -3.0 } else { -2.0 }, (((estimate + 3.0) / 4.0).ceil() * 4.0).clamp(8.0, 40.0))
    }

    fn profile(&self) -> Profile {
        let (low, high) = self.decades();
        let lengthscales =
            if self.settings.uses_file { Lengthscales::FromData(48) } else { Lengthscales::Decades(low, high, 101) };
        // The float64 curve takes a dense factorisation at each λ, and says something only where there is no noise.
        let is_compared = !self.settings.uses_file
            || (self.open.model.nugget == Some(0.0) && self.open.source.rows() <= MOST_PRECISE_ROWS);
        let detail = if is_compared { Detail::Comparison } else { Detail::Condition };
        Profile {
            subject: self.open.clone(),
            lengthscales,
            along: (self.inputs > 1).then_some(self.along),
            detail,
            for_picture: true,
        }
    }

    fn cursor(&self, range: (f64, f64)) -> Option<LengthscaleCursor> {
        let model = &self.settings.model;
        let found = self
            .diagnosis
            .output()
            .map(|found| (found.parameters.kernel, found.parameters.covariance.main.lengthscales.clone()));
        let (kernel, lengthscales) = found
            .filter(|found| found.1.len() == model.lengthscale_count(self.inputs))
            .or_else(|| model.given_kernel().zip(model.lengthscales.clone()))?;
        Some(LengthscaleCursor {
            kernel: KernelChoice::Given(kernel),
            lengthscales,
            slot: self.slot,
            range,
            inputs: self.inputs,
        })
    }

    /// The remedies are changes to the paper's model, which a file needs only if it is in the paper's trouble.
    fn wants_remedies(&self) -> bool {
        let is_ill_posed = self.diagnosis.current().is_some_and(|found| found.verdict == Verdict::IllPosed);
        !self.settings.uses_file
            || is_ill_posed
            || Remedy::of(&self.settings.model, self.settings.shape.mean()).is_some()
    }
}

/// Panels are the posterior, the remedies, the objective, the condition number, any surface, and last the sd.
fn layouts(count: usize, has_remedies: bool) -> (Layout, Layout) {
    let (sd, has_surface) = (count - 1, count > 5);
    let mut left = vec![(0, Share(3))];
    let mut right = vec![(2, Share(6)), (3, Share(5))];
    if has_surface || !has_remedies {
        left.push((sd, Share(2)));
    } else {
        right.insert(0, (sd, Share(4)));
    }
    left.extend(has_remedies.then_some((1, Rows(11))));
    right.splice(..0, has_surface.then_some((4, Share(6))));
    let compact =
        vec![(1, vec![(0, Share(3)), (sd, Share(2))]), (1, vec![(if has_surface { 4 } else { 2 }, Share(1))])];
    (vec![(1, left), (1, right)], compact)
}

fn first_page(topic: &Topic, board: &Board) -> (Screen, Option<LengthscaleCursor>) {
    let Topic { settings, diagnosis, slot, .. } = topic;
    let (model, mean) = (&settings.model, settings.shape.mean());
    // With a file or a second input the other studies start from the first fit, so they wait for it.
    let may_start = diagnosis.updating.is_none() || (topic.inputs == 1 && !settings.uses_file);
    let slice =
        Slice { subject: topic.chosen.clone(), along: topic.along, window: settings.window, ahead: Lookahead::None };
    let band = board.ask_as(1, Band(slice.clone()), may_start || !settings.uses_file);
    let draws =
        (!settings.uses_file).then(|| board.ask_as(0, Draws { slice, seed: settings.seed }, band.current().is_some()));
    let profile = board.ask_as(1, topic.profile(), may_start);
    let effects = topic.wants_remedies().then(|| board.ask(Remedies::new(&topic.open, mean, *slot)));
    let has_surface = settings.shape == DataShape::Grid && model.lengthscale_count(2) == 2;
    let surface = has_surface.then(|| board.ask(ObjectiveSurface(topic.open.clone())));

    let (given, estimate) =
        (topic.given(), diagnosis.current().and_then(|found| found.parameters.lengthscales.get(*slot)));
    let marks = curves::Marks { given, estimate, bound: model.max_lengthscale, name: &topic.name };
    let title = |Band(slice): &Band| {
        let shown = match &slice.subject.model.lengthscales {
            Some(given) => given.get(*slot).copied().map(number),
            None => estimate.map(|found| found.describe()),
        };
        format!("Posterior at {} = {}", marks.name, shown.unwrap_or(UNKNOWN.into()))
    };
    let drawn = draws.as_ref().and_then(Latest::current);
    let picture = band.panel("Posterior", |study, section| posterior::band(section, settings, title(study), drawn));
    let no_remedies = || {
        Panel::message("What helps", "This fit has not collapsed, so it needs no remedy. m applies them anyway.".into())
    };
    let table = |effects: &Latest<Remedies>| {
        effects.panel("What helps", |study, all| remedies::table(study, all, Remedy::of(model, mean)))
    };
    let objective =
        |study: &Profile, all: &_| curves::objective(all, &study.subject.model, &marks, !settings.uses_file);
    let mut panels = vec![
        draws.iter().fold(picture, |panel, draws| draws.marking(panel)),
        effects.as_ref().map_or_else(|| diagnosis.marking(no_remedies()), table),
        diagnosis.marking(profile.panel("Objective", objective)),
        profile.panel("Condition number", |_, curves| curves::condition(curves, &marks)),
    ];
    panels.extend(surface.map(|all| {
        all.panel("Objective over both λ", |_, values| curves::surface(values, model.lengthscales.as_deref()))
    }));
    panels
        .push(band.panel("The band's width", |_, section| posterior::sd(section, model.scale.given().map(f64::sqrt))));
    // Without a given λ, these two show the estimate.
    for index in [0, 3].into_iter().filter(|_| given.is_none()) {
        panels[index].updating = panels[index].updating.or(diagnosis.updating);
    }

    let (wide, compact) = layouts(panels.len(), effects.is_some());
    let sentence = diagnosis.sentence(|_, diagnosis| sentence::write(diagnosis, profile.current()));
    let from_data =
        profile.output().filter(|_| settings.uses_file).map(|all| (all.range.0.log10(), all.range.1.log10()));
    (
        Screen { panels, wide, compact, sentence, ..Screen::default() },
        topic.cursor(from_data.unwrap_or(topic.decades())),
    )
}

/// At the given λ, or else at the estimate. A file's matrix is that of even places across it.
fn prior_page(topic: &Topic, board: &Board) -> (Screen, Option<LengthscaleCursor>) {
    let settings = topic.settings;
    let found = topic.diagnosis.current().map(|found| {
        (found.parameters.kernel, found.parameters.covariance.main.lengthscales.get(topic.slot).copied().unwrap_or(1.0))
    });
    let band = board.ask_as(
        1,
        Band(Slice { subject: topic.open.clone(), along: topic.along, window: (0.0, 1.0), ahead: Lookahead::None }),
        topic.diagnosis.updating.is_none(),
    );
    let kernel = settings.model.given_kernel().or(found.map(|found| found.0));
    let lengthscale = topic.given().or(found.map(|found| found.1));
    let (Some(kernel), Some(lengthscale), Some(section)) = (kernel, lengthscale, band.current()) else {
        let panel = band.marking(topic.diagnosis.marking(Panel::message("The prior", band.placeholder())));
        return (Screen::side_by_side(Vec::new(), vec![panel], vec![band.placeholder()]), None);
    };
    let mut places: Vec<f64> = section.dots.iter().filter(|dot| !dot.is_slope).map(|dot| dot.x).collect();
    if places.len() > MOST_IN_MATRIX {
        places = spaced(places[0], places[places.len() - 1], MOST_IN_MATRIX);
    }
    let covariance = Covariance::along(kernel, lengthscale, 0.0);
    let latest = board.ask(PriorDraws { covariance, range: section.range, places, seed: settings.seed });
    let span = (section.range.1 - section.range.0).log10();
    let range = if settings.uses_file { ((span - 3.0).floor(), (span + 2.0).ceil()) } else { topic.decades() };
    (prior::page(&latest, &section.input.name), topic.cursor(range))
}

pub fn view(settings: &Settings, table: &Arc<Table>, board: &Board) -> (Screen, Option<LengthscaleCursor>) {
    let topic = Topic::new(settings, table, board);
    let (page, cursor) = match settings.page {
        0 => first_page(&topic, board),
        1 => (stability::page(settings, &topic.open, topic.along, board), None),
        2 => prior_page(&topic, board),
        _ => {
            let subject = topic.open.with_model(Model { nugget: None, ..topic.open.model.clone() });
            (noise::page(&board.ask(NoiseSweep { subject, slot: topic.slot })), None)
        }
    };
    (Screen { header: topic.header(table), ..page }, cursor)
}
