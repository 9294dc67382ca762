//! Lists of words, written as one string.

/// Whether the word is in a list that has spaces between its words.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}
