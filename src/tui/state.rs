//! What the user has chosen: each view's settings, the data, and the scene of the tour.

use std::sync::Arc;

use crate::figure::{Colours, Graphics, Look};
use crate::input::{self, Selection, Table};
use crate::settings::{self, BuiltInSeries, Context, Settings};
use crate::study::parts::Taken;
use crate::view::LengthscaleCursor;
use crate::view::figures::Preset;
use crate::view::tour::SCENES;

pub struct State {
    /// The current view's.
    pub settings: Settings,
    /// The other views'. The map shares those of the scale view.
    parked: Vec<Settings>,
    file: Option<Arc<Table>>,
    /// The file's columns, while a built-in series is shown.
    pub(super) file_selection: Selection,
    built_in: [Arc<Table>; 2],
    /// What the terminal can show, where the settings leave it open.
    pub(super) detected: Look,
    /// From the last screen: where λ stands, and how many panels there are.
    pub(super) cursor: Option<LengthscaleCursor>,
    pub(super) choices: usize,
    /// The parts of view 4's last fit.
    pub(super) taken: Option<Taken>,
    /// View 4 as the user had it, while a scene shows its own data there.
    own_data_view: Option<Settings>,
    pub(super) scene: Option<usize>,
}

impl State {
    /// `others` are the settings of the views that do not come first.
    pub fn new(
        settings: Settings,
        others: Vec<Settings>,
        file: Option<Arc<Table>>,
        detected: Look,
    ) -> Result<Self, input::Error> {
        Ok(Self {
            settings,
            parked: others,
            file,
            file_selection: Selection::default(),
            built_in: [Arc::new(BuiltInSeries::Nile.table()?), Arc::new(BuiltInSeries::Co2.table()?)],
            detected,
            cursor: None,
            choices: 0,
            taken: None,
            own_data_view: None,
            scene: None,
        })
    }

    pub fn table(&self) -> &Arc<Table> {
        match (self.settings.series, &self.file) {
            (None, Some(file)) => file,
            (series, _) => &self.built_in[series.unwrap_or(BuiltInSeries::Nile) as usize],
        }
    }

    pub(super) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// Asking for glyphs, or for few colours, is asking for cells, unless a protocol is named too.
    pub fn look(&self) -> Look {
        let (asked, mut found) = (self.settings.look, self.detected);
        if asked.glyphs.is_some() || asked.or(found).colours() != Colours::Many {
            found.graphics = Some(Graphics::Cells);
        }
        asked.or(found)
    }

    /// Takes in what the terminal has said of itself.
    pub(super) fn learn(&mut self, found: Look) {
        // A terminal that shows images has 256 colours, whatever TERM says.
        if found.has_pixels() && self.detected.colours == Some(Colours::Sixteen) {
            self.detected.colours = Some(Colours::Many);
        }
        self.detected.theme.take_if(|_| found.background.is_some());
        self.detected = found.or(self.detected);
    }

    pub(super) fn open(&mut self, context: Context) {
        let is_shared =
            |settings: &Settings| settings.context == context || (settings.context.has_truth() && context.has_truth());
        let left = self.settings.clone();
        if !is_shared(&left) {
            let parked = self.parked.iter().position(is_shared);
            self.settings = parked.map_or_else(|| Settings::new(context), |index| self.parked.remove(index));
            self.parked.push(left.clone());
        }
        let settings = &mut self.settings;
        if settings.context != context {
            (settings.context, settings.page, settings.panel) = (context, 0, None);
            (settings.comparison, settings.pinned) = (None, None);
        }
        // Views 2 and 4 show the same columns of the file.
        let shows_file = |settings: &Settings| settings.shows_table() && settings.series.is_none();
        if shows_file(&left) && shows_file(settings) && settings.selection != left.selection {
            (settings.selection, settings.model.lengthscales) = (left.selection, None);
        }
        (settings.look, settings.mouse, self.cursor) = (left.look, left.mouse, None);
    }

    /// The user's own file keeps its settings in view 4, and gets them back after a scene with other data.
    pub(super) fn show(&mut self, preset: Preset) {
        self.open(preset.context);
        let Settings { look, mouse, file, format, selection, .. } = self.settings.clone();
        let Ok(settings) = preset.settings() else { return };
        if preset.context != Context::DataView {
            self.settings = Settings { look, mouse, file, format, selection, ..settings };
        } else if settings.series.is_some() {
            if self.own_data_view.is_none() && self.settings.series.is_none() {
                self.file_selection = selection;
            }
            self.own_data_view.get_or_insert(self.settings.clone());
            (self.settings, self.taken) = (Settings { look, mouse, file, format, ..settings }, None);
        } else if let Some(own) = self.own_data_view.take() {
            (self.settings, self.taken) = (Settings { look, mouse, ..own }, None);
        }
    }

    /// Past the last scene the tour ends.
    pub fn show_scene(&mut self, index: usize) {
        self.scene = Some(index).filter(|&index| index < SCENES.len());
        SCENES.get(index).into_iter().for_each(|scene| self.show(scene.preset));
    }

    /// Takes new settings if they go together.
    pub(super) fn change(&mut self, edit: impl FnOnce(&mut Settings)) -> bool {
        let mut next = self.settings.clone();
        edit(&mut next);
        let is_valid = next.check().is_ok();
        if is_valid {
            self.settings = next;
        }
        is_valid
    }

    /// Changing the setting that was being compared ends the comparison, in which the change would not show.
    pub(super) fn release_compared(&mut self, before: &Settings) {
        let value = |settings: &Settings| {
            let name = settings.comparison.as_ref()?.setting;
            settings::of(settings.context).find(|setting| setting.name == name).map(|setting| (setting.print)(settings))
        };
        if (before.context, &before.comparison) == (self.settings.context, &self.settings.comparison)
            && value(before) != value(&self.settings)
        {
            self.settings.comparison = None;
        }
    }
}
