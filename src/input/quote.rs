//! A file's text and lines, as messages quote them.

/// Users' text with nothing in it that a terminal or an SVG reader would act on.
pub fn printable(text: &str) -> String {
    let steers = |c: char| matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    let safe = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if c.is_control() || steers(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(safe).collect()
}

/// Printable, and short enough for a message.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 40;
    let cut = text.char_indices().nth(MOST).map(|(at, _)| at);
    printable(&text[..cut.unwrap_or(text.len())]) + if cut.is_some() { "…" } else { "" }
}

/// "line 3", or "lines 3, 7-9 and 12 more". The lines must be in order.
pub fn name_lines(lines: &[usize]) -> String {
    let runs: Vec<&[usize]> = lines.chunk_by(|a, b| a + 1 == *b).take(30).collect();
    let name =
        |run: &&[usize]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    let unnamed = lines.len() - runs.iter().map(|run| run.len()).sum::<usize>();
    let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
    format!(
        "line{} {}{more}",
        if lines.len() == 1 { "" } else { "s" },
        runs.iter().map(name).collect::<Vec<_>>().join(", ")
    )
}
