//! The real data that are built in.

use crate::input::{Error, Format, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuiltInSeries {
    Nile,
    Co2,
}

impl BuiltInSeries {
    pub fn table(self) -> Result<Table, Error> {
        let (name, bytes): (_, &[u8]) = match self {
            Self::Nile => ("Nile flow", include_bytes!("../../assets/nile.csv")),
            Self::Co2 => ("Mauna Loa CO₂", include_bytes!("../../assets/co2.csv")),
        };
        Table::from_bytes(name, bytes, &Format::default())
    }

    pub fn credit(self) -> &'static str {
        match self {
            Self::Nile => "Cobb (1978)",
            Self::Co2 => "Keeling and Whorf (2004)",
        }
    }
}
