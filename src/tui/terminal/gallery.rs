//! The images on the terminal: which are there, which must go, and when new ones are sent.

use std::time::{Duration, Instant};

use ratatui::layout::{Rect, Size};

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

/// A picture's visible cells, in tiles of at most `most` columns and rows.
fn cut(picture: &Picture, image: &Indexed, most: Size, graphics: Graphics) -> Vec<Tile> {
    let (whole, mut tiles) = (picture.area, Vec::new());
    let cell = (image.width / usize::from(whole.width), image.height() / usize::from(whole.height));
    let pixels = |from: u16, count: u16, each: usize| usize::from(from) * each..usize::from(from + count) * each;
    for part in picture.visible() {
        for top in (part.top()..part.bottom()).step_by(most.height.into()) {
            for left in (part.left()..part.right()).step_by(most.width.into()) {
                let area = Rect::new(left, top, most.width, most.height).intersection(part);
                let image =
                    image.part(pixels(left - whole.x, area.width, cell.0), pixels(top - whole.y, area.height, cell.1));
                tiles.push(Tile { area, bytes: protocol::place(graphics, &image, area) });
            }
        }
    }
    tiles
}

fn encode(picture: &Picture, graphics: Graphics, colours: usize, in_strips: bool) -> Vec<Tile> {
    let (Some(image), area) = (picture.image(colours), picture.area) else { return Vec::new() };
    let fitting = |cells: u16, pixels: usize| match graphics {
        Graphics::Sixel => cells.min((LARGEST_SIXEL * usize::from(cells) / pixels) as u16),
        _ => cells,
    };
    let most = Size::new(fitting(area.width, image.width), fitting(area.height, image.height()));
    let tiles = cut(picture, &image, most, graphics);
    let strips = tiles.iter().map(|tile| tile.bytes.len()).max().unwrap_or(0).div_ceil(STRIP_BYTES);
    if !in_strips || strips <= 1 {
        return tiles;
    }
    cut(picture, &image, Size { height: usize::from(most.height).div_ceil(strips) as u16, ..most }, graphics)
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
