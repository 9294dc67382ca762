//! Every setting's name, default, parser and printer, once, for the flags and for the explorer's list.

mod command;
mod comparison;
mod computed;
mod context;
mod display;
mod file;
mod flags;
mod model;
mod options;
mod parts;
mod series;
mod setting;
mod state;
mod synthetic;
mod value;
mod variants;

pub use comparison::Comparison;
pub use context::{Context, PARTS_PAGE, VIEWS};
pub use flags::{all, flag, of, shell_line};
pub use options::Options;
pub use series::BuiltInSeries;
pub use setting::{Setting, Takes};
pub use state::{Flags, Settings};
pub use synthetic::{DESIGNS, FAMILIES, SHAPES};
pub use value::name_of;
