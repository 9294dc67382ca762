//! Panels and sentences from answers that may not be current.

use crate::figure::{Panel, Role, Span, Text};
use crate::jobs::Latest;
use crate::study::Study;

impl<S: Study> Latest<S> {
    /// What to show for want of an answer.
    pub fn placeholder(&self) -> Span {
        self.error.as_ref().map_or(Role::Dim.span("Computing…"), |error| format!("No result: {error}.").into())
    }

    /// A panel drawn from the answer, marked while that is not current. `title` serves until there is one.
    pub fn panel(&self, title: &str, draw: impl FnOnce(&S, &S::Output) -> Panel) -> Panel {
        let panel = self
            .shown()
            .map_or_else(|| Panel::message(title, self.placeholder()), |(study, output)| draw(study, output));
        Panel { updating: self.updating.or(panel.updating), ..panel }
    }

    /// Marks a panel that also draws on this answer.
    pub fn marking(&self, panel: Panel) -> Panel {
        Panel { updating: panel.updating.or(self.updating), ..panel }
    }

    /// A sentence from the answer. An earlier question's is dimmed, and says so.
    pub fn sentence(&self, write: impl FnOnce(&S, &S::Output) -> Text) -> Text {
        self.dimming(self.shown().map_or_else(|| vec![self.placeholder()], |(study, output)| write(study, output)))
    }

    /// Dims a sentence that also draws on this answer, until that is current.
    pub fn dimming(&self, text: Text) -> Text {
        if self.updating.is_none() || text.iter().all(|span| span.role == Role::Dim) {
            return text;
        }
        dimmed(text)
    }
}

pub(super) const UPDATING: &str = "Updating… ";

/// A sentence that is not current.
pub(super) fn dimmed(text: Text) -> Text {
    [Role::Dim.span(UPDATING)].into_iter().chain(text.into_iter().map(|span| Role::Dim.span(span.text))).collect()
}
