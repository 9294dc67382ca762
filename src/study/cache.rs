//! The costly things that several studies start from.

use super::data::DataCache;
use super::scale::path::PathCache;

/// Owned by whoever runs studies: a command, or the explorer's scheduler. It saves time and changes no answer.
#[derive(Default)]
pub struct Cache {
    pub data: DataCache,
    pub paths: PathCache,
}
