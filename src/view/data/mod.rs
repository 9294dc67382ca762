//! View 4: a user's file, its fit, and why it gets its verdict.

pub mod audit;
mod forecast;
mod maps;
mod mends;
mod parts;
mod reach;
mod terms;

use std::sync::Arc;

use super::fitted::no_band;
use super::lengthscale::curves;
use super::{LengthscaleCursor, fitted, labelled, sentence};
use crate::figure::{
    Axis, AxisKind, Body, Chart, Layer, Mark, Panel, PanelHeight::*, Point, Role, Screen, Stroke, Text,
};
use crate::gp::Model;
use crate::gp::model::{Form, Transform};
use crate::input::Table;
use crate::jobs::{Board, Latest};
use crate::numeric::stats::band_multiplier;
use crate::numeric::{extent, largest_magnitude};
use crate::settings::{BuiltInSeries, PARTS_PAGE, Settings};
use crate::study::Error;
use crate::study::band::{Band, Section, Slice};
use crate::study::data::Subject;
use crate::study::diagnosis::{Advise, Diagnose, Diagnosis, Finding, Lengthscale, Verdict};
use crate::study::lengthscale::profile::{Detail, Lengthscales, Profile};
use crate::study::parts::{SWITCHES, Taken, automatic};
use crate::study::surface::Surface;
use crate::study::terms::Decompose;
use crate::text::{self, maybe, number};
use crate::verdict::checks::Judgement;

/// Each point's z inside the band that is claimed, and the band that each stretch of the input would need.
fn z_chart(x: Axis, points: Vec<Point>, judgement: Option<&Judgement>, input: usize, level: f64) -> Chart {
    let multiplier = band_multiplier(level);
    let largest = largest_magnitude(&points.iter().map(|point| point.1).filter(|z| z.is_finite()).collect::<Vec<_>>());
    let limit = judgement.and_then(|judged| judged.outliers.as_ref()).map_or(f64::INFINITY, |outliers| outliers.limit);
    let (far, near) = points.into_iter().partition(|point| point.1.abs() > limit);
    let regions = judgement.and_then(|judged| judged.regions.as_ref());
    let parts = regions.and_then(|regions| regions.by_input.get(input)).into_iter().flatten();
    let outline = parts
        .flat_map(|part| {
            [1.0, -1.0].map(|sign| [part.from, part.to, f64::NAN].map(|x| (x, sign * multiplier * part.rms_z)))
        })
        .flatten();
    let fails = regions.is_some_and(|regions| regions.fails && regions.input == input);
    let layers = vec![
        Layer::band("claimed", false, [x.range.0, x.range.1].map(|x| [x, -multiplier, multiplier])),
        Layer::curve("needed", if fails { Role::Float } else { Role::Exact }, Stroke::Solid, outline),
        fitted::dots("z", Role::Plain, near).unlisted(),
        Layer::marks("outlier", Role::Fault, Mark::Cross, far),
    ];
    Chart::new(x, Axis::symmetric("z", largest.max(1.5 * multiplier) * 1.02), layers)
}

fn left_out(section: &Section, diagnosis: Option<&Diagnosis>, level: f64) -> Panel {
    const TITLE: &str = "Miss ÷ sd, each place left out";
    let points: Vec<Point> = section.dots.iter().map(|dot| (dot.x, dot.z)).collect();
    if !points.is_empty() && points.iter().all(|point| point.1.is_nan()) {
        return no_band(TITLE);
    }
    let judgement = diagnosis.and_then(|diagnosis| Some(&diagnosis.checks.as_ref()?.held_out));
    let note = judgement.map(|judged| format!("{} inside", text::percent(judged.coverage))).unwrap_or_default();
    let x = Axis::along(&section.input, section.range);
    Panel::chart(TITLE, z_chart(x, points, judgement, section.along, level)).noting(note)
}

fn against_observed(section: &Section) -> Panel {
    const TITLE: &str = "Left-out prediction against observed";
    let points: Vec<Point> =
        section.dots.iter().map(|dot| (dot.y, dot.y - dot.miss)).filter(|point| point.1.is_finite()).collect();
    let Some(range) = extent(points.iter().flat_map(|point| [point.0, point.1])) else { return no_band(TITLE) };
    let (x, y) = (Axis::around("observed", range), Axis::around("predicted", range));
    let diagonal =
        Layer::curve("equal", Role::Dim, Stroke::Dotted, [x.range.0, x.range.1].map(|end| (end, end))).unlisted();
    Panel::chart(TITLE, Chart::new(x, y, vec![diagonal, fitted::dots("data", Role::Exact, points).unlisted()]))
}

