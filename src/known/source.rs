//! Who computed a value.

use std::fmt;

/// An entry in the `source` column of the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Source(pub &'static str);

impl Source {
    /// Computed for this project by a separate, plain program.
    pub const REFERENCE: Self = Self("reference");
    /// A table that the user gave.
    pub const B_FILE: Self = Self("b-file");

    /// Whether nobody is known to have confirmed the value.
    pub fn computed_once(self) -> bool {
        self.0 == "pnqueens"
    }

    /// What to call a value from here.
    pub fn adjective(self) -> &'static str {
        if self == Self::REFERENCE || self == Self::B_FILE { "reference" } else { "published" }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            "ColorSplit-pnqueens" => "the programs ColorSplit and pnqueens",
            "pnqueens" => "the program pnqueens",
            "Chernov-2014" => "Alex Chernov, 2014",
            "Chernov-2014-summed" => "summed from Alex Chernov's table, 2014",
            "Jelliss-KTN" => "George Jelliss, Knight's Tour Notes",
            "KeyTo9_Fans-2015" => "KeyTo9_Fans, 2015",
            "Kotesovec-2013" => "Vaclav Kotesovec, Non-attacking chess pieces",
            "McKay-1997" => "Brendan McKay, 1997",
            "Osterlund" => "Peter Österlund's program",
            "reference" => "a separate program",
            "b-file" => "the b-file",
            number => return write!(f, "OEIS {number}"),
        })
    }
}
