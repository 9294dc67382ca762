//! Text for terminals that show only ASCII.

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";

fn spelling(c: char) -> &'static str {
    match c {
        'σ' => "sigma",
        'λ' => "lambda",
        'ν' => "nu",
        'η' => "eta",
        'ε' => "eps",
        'ℓ' => "l",
        'Σ' => "sum",
        '∫' => "int ",
        '∞' => "inf",
        '√' => "sqrt",
        '×' => "x",
        '÷' => "/",
        '±' => "+-",
        '−' | '–' | '─' => "-",
        '·' => "*",
        '…' => "...",
        '≥' => ">=",
        '≈' => "~",
        '′' => "'",
        'é' => "e",
        '₂' => "2",
        'ᵀ' => "'",
        '←' => "<-",
        '→' => "->",
        '▸' => ">",
        '▲' => "^",
        '└' => "[",
        '┘' => "]",
        '█' => "W",
        '▓' => "w",
        '▒' => "=",
        '░' => "-",
        '↑' => "^",
        '↓' => "v",
        '│' => "|",
        '╭' | '╮' | '╰' | '╯' | '┤' => "+",
        '┊' => ":",
        '‾' => "~",
        '╱' => "/",
        '╲' => "\\",
        '●' => "o",
        '○' => "O",
        '◆' => "@",
        _ => "?",
    }
}

/// Powers of ten become 1e-3, and other powers x^2.
pub fn transliterate(text: &str) -> String {
    let (mut plain, mut is_raised) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        let raised = SUPERSCRIPTS.chars().position(|other| other == c);
        if raised.is_some() && !is_raised {
            let is_ten = plain.strip_suffix("10").is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_digit()));
            plain.truncate(plain.len() - usize::from(is_ten));
            plain.push(if is_ten { 'e' } else { '^' });
        }
        is_raised = raised.is_some();
        match raised {
            Some(index) => plain.push(b"0123456789-"[index] as char),
            None if c.is_ascii() => plain.push(c),
            None => plain.push_str(spelling(c)),
        }
    }
    plain
}