fn thinning(diagnosis: &Diagnosis) -> Panel {
    const TITLE: &str = "σ² against rows used";
    let Some(checks) = &diagnosis.checks else { return no_band(TITLE) };
    if checks.thinning.len() < 2 {
        return Panel::message(TITLE, Role::Dim.span("This needs 20 rows, a σ² and no observed slopes."));
    }
    let curve = |name, role, pick: fn(&crate::study::diagnosis::Level) -> f64| {
        Layer::curve(
            name,
            role,
            Stroke::Solid,
            checks.thinning.iter().rev().map(|level| ((level.n as f64).log10(), pick(level).log10())),
        )
    };
    let layers = vec![
        Layer::horizontal(Role::Dim, 0.0, ""),
        curve("ML", Role::Ml, |level| level.ml),
        curve("CV", Role::Cv, |level| level.cv),
    ];
    let x = Axis::exactly(
        "rows",
        AxisKind::Log,
        extent(checks.thinning.iter().map(|level| (level.n as f64).log10())).unwrap_or_default(),
    );
    let y = |(low, high): Point| {
        Axis::exactly("σ² ÷ the band's", AxisKind::Log, ((low - 0.1).min(-0.35), (high + 0.1).max(0.35)))
    };
    let note =
        format!("1 is the band's; end slope {}", maybe(checks.thinning_slope.map(|slope| slope.value), text::slope));
    Panel::chart(TITLE, Chart::fitted(x, y, layers)).noting(note)
}

fn findings(diagnosis: &Diagnosis, advice: Option<&Finding>) -> Panel {
    let bullet = |role: Role, text: &str| vec![role.span("● "), text.into()];
    let other = if diagnosis.parameters.mending.outliers.is_empty() { "" } else { "other " };
    let passed = &format!("Rows left out are held evenly along the data, with no {other}outliers.");
    let mut paragraphs: Vec<Text> = Vec::new();
    paragraphs.extend((diagnosis.verdict == Verdict::Calibrated).then(|| bullet(Role::Sound, passed)));
    let role = |finding: &Finding| if finding.verdict.is_some() { Role::Fault } else { Role::Dim };
    paragraphs.extend(diagnosis.findings.iter().chain(advice).map(|finding| bullet(role(finding), &finding.message)));
    let on_scale = if diagnosis.parameters.transform == Transform::NONE { "" } else { ", transformed" };
    let noise = |sd: f64| match (&diagnosis.parameters.errors, &diagnosis.parameters.mending.noise_varies[..]) {
        (Some(_), _) if sd == 0.0 => "as stated".into(),
        (Some(_), _) => format!("as stated, and {}{on_scale} more", number(sd)),
        (_, [_, ..]) => format!("typically {}{on_scale}", number(sd)),
        _ => number(sd) + on_scale,
    };
    let facts = [
        ("band set by", diagnosis.band_set_by.map(|basis| basis.title().to_string())),
        ("noise sd", diagnosis.parameters.noise_variance.map(|variance| noise(variance.sqrt()))),
        ("solver", diagnosis.describe_approximation()),
        ("variation", diagnosis.describe_shares()),
        ("widest at", diagnosis.describe_widest()),
        ("smoothness", diagnosis.smoothness.map(|smoothness| smoothness.describe())),
        ("condition", diagnosis.log10_condition.map(|log10| text::from_log10(log10, 2))),
    ];
    paragraphs.extend(
        facts
            .into_iter()
            .filter_map(|(label, value)| Some(vec![Role::Dim.span(format!("{label:<12}")), value?.into()])),
    );
    paragraphs.extend(diagnosis.notes.iter().map(|note| vec![Role::Dim.span(format!("Note: {note}."))]));
    Panel::new("Findings", Body::Paragraphs(paragraphs))
}

