//! The bytes from a terminal as keys, mouse reports and replies.
//!
//! Crossterm's reader would take the replies for keys, and it stalls after 1,024 bytes, which a moving mouse soon sends.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::Reply;

const ESC: u8 = 0x1b;
/// No reply is longer, so a sequence that is has lost its end.
const LONGEST: usize = 256;

#[derive(Debug, PartialEq)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    Reply(Reply),
}

/// The bytes used and what they mean, if anything. `None` if more must come.
type Parsed = Option<(usize, Option<Input>)>;

fn key(code: KeyCode) -> Option<Input> {
    Some(Input::Key(code.into()))
}

/// `code` holds the button in its low two bits, 32 for motion and 64 for the wheel. Places count from 1.
fn mouse(code: u32, column: u32, row: u32, is_release: bool) -> Option<Input> {
    let button = [MouseButton::Left, MouseButton::Middle, MouseButton::Right].get(code as usize & 3).copied();
    let kind = match (code & 0xe0, button) {
        (64, Some(MouseButton::Left)) => MouseEventKind::ScrollUp,
        (64, Some(MouseButton::Middle)) => MouseEventKind::ScrollDown,
        (32, button) => button.map_or(MouseEventKind::Moved, MouseEventKind::Drag),
        (0, Some(button)) if !is_release => MouseEventKind::Down(button),
        (0, button) => MouseEventKind::Up(button.unwrap_or(MouseButton::Left)),
        _ => return None,
    };
    let [column, row] = [column, row].map(|place| u16::try_from(place.saturating_sub(1)).unwrap_or(u16::MAX));
    Some(Input::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
}

/// The keys that end in a letter, after either CSI or SS3.
fn lettered(letter: u8) -> Option<Input> {
    key(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'M' => KeyCode::Enter,
        b'P' => KeyCode::F(1),
        b'Z' => KeyCode::BackTab,
        _ => return None,
    })
}

/// `bytes` start with ESC [.
fn control_sequence(bytes: &[u8]) -> Parsed {
    let end = 2 + bytes[2..].iter().position(|byte| !(0x20..0x40).contains(byte))?;
    let parameters = String::from_utf8_lossy(&bytes[2..end]);
    let numbers: Vec<u32> =
        parameters.trim_start_matches(['<', '?']).split(';').filter_map(|number| number.parse().ok()).collect();
    let input = match (bytes[2], &numbers[..], bytes[end]) {
        // A control character, such as Ctrl-C, ends the sequence and still counts.
        (.., ..0x20) => return Some((end, None)),
        // The oldest mouse report is three raw bytes, and the Linux console's F1 is ESC [ [ A.
        (b'M', ..) => {
            let [code, column, row] = bytes.get(3..)?.first_chunk()?.map(|byte| u32::from(byte.saturating_sub(32)));
            return Some((6, mouse(code, column, row, false)));
        }
        (b'[', ..) => {
            return Some((4, key(KeyCode::F(1)).filter(|_| bytes.get(3) == Some(&b'A')))).filter(|_| bytes.len() > 3);
        }
        (b'<', &[code, column, row], last) => mouse(code, column, row, last == b'm'),
        (_, &[code @ (32..), column, row], b'M') => mouse(code - 32, column, row, false),
        (b'?', [_, features @ ..], b'c') => Some(Input::Reply(Reply::Attributes { has_sixel: features.contains(&4) })),
        (b'?', &[1, 0, count], b'S') => Some(Input::Reply(Reply::Registers(count as usize))),
        (b'?', ..) => None,
        (_, &[6, height, width], b't') => {
            u16::try_from(width).ok().zip(u16::try_from(height).ok()).map(|size| Input::Reply(Reply::Cell(size)))
        }
        (_, [2, ..], b'~') => key(KeyCode::Insert),
        (_, [3, ..], b'~') => key(KeyCode::Delete),
        (_, [5, ..], b'~') => key(KeyCode::PageUp),
        (_, [6, ..], b'~') => key(KeyCode::PageDown),
        (_, [11, ..], b'~') => key(KeyCode::F(1)),
        (.., letter) => lettered(letter),
    };
    Some((end + 1, input))
}

/// "rgb:RRRR/GGGG/BBBB", with one to four digits to a part.
fn colour(text: &str) -> Option<[u8; 3]> {
    let part = |digits: &str| {
        let most = 16u32.pow(Some(digits.len() as u32).filter(|count| (1..=4).contains(count))?) - 1;
        Some(((u32::from_str_radix(digits, 16).ok()? * 255 + most / 2) / most) as u8)
    };
    text.split_once(':')?.1.split('/').take(3).map(part).collect::<Option<Vec<u8>>>()?.try_into().ok()
}

