//! The images on the terminal: which are there, which must go, and when new ones are sent.

use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use crate::figure::Graphics;
use crate::figure::pixels::{Indexed, Picture, protocol};

/// On a limited link, pictures wait until they have stayed the same for this long.
const QUIET: Duration = Duration::from_millis(350);
/// There they go in strips of about this many bytes, so that a key never waits long behind one.
const STRIP_BYTES: usize = 12_000;
/// xterm cuts a sixel image at this many pixels each way.
const LARGEST_SIXEL: usize = 1000;
/// Enough for smooth edges in half a dozen inks.
const MOST_COLOURS: usize = 96;
/// A terminal that takes fewer bytes a second than this, over a sample of this many, counts as a limited link.
const LEAST_RATE: f64 = 200_000.0;
const SAMPLE_BYTES: usize = 40_000;

/// Part or all of a picture, ready to send.
struct Tile {
    area: Rect,
    bytes: Vec<u8>,
}

struct Hung {
    picture: Picture,
    /// The parts that the terminal shows.
    shown: Vec<Rect>,
    /// The rest; `None` until the picture is encoded.
    waiting: Option<Vec<Tile>>,
}

/// What a frame sends before its cells and after them.
#[derive(Default)]
pub struct Changes {
    pub removals: String,
    pub images: Vec<u8>,
}

pub struct Gallery {
    graphics: Graphics,
    hung: Vec<Hung>,
    changed_at: Instant,
    /// Whether the user has said that the link is limited, and whether it has shown itself to be.
    is_limited: bool,
    is_slow: bool,
    /// The bytes of recent images, and the time that they took to write.
    sample: (usize, Duration),
}

/// Tiles of at most `most` columns and rows.
fn cut(image: &Indexed, area: Rect, most: (u16, u16), graphics: Graphics) -> Vec<Tile> {
    let cell = (image.width / usize::from(area.width), image.height() / usize::from(area.height));
    let pixels = |from: u16, count: u16, each: usize| usize::from(from) * each..usize::from(from + count) * each;
    let mut tiles = Vec::new();
    for top in (0..area.height).step_by(most.1.max(1).into()) {
        for left in (0..area.width).step_by(most.0.max(1).into()) {
            let part = Rect::new(area.x + left, area.y + top, most.0.max(1), most.1.max(1)).intersection(area);
            let image = image.part(pixels(left, part.width, cell.0), pixels(top, part.height, cell.1));
            tiles.push(Tile { area: part, bytes: protocol::place(graphics, &image, part) });
        }
    }
    tiles
}

fn encode(picture: &Picture, graphics: Graphics, colours: usize, in_strips: bool) -> Vec<Tile> {
    let (Some(image), area) = (picture.image(colours), picture.area) else { return Vec::new() };
    let fitting = |cells: u16, pixels: usize| match graphics {
        Graphics::Sixel => cells.div_ceil(pixels.div_ceil(LARGEST_SIXEL - pixels / usize::from(cells)) as u16),
        _ => cells,
    };
    let most = (fitting(area.width, image.width), fitting(area.height, image.height()));
    let whole = cut(&image, area, most, graphics);
    let strips = whole.iter().map(|tile| tile.bytes.len()).max().unwrap_or(0).div_ceil(STRIP_BYTES);
    if in_strips && strips > 1 {
        cut(&image, area, (most.0, most.1.div_ceil(strips.min(1000) as u16)), graphics)
    } else {
        whole
    }
}

impl Gallery {
    pub fn new(is_limited: bool) -> Self {
        Self {
            graphics: Graphics::Cells,
            hung: Vec::new(),
            changed_at: Instant::now(),
            is_limited,
            is_slow: false,
            sample: Default::default(),
        }
    }

    fn is_sparing(&self) -> bool {
        self.is_limited || self.is_slow
    }

    /// The screen has been cleared.
    pub fn forget(&mut self) {
        self.hung.clear();
    }

    /// The cells that images cover.
    pub fn covered(&self) -> impl Iterator<Item = Rect> {
        self.hung.iter().flat_map(|hung| &hung.shown).copied()
    }

    /// When a picture that is shown in cells is due to be sent.
    pub fn sharpens_at(&self) -> Option<Instant> {
        let is_waiting = self.hung.iter().any(|hung| hung.waiting.as_ref().is_none_or(|tiles| !tiles.is_empty()));
        is_waiting.then(|| self.changed_at + QUIET)
    }

    /// A write blocks while the terminal is behind, which tells its speed.
    pub fn wrote(&mut self, bytes: usize, took: Duration) {
        self.sample = (self.sample.0 + bytes, self.sample.1 + took);
        let is_slow = (self.sample.0 as f64) < LEAST_RATE * self.sample.1.as_secs_f64();
        if self.sample.0 >= SAMPLE_BYTES {
            (self.is_slow, self.sample) = (is_slow, Default::default());
        }
    }

    /// Encodes the first `count` pictures that are not yet, each on its own thread.
    fn encode(&mut self, count: usize, colours: usize) {
        let (graphics, in_strips) = (self.graphics, self.is_sparing());
        std::thread::scope(|scope| {
            for hung in self.hung.iter_mut().filter(|hung| hung.waiting.is_none()).take(count) {
                scope.spawn(move || hung.waiting = Some(encode(&hung.picture, graphics, colours, in_strips)));
            }
        });
    }

    /// Sends only the pictures that have changed: at once, or on a limited link a strip a frame once all is quiet.
    pub fn update(&mut self, pictures: Vec<Picture>, graphics: Graphics, registers: Option<usize>) -> Changes {
        let (mut old, was) = (std::mem::take(&mut self.hung), std::mem::replace(&mut self.graphics, graphics));
        for mut picture in pictures {
            // On a limited link the values are read out, but a moving crosshair is not worth an image.
            picture.crosshair.take_if(|_| self.is_sparing());
            let same = old.iter().position(|hung| hung.picture == picture && was == graphics);
            if same.is_none() {
                self.changed_at = Instant::now();
            }
            self.hung
                .push(same.map_or(Hung { picture, shown: Vec::new(), waiting: None }, |index| old.swap_remove(index)));
        }
        let most = if self.is_sparing() { usize::from(self.changed_at.elapsed() >= QUIET) } else { usize::MAX };
        let limit = registers.filter(|_| graphics == Graphics::Sixel);
        self.encode(most, limit.unwrap_or(MOST_COLOURS).clamp(2, MOST_COLOURS));
        let (mut changes, mut left) = (Changes::default(), most);
        for Hung { shown, waiting, .. } in &mut self.hung {
            for tile in waiting.iter_mut().flat_map(|tiles| tiles.drain(..left.min(tiles.len()))).collect::<Vec<_>>() {
                shown.push(tile.area);
                changes.images.extend(tile.bytes);
                left -= 1;
            }
        }
        // A new image on the same cells replaces an old one without a blank between.
        let is_replaced = |area: &Rect| was == graphics && self.covered().any(|new| new == *area);
        let stale = old.iter().flat_map(|hung| &hung.shown).filter(|area| !is_replaced(area));
        changes.removals = stale.map(|&area| protocol::remove(was, area)).collect();
        changes
    }
}