/// For a table that does not say which column is y.
fn choice(table: &Table) -> Screen {
    let name = |column: usize| vec![Role::Sound.span("● "), table.columns[column].name.as_str().into()];
    let panel =
        Panel::new("Which column is y?", Body::Paragraphs(table.possible_outputs().into_iter().map(name).collect()));
    let how =
        sentence(false, "Choose y", "Press y to fit the first of these, and again for the next. x changes the input.");
    Screen::side_by_side(vec![labelled("data", &table.source)], vec![panel], how)
}

/// What the board has for this view.
struct Studies<'a> {
    settings: &'a Settings,
    diagnosis: Latest<Diagnose>,
    band: Latest<Band>,
    slice: Slice,
    /// The parts of the fit on the screen.
    taken: Option<Taken>,
    /// The objective is the plain model's, so a fit with parts has none.
    profile: Option<Latest<Profile>>,
    /// Asked for only where it is shown and may help.
    advice: Option<Latest<Advise>>,
    inputs: usize,
    /// Which λ belongs to the input that the charts run along.
    slot: usize,
}

/// The input along which the band does worst, if it fails along any.
fn worst_input(diagnosis: &Diagnosis) -> Option<usize> {
    let regions = diagnosis.checks.as_ref()?.held_out.regions.as_ref()?;
    regions.fails.then_some(regions.input)
}

impl<'a> Studies<'a> {
    /// The other studies start from the fit behind `diagnosis`, so they wait for it.
    fn ask(settings: &'a Settings, subject: Subject, diagnosis: Latest<Diagnose>, board: &Board) -> Self {
        let (model, is_fitted) = (&settings.model, diagnosis.updating.is_none());
        let inputs = diagnosis.output().map_or(1, |diagnosis| diagnosis.variables.len());
        let along = settings.along.or(diagnosis.output().and_then(worst_input)).unwrap_or(0).min(inputs - 1);
        let count = diagnosis.output().map_or(1, |own| own.parameters.lengthscales.len().max(1));
        let slot = along.min(count - 1);
        let slice = Slice { subject: subject.clone(), along, window: settings.window, ahead: settings.ahead };
        let band = board.ask_as(0, Band(slice.clone()), is_fitted);
        let profile = Profile {
            subject: subject.with_model(Model { lengthscales: None, ..model.clone() }),
            lengthscales: Lengthscales::FromData(48),
            along: Some(along),
            detail: Detail::Objective,
            for_picture: true,
        };
        let taken = diagnosis.output().map(Taken::of);
        let is_plain = diagnosis.output().is_none_or(|own| own.parameters.flags.is_none());
        let profile =
            (is_plain && taken.as_ref().is_none_or(Taken::is_bare)).then(|| board.ask_as(0, profile, is_fitted));
        let wants_advice = settings.page == 0 && diagnosis.current().is_some_and(Diagnosis::wants_advice);
        let advice = wants_advice.then(|| board.ask(Advise(subject)));
        Self { settings, diagnosis, band, slice, taken, profile, advice, inputs, slot }
    }

    fn fitted_lengthscale(&self) -> Option<&Lengthscale> {
        self.diagnosis.current()?.parameters.lengthscales.get(self.slot)
    }

    fn given_lengthscale(&self) -> Option<f64> {
        self.settings.model.lengthscales.as_ref()?.get(self.slot).copied()
    }

    fn fit_panel(&self) -> Panel {
        let settings = self.settings;
        let mut panel = self
            .band
            .panel("Fit", |_, section| forecast::panel(section, self.diagnosis.current(), settings.model.level));
        panel.updating = self.diagnosis.updating.or(self.band.updating);
        if let Some(series) = settings.series.or(settings.file.is_none().then_some(BuiltInSeries::Nile)) {
            panel.note = format!("data: {}", series.credit());
        }
        panel
    }

    fn left_out_panel(&self) -> Panel {
        let (diagnosis, level) = (self.diagnosis.current(), self.settings.model.level);
        self.diagnosis.marking(self.band.panel("Each point left out", |_, section| left_out(section, diagnosis, level)))
    }

    fn parts_panel(&self) -> Panel {
        parts::list(&self.settings.model, &self.diagnosis, self.settings.part)
    }

