//! An image in few colours, which every protocol sends in far fewer bytes.

use tiny_skia::Pixmap;

use crate::figure::Rgb;

#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    pub width: usize,
    /// The commonest colour first.
    pub palette: Vec<Rgb>,
    /// Row by row from the top.
    pub pixels: Vec<u8>,
}

/// The colours that agree in the top five bits of each part.
#[derive(Clone, Copy, Default)]
struct Bin {
    pixels: u32,
    /// The colour of its longest run, so that a flat area keeps its colour exactly.
    colour: Rgb,
    longest: u32,
}

fn bin_of([red, green, blue, _]: [u8; 4]) -> usize {
    usize::from(red >> 3) << 10 | usize::from(green >> 3) << 5 | usize::from(blue >> 3)
}

fn squared_distance(a: Rgb, b: Rgb) -> u32 {
    (0..3).map(|i| u32::from(a[i].abs_diff(b[i])).pow(2)).sum()
}

/// The commonest colours that are far enough apart for there to be at most `most`.
fn choose(commonest_first: &[Rgb], most: usize) -> Vec<Rgb> {
    let mut apart = 150;
    loop {
        let mut palette: Vec<Rgb> = Vec::new();
        for &colour in commonest_first {
            if palette.iter().all(|&chosen| squared_distance(chosen, colour) >= apart) {
                palette.push(colour);
            }
        }
        if palette.len() <= most {
            return palette;
        }
        apart += apart / 2;
    }
}

impl Indexed {
    /// `most` is from 1 to 256.
    pub fn new(pixmap: &Pixmap, most: usize) -> Self {
        let all = pixmap.data().as_chunks::<4>().0;
        let runs: Vec<([u8; 4], u32)> = all.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
        let mut bins = vec![Bin::default(); 1 << 15];
        let mut used = Vec::new();
        for &(pixel, length) in &runs {
            let bin = &mut bins[bin_of(pixel)];
            used.extend((bin.pixels == 0).then_some(bin_of(pixel)));
            bin.pixels += length;
            if length > bin.longest {
                (bin.colour, bin.longest) = ([pixel[0], pixel[1], pixel[2]], length);
            }
        }
        used.sort_by_key(|&bin| std::cmp::Reverse(bins[bin].pixels));
        let palette = choose(&used.iter().map(|&bin| bins[bin].colour).collect::<Vec<_>>(), most);
        let mut nearest = vec![0; bins.len()];
        for &bin in &used {
            let closest = (0..palette.len()).min_by_key(|&entry| squared_distance(palette[entry], bins[bin].colour));
            nearest[bin] = closest.unwrap_or(0) as u8;
        }
        let mut pixels = Vec::with_capacity(all.len());
        runs.iter().for_each(|&(pixel, length)| pixels.resize(pixels.len() + length as usize, nearest[bin_of(pixel)]));
        Self { width: pixmap.width() as usize, palette, pixels }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn part(&self, columns: std::ops::Range<usize>, rows: std::ops::Range<usize>) -> Self {
        let lines = self.pixels.chunks(self.width).take(rows.end).skip(rows.start);
        let pixels = lines.map(|line| &line[columns.clone()]).collect::<Vec<_>>().concat();
        Self { width: columns.len(), palette: self.palette.clone(), pixels }
    }

    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.as_flattened());
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.pixels));
        written.expect("an image with pixels is written to memory");
        file
    }
}
