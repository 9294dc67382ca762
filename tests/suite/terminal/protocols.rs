//! A terminal's side of the three image protocols, written from their specifications.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ratatui::layout::{Position, Rect};

#[derive(Clone, Debug)]
pub struct Image {
    pub area: Rect,
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
    /// Kitty's name for it.
    id: Option<u32>,
}

/// The images that some output leaves on a screen of 10×20 cells.
#[derive(Default)]
pub struct Wall {
    pub images: Vec<Image>,
    /// Of every image that has come.
    pub received: Vec<Rect>,
    cursor: Position,
    /// The keys and the data so far of a kitty image that comes in chunks.
    chunks: Option<(String, String)>,
}

fn value<'a>(keys: &'a str, name: &str) -> Option<&'a str> {
    keys.split([',', ';']).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

fn png(base64: &str) -> (usize, Vec<[u8; 3]>) {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(STANDARD.decode(base64).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    assert_eq!(frame.color_type, png::ColorType::Rgb);
    (frame.width as usize, bytes.as_chunks().0.to_vec())
}

/// The numbers at the start of some text, and the rest.
fn numbers(text: &str) -> (Vec<usize>, &str) {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ';').unwrap_or(text.len()));
    (digits.split(';').filter_map(|number| number.parse().ok()).collect(), rest)
}

fn sixel(text: &str) -> (usize, Vec<[u8; 3]>) {
    let (raster, mut rest) = numbers(text.strip_prefix('"').unwrap());
    let [1, 1, width, height] = raster[..] else { panic!("{raster:?}") };
    assert!(width <= 1000 && height <= 1000);
    let (mut pixels, mut palette) = (vec![None; width * height], [[0; 3]; 256]);
    let (mut x, mut top, mut colour, mut repeat) = (0, 0, 0, 1);
    while let Some(command) = rest.bytes().next() {
        let arguments;
        (arguments, rest) = numbers(&rest[1..]);
        match (command, &arguments[..]) {
            (b'#', &[index]) => colour = index,
            (b'#', &[index, 2, red, green, blue]) => {
                palette[index] = [red, green, blue].map(|part| ((part * 255 + 50) / 100) as u8)
            }
            (b'!', &[count]) => repeat = count,
            (b'$', []) => x = 0,
            (b'-', []) => (x, top) = (0, top + 6),
            (b'?'..=b'~', []) => {
                for row in (0..6).filter(|row| (command - b'?') >> row & 1 == 1) {
                    pixels[(top + row) * width..][..width][x..x + repeat].fill(Some(palette[colour]));
                }
                (x, repeat) = (x + repeat, 1);
            }
            other => panic!("{other:?}"),
        }
    }
    (width, pixels.into_iter().map(|pixel| pixel.expect("every pixel is painted")).collect())
}

impl Wall {
    pub fn of(output: &[u8]) -> Self {
        let mut wall = Self::default();
        String::from_utf8_lossy(output).split('\x1b').for_each(|sequence| wall.obey(sequence));
        wall
    }

    fn hang(&mut self, (width, pixels): (usize, Vec<[u8; 3]>), id: Option<u32>) -> Rect {
        let area = Rect::new(self.cursor.x, self.cursor.y, width as u16 / 10, (pixels.len() / width) as u16 / 20);
        // Kitty replaces an image of the same name. The others paint over what was there.
        self.images.retain(|old| if id.is_some() { old.id != id } else { old.area.union(area) != area });
        self.images.push(Image { area, width, pixels, id });
        self.received.push(area);
        area
    }

    fn kitty(&mut self, keys: &str, data: &str) {
        assert!(data.len() <= 4096);
        match (value(keys, "a"), value(keys, "d")) {
            (Some("q"), _) => {}
            (Some("d"), Some("A")) => self.images.clear(),
            (Some("d"), Some("I")) => self.images.retain(|image| image.id != value(keys, "i").unwrap().parse().ok()),
            _ => {
                self.chunks.get_or_insert((keys.into(), String::new())).1 += data;
                if let Some((keys, data)) = self.chunks.take_if(|_| value(keys, "m") == Some("0")) {
                    assert!(
                        [("a", "T"), ("f", "100"), ("C", "1"), ("q", "2")]
                            .iter()
                            .all(|key| value(&keys, key.0) == Some(key.1))
                    );
                    let area = self.hang(png(&data), value(&keys, "i").unwrap().parse().ok());
                    assert_eq!(
                        ["c", "r"].map(|key| value(&keys, key).unwrap().parse()),
                        [Ok(area.width), Ok(area.height)]
                    );
                }
            }
        }
    }

    /// One escape sequence without its ESC, and any text after it.
    fn obey(&mut self, sequence: &str) {
        if let Some(command) = sequence.strip_prefix("_G") {
            let (keys, data) = command.split_once(';').unwrap_or((command, ""));
            self.kitty(keys, data);
        } else if let Some((keys, data)) = sequence.strip_prefix("]1337;File=").and_then(|file| file.split_once(':')) {
            let area = self.hang(png(data.strip_suffix('\x07').unwrap()), None);
            assert_eq!(
                ["inline", "width", "height"].map(|key| value(keys, key).unwrap().parse()),
                [1, area.width, area.height].map(Ok)
            );
        } else if let Some(data) = sequence.strip_prefix("P9;1q") {
            self.hang(sixel(data), None);
        } else if let Some((arguments, rest)) = sequence.strip_prefix('[').map(numbers) {
            let Position { x, y } = self.cursor;
            match (&arguments[..], rest.chars().next()) {
                (&[row, column], Some('H')) => self.cursor = Position::new(column as u16 - 1, row as u16 - 1),
                // Erasing its cells takes an image away, unless it is kitty's. Its last row goes last.
                ([2], Some('J')) => self.images.retain(|image| image.id.is_some()),
                (&[count], Some('X')) => self.images.retain(|image| {
                    image.id.is_some() || image.area.rows().next_back() != Some(Rect::new(x, y, count as u16, 1))
                }),
                _ => {}
            }
        }
    }
}
