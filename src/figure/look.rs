//! What a terminal can show.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glyphs {
    Braille,
    Blocks,
    Ascii,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colours {
    Many,
    Sixteen,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Dark,
    Light,
}

/// How plots reach the terminal: by one of three image protocols, or as text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Graphics {
    Kitty,
    Iterm,
    Sixel,
    Cells,
}

pub type Rgb = [u8; 3];

pub fn is_bright([red, green, blue]: Rgb) -> bool {
    3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 10 * 135
}

/// Each part is open until the user or the terminal settles it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    pub glyphs: Option<Glyphs>,
    pub colours: Option<Colours>,
    pub theme: Option<Theme>,
    pub graphics: Option<Graphics>,
    /// The terminal's own background.
    pub background: Option<Rgb>,
    /// A cell's width and height in pixels.
    pub cell: Option<(u16, u16)>,
}

impl Look {
    /// What the environment's variables say of the terminal.
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        let term = set("TERM").unwrap_or_default();
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set).unwrap_or_default().to_lowercase();
        let is_unicode = cfg!(windows) || locale.contains("utf-8") || locale.contains("utf8");
        let has_many = ["256", "direct", "kitty", "alacritty", "foot", "wezterm", "ghostty"]
            .iter()
            .any(|name| term.contains(name));
        // vt100 and its kin have no colour, but vte is another family.
        let is_dec = term.strip_prefix("vt").is_some_and(|model| model.starts_with(|c: char| c.is_ascii_digit()));
        // COLORFGBG ends with the background's number among the 16 colours.
        let background = set("COLORFGBG").and_then(|pair| pair.rsplit(';').next()?.parse::<u8>().ok());
        Self {
            // The Linux console's fonts have no braille.
            glyphs: Some(if !is_unicode {
                Glyphs::Ascii
            } else if term == "linux" {
                Glyphs::Blocks
            } else {
                Glyphs::Braille
            }),
            colours: Some(if set("NO_COLOR").is_some() || term == "dumb" || is_dec {
                Colours::None
            } else if has_many || set("COLORTERM").is_some() || cfg!(windows) {
                Colours::Many
            } else {
                Colours::Sixteen
            }),
            theme: background.map(|colour| if colour == 7 || colour > 8 { Theme::Light } else { Theme::Dark }),
            ..Self::default()
        }
    }

    /// With the open parts taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            glyphs: self.glyphs.or(other.glyphs),
            colours: self.colours.or(other.colours),
            theme: self.theme.or(other.theme),
            graphics: self.graphics.or(other.graphics),
            background: self.background.or(other.background),
            cell: self.cell.or(other.cell),
        }
    }

    pub fn glyphs(self) -> Glyphs {
        self.glyphs.unwrap_or(Glyphs::Braille)
    }

    pub fn colours(self) -> Colours {
        self.colours.unwrap_or(Colours::Many)
    }

    pub fn theme(self) -> Theme {
        let found = self.background.map(|background| if is_bright(background) { Theme::Light } else { Theme::Dark });
        self.theme.or(found).unwrap_or(Theme::Dark)
    }

    pub fn graphics(self) -> Graphics {
        self.graphics.unwrap_or(Graphics::Cells)
    }

    pub fn has_pixels(self) -> bool {
        self.graphics() != Graphics::Cells
    }

    pub fn cell(self) -> (u16, u16) {
        self.cell.unwrap_or((10, 20))
    }

    /// The background, unless the theme asked for would not show on it.
    pub fn paper(self) -> Rgb {
        let is_light = self.theme() == Theme::Light;
        let usual = if is_light { [255; 3] } else { [18; 3] };
        self.background.filter(|&background| is_bright(background) == is_light).unwrap_or(usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn look(variables: &[(&str, &str)]) -> Look {
        Look::from_environment(|name| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_string()))
    }

    #[test]
    #[cfg(unix)]
    fn the_environment_settles_the_look() {
        assert_eq!(look(&[("LANG", "en_GB.UTF-8")]).glyphs, Some(Glyphs::Braille));
        assert_eq!(look(&[("LANG", "en_GB.UTF-8"), ("LC_ALL", "C")]).glyphs, Some(Glyphs::Ascii));
        assert_eq!(look(&[("TERM", "xterm-256color"), ("NO_COLOR", "")]).colours, Some(Colours::Many));
        assert_eq!(look(&[("TERM", "xterm-256color"), ("NO_COLOR", "1")]).colours, Some(Colours::None));
        assert_eq!(look(&[("TERM", "xterm")]).colours, Some(Colours::Sixteen));
        assert_eq!(look(&[("TERM", "vte-256color")]).colours, Some(Colours::Many));
        assert_eq!(look(&[("TERM", "vt220")]).colours, Some(Colours::None));
        assert_eq!(look(&[("COLORFGBG", "0;default;15")]).theme, Some(Theme::Light));
    }
}
