//! The built-in DejaVu fonts, which measure all text and draw it in pixels.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

use crate::figure::Span;

static FACES: LazyLock<[Face<'static>; 4]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold(), dejavu::sans_mono::regular(), dejavu::sans_mono::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in fonts are sound"))
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub is_mono: bool,
    pub size: f64,
}

/// A character's shape in a font.
pub struct Glyph {
    pub face: &'static Face<'static>,
    pub id: GlyphId,
    /// From the face's units to the drawing's.
    pub scale: f64,
}

impl Glyph {
    pub fn advance(&self) -> f64 {
        self.scale * f64::from(self.face.glyph_hor_advance(self.id).unwrap_or(0))
    }
}

impl Font {
    /// The monospaced face has fewer characters, and borrows the rest. One that neither has is an empty box.
    pub fn glyph(self, c: char, is_bold: bool) -> Glyph {
        let [own, sans] = [2 * usize::from(self.is_mono), 0].map(|family| &FACES[family + usize::from(is_bold)]);
        let found = [own, sans].into_iter().find_map(|face| Some((face, face.glyph_index(c)?)));
        let (face, id) = found.unwrap_or((own, GlyphId(0)));
        Glyph { face, id, scale: self.size / f64::from(face.units_per_em()) }
    }

    pub fn measure(self, text: &str, is_bold: bool) -> f64 {
        text.chars().map(|c| self.glyph(c, is_bold).advance()).sum()
    }

    pub fn width(self, text: &[Span]) -> f64 {
        text.iter().map(|span| self.measure(&span.text, span.role.is_bold())).sum()
    }
}