/// `bytes` start with ESC and ], P or _, and run to BEL or ESC \.
fn string(bytes: &[u8]) -> Parsed {
    let end = 2 + bytes[2..].iter().position(|&byte| byte < 0x20)?;
    let used = match bytes[end] {
        0x07 => end + 1,
        ESC if *bytes.get(end + 1)? == b'\\' => end + 2,
        _ => return Some((end, None)),
    };
    let text = String::from_utf8_lossy(&bytes[2..end]);
    let reply = match bytes[1] {
        b']' => text.strip_prefix("11;").and_then(colour).map(Reply::Background),
        b'P' => text.strip_prefix(">|").map(|name| Reply::Name(name.into())),
        _ => (text.starts_with('G') && text.ends_with(";OK")).then_some(Reply::Kitty),
    };
    Some((used, reply.map(Input::Reply)))
}

fn character(bytes: &[u8]) -> Parsed {
    let length = (bytes[0].leading_ones() as usize).clamp(1, 4);
    match std::str::from_utf8(&bytes[..length.min(bytes.len())]) {
        Ok(text) => Some((length, text.chars().next().and_then(|c| key(KeyCode::Char(c))))),
        Err(error) => error.error_len().map(|invalid| (invalid, None)),
    }
}

fn parse(bytes: &[u8]) -> Parsed {
    match *bytes {
        [] | [ESC] | [ESC, b'O'] => None,
        [ESC, b'[', ..] => control_sequence(bytes),
        [ESC, b']' | b'P' | b'_', ..] => string(bytes),
        [ESC, b'O', letter, ..] => Some((3, lettered(letter))),
        [ESC, ..] => Some((1, key(KeyCode::Esc))),
        [b'\r' | b'\n', ..] => Some((1, key(KeyCode::Enter))),
        [b'\t', ..] => Some((1, key(KeyCode::Tab))),
        [0x08 | 0x7f, ..] => Some((1, key(KeyCode::Backspace))),
        [control @ ..0x20, ..] => {
            Some((1, Some(Input::Key(KeyEvent::new(KeyCode::Char(char::from(control | 0x60)), KeyModifiers::CONTROL)))))
        }
        _ => character(bytes),
    }
}

#[derive(Default)]
pub struct Parser {
    /// The start of something whose end has not come.
    pending: Vec<u8>,
}

impl Parser {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        self.pending.extend(bytes);
        let (mut rest, mut inputs) = (&self.pending[..], Vec::new());
        while let Some((used, input)) = parse(rest) {
            inputs.extend(input);
            rest = &rest[used..];
        }
        self.pending = if rest.len() > LONGEST { Vec::new() } else { rest.to_vec() };
        inputs
    }

    /// How long to wait for the rest, if something is unfinished. ESC alone is most likely the key.
    pub fn patience(&self) -> Option<Duration> {
        (!self.pending.is_empty()).then(|| Duration::from_millis(if self.pending == [ESC] { 40 } else { 1000 }))
    }

    /// The rest has not come.
    pub fn give_up(&mut self) -> Option<Input> {
        key(KeyCode::Esc).filter(|_| std::mem::take(&mut self.pending) == [ESC])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_means_the_same_wherever_it_is_split() {
        let bytes = "\x1b]11;rgb:fefe/00/8\x1b\\é\x1b_Gi=31;OK\x1b\\\x1bP>|WezTerm 1\x1b\\\x1b[6;19;10t\x1b[?1;0;256S\x1b[?2026;2$y\
                     \x1b[?63;4;6c\x1b[<32;10;5M\x1b[M#!\"\x1bOA\x1b[6~\x08\x1bq";
        let at = |kind, column, row| Input::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
        let pressed = |code: KeyCode| Input::Key(code.into());
        let wanted = [
            Input::Reply(Reply::Background([254, 0, 136])),
            pressed(KeyCode::Char('é')),
            Input::Reply(Reply::Kitty),
            Input::Reply(Reply::Name("WezTerm 1".into())),
            Input::Reply(Reply::Cell((10, 19))),
            Input::Reply(Reply::Registers(256)),
            Input::Reply(Reply::Attributes { has_sixel: true }),
            at(MouseEventKind::Drag(MouseButton::Left), 9, 4),
            at(MouseEventKind::Up(MouseButton::Left), 0, 1),
            pressed(KeyCode::Up),
            pressed(KeyCode::PageDown),
            pressed(KeyCode::Backspace),
            pressed(KeyCode::Esc),
            pressed(KeyCode::Char('q')),
        ];
        for size in 1..=bytes.len() {
            let mut parser = Parser::default();
            assert_eq!(bytes.as_bytes().chunks(size).flat_map(|chunk| parser.feed(chunk)).collect::<Vec<_>>(), wanted);
        }
    }

    #[test]
    fn ctrl_c_gets_through_an_unfinished_sequence() {
        for start in ["\x1b[", "\x1b]11;rg", "\x1b_", "\x1b[<0;1"] {
            let inputs = Parser::default().feed(format!("{start}\x03").as_bytes());
            assert_eq!(inputs, [Input::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL))]);
        }
    }
}