    fn objective_panel(&self, profile: &Latest<Profile>) -> Panel {
        let (estimate, given) = (self.fitted_lengthscale(), self.given_lengthscale());
        let name = if estimate.is_some_and(|estimate| estimate.unit == Some("days")) { "λ in days" } else { "λ" };
        let bound = self.settings.model.max_lengthscale;
        let marks = curves::Marks { given, estimate: estimate.filter(|_| given.is_none()), bound, name };
        let objective = |study: &Profile, all: &_| Panel {
            title: format!("Objective against {name}"),
            ..curves::objective(all, &study.subject.model, &marks, false)
        };
        self.diagnosis.marking(profile.panel("Objective against λ", objective))
    }

    fn findings_panel(&self) -> Panel {
        let advising = self.advice.as_ref().and_then(|advice| advice.updating);
        let advice = self.advice.as_ref().and_then(|advice| advice.current()?.as_ref());
        let panel = self.diagnosis.panel("Findings", |_, diagnosis| findings(diagnosis, advice));
        Panel { updating: self.diagnosis.updating.or(advising), ..panel }
    }

    fn observed_panel(&self) -> Panel {
        self.band.panel("Predicted against observed", |study, section| {
            against_observed(section).noting(if study.0.window == (0.0, 1.0) { "" } else { "the points in view" })
        })
    }

    fn first_page(&self) -> Screen {
        let mut panels = vec![
            self.fit_panel(),
            self.left_out_panel(),
            self.diagnosis.panel("σ² against rows used", |_, diagnosis| match diagnosis.parameters.draws {
                Some(_) => reach::by_distance(diagnosis, self.settings.model.level),
                None => thinning(diagnosis),
            }),
            self.profile.as_ref().map_or_else(|| self.parts_panel(), |profile| self.objective_panel(profile)),
            self.findings_panel(),
        ];
        panels.extend((self.inputs > 1).then(|| self.observed_panel()));
        // What a mend has made vary goes under the fit, on the same axis.
        let varying = self.band.output().map(mends::panels).unwrap_or_default();
        let under: Vec<usize> = (panels.len()..panels.len() + varying.len()).collect();
        panels.extend(varying.into_iter().map(|panel| self.diagnosis.marking(self.band.marking(panel))));
        let left =
            [(0, Share(3))].into_iter().chain(under.iter().chain(&[1]).map(|&index| (index, Share(2)))).collect();
        let middle = (3, if self.profile.is_some() { Share(9) } else { Rows(SWITCHES.len() as u16 + 3) });
        Screen {
            panels,
            wide: vec![(7, left), (5, vec![(if self.inputs > 1 { 5 } else { 2 }, Share(9)), middle, (4, Share(12))])],
            compact: vec![(1, vec![(0, Share(5)), (under.first().copied().unwrap_or(1), Share(4))])],
            sentence: self.diagnosis.sentence(|_, diagnosis| {
                sentence(diagnosis.verdict == Verdict::Calibrated, diagnosis.verdict.title(), &diagnosis.summary)
            }),
            ..Screen::default()
        }
    }

    /// Two inputs of numbers are shown as maps, until an input is chosen to slice along.
    fn map_page(&self, board: &Board) -> Option<Screen> {
        let is_plane =
            |own: &&Diagnosis| own.variables.len() == 2 && own.variables.iter().all(|input| input.levels.is_empty());
        let diagnosis = self.diagnosis.output().filter(is_plane).filter(|_| self.settings.along.is_none())?;
        let surface = Surface { subject: self.slice.subject.clone(), side: self.settings.options.grid };
        let maps = maps::panels(&board.ask_as(0, surface, self.diagnosis.updating.is_none()), diagnosis);
        let mut panels = maps.map(|panel| self.diagnosis.marking(panel)).to_vec();
        panels.extend([self.observed_panel(), self.findings_panel()]);
        Some(Screen {
            panels,
            wide: vec![(1, vec![(0, Share(5)), (2, Share(3))]), (1, vec![(1, Share(5)), (3, Share(3))])],
            compact: vec![(1, vec![(0, Share(1))]), (1, vec![(1, Share(1))])],
            ..self.first_page()
        })
    }

    fn parts_page(&self, table: &Arc<Table>, board: &Board) -> Screen {
        let (subject, open) = (&self.slice.subject, automatic(&self.settings.model));
        let is_fitted = self.diagnosis.updating.is_none();
        let beside = (subject.model != open)
            .then(|| board.ask_as(1, Diagnose(Subject::of_file(table, &self.settings.selection, &open)), is_fitted));
        let panels = [self.parts_panel(), self.fit_panel()];
        parts::page(panels, &self.diagnosis, beside.as_ref(), &self.band, subject.model.level)
    }

    fn header(&self, table: &Table) -> Vec<(String, String)> {
        let (model, every, shown) = (&self.settings.model, self.settings.selection.every, self.diagnosis.current());
        let file_name = table.source.rsplit(['/', '\\']).next().unwrap_or_default();
        let thinned = if every > 1 { format!(" (1 in {every})") } else { String::new() };
        let mut header = vec![
            labelled("data", crate::input::excerpt(file_name)),
            labelled("N", shown.map_or("…".into(), |diagnosis| text::count(diagnosis.n)) + &thinned),
        ];
        let given = if self.given_lengthscale().is_some() { " (given)" } else { "" };
        let lengthscale = self.fitted_lengthscale().map(|lengthscale| labelled("λ", lengthscale.describe() + given));
        match shown {
            Some(diagnosis) if diagnosis.parameters.flags.is_some() => {
                let taken = Taken::of(diagnosis);
                header.push(labelled("kernel", diagnosis.parameters.kernel.title()));
                let is_framed = ["sphere", "rotated"].contains(&diagnosis.parameters.geometry);
                header.extend(lengthscale.filter(|_| !given.is_empty() || is_framed));
                header.extend(is_framed.then(|| labelled("inputs", diagnosis.parameters.geometry)));
                header.extend(SWITCHES.iter().filter_map(|part| Some(labelled(part.name, (part.state)(&taken)?))));
            }
            // Until the fit is there, nothing is known of how a model that may take parts was estimated.
            None if !model.is_plain() || model.parts != model.without_parts().parts => {
                header.push(labelled("kernel", fitted::kernel(model.kernel)))
            }
            _ => {
                let best = shown.filter(|_| model.given_kernels().is_empty());
                let best = best.map(|diagnosis| format!("{} (best)", diagnosis.parameters.kernel.title()));
                header.push(labelled("kernel", best.unwrap_or(fitted::kernel(model.kernel))));
                header.extend(lengthscale.into_iter().chain(fitted::describe(model, self.inputs)));
            }
        }
        header
    }

    /// In a sum it moves the main term's λ.
    fn cursor(&self) -> Option<LengthscaleCursor> {
        /// Without an objective to span, λ may move this many decades from where it is.
        const DECADES: f64 = 1.0;
        let found = self.diagnosis.current().filter(|diagnosis| diagnosis.parameters.kernel.is_stationary())?;
        let own = |form: Form| form.kernel().and(form.correlation()).map(|own| own.lengthscales.clone());
        let lengthscales: Vec<f64> = found.parameters.covariance.forms().filter_map(own).flatten().collect();
        let range = match &self.profile {
            Some(profile) => profile.output().map(|all| (all.range.0.log10(), all.range.1.log10()))?,
            None => lengthscales.get(self.slot).map(|own| (own.log10() - DECADES, own.log10() + DECADES))?,
        };
        let kernel = self.taken.as_ref()?.kernel_choice();
        Some(LengthscaleCursor { kernel, lengthscales, slot: self.slot, range, inputs: self.inputs })
    }
}

pub fn view(
    settings: &Settings,
    table: &Arc<Table>,
    board: &Board,
) -> (Screen, Option<LengthscaleCursor>, Option<Taken>) {
    let subject = Subject::of_file(table, &settings.selection, &settings.model);
    let diagnosis = board.ask(Diagnose(subject.clone()));
    if diagnosis.error.as_ref().is_some_and(Error::is_doubt_about_y) {
        return (choice(table), None, None);
    }
    let studies = Studies::ask(settings, subject, diagnosis, board);
    let page = match settings.page {
        0 => studies.map_page(board).unwrap_or_else(|| studies.first_page()),
        1 => reach::page(&studies.diagnosis, &studies.band, settings.model.level),
        PARTS_PAGE => studies.parts_page(table, board),
        _ => {
            let is_fitted = studies.diagnosis.updating.is_none();
            terms::page(&studies.diagnosis, &board.ask_as(0, Decompose(studies.slice.clone()), is_fitted))
        }
    };
    (Screen { header: studies.header(table), ..page }, studies.cursor(), studies.diagnosis.current().map(Taken::of))
}
