//! The pieces, and which squares they attack.

use serde::{Deserialize, Serialize};

use super::{Shape, Square};

/// A piece that can be placed so that no two attack each other.
///
/// ```
/// use bezzel::{Piece, Square};
///
/// let (a1, b3) = (Square::new(0, 0), Square::new(2, 1));
/// assert!(Piece::Superqueen.attacks(a1, b3) && !Piece::Queen.attacks(a1, b3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Piece {
    /// Attacks along rows, columns and diagonals.
    Queen,
    /// A queen that also attacks as a knight.
    Superqueen,
    /// Attacks the squares that touch its own.
    King,
    /// Attacks two squares one way and one the other.
    Knight,
    /// Attacks along diagonals.
    Bishop,
    /// Attacks along rows and columns.
    Rook,
}

impl Piece {
    /// Whether the piece attacks `to` from `from` on an empty board. It never attacks its own square.
    pub fn attacks(self, from: Square, to: Square) -> bool {
        from != to && self.reaches(from.row.abs_diff(to.row), from.column.abs_diff(to.column))
    }

    /// The same on a torus, where a line that leaves by one edge comes back by the opposite one.
    pub(crate) fn attacks_on_torus(self, shape: Shape, from: Square, to: Square) -> bool {
        let (height, width) = (u64::from(shape.rows), u64::from(shape.columns));
        let up = (u64::from(to.row) + height - u64::from(from.row)) % height;
        let right = (u64::from(to.column) + width - u64::from(from.column)) % width;
        let leaps = |rows: u64, columns: u64| {
            let is = |offset: u64, step: u64, side: u64| {
                offset == step % side || (offset + step).is_multiple_of(side)
            };
            is(up, rows, height) && is(right, columns, width)
        };
        let straight = up == 0 || right == 0;
        // A diagonal winds round until it has met every square with up = ±right modulo the sides' gcd.
        let period = num_integer::gcd(height, width);
        let diagonal = up % period == right % period || (up + right).is_multiple_of(period);
        let knight = leaps(1, 2) || leaps(2, 1);
        from != to
            && match self {
                Self::Queen => straight || diagonal,
                Self::Superqueen => straight || diagonal || knight,
                Self::King => leaps(0, 1) || leaps(1, 0) || leaps(1, 1),
                Self::Knight => knight,
                Self::Bishop => diagonal,
                Self::Rook => straight,
            }
    }

    fn reaches(self, rows: u32, columns: u32) -> bool {
        match self {
            Self::Queen => rows == 0 || columns == 0 || rows == columns,
            Self::Superqueen => Self::Queen.reaches(rows, columns) || Self::Knight.reaches(rows, columns),
            Self::King => rows <= 1 && columns <= 1,
            Self::Knight => matches!((rows, columns), (1, 2) | (2, 1)),
            Self::Bishop => rows == columns,
            Self::Rook => rows == 0 || columns == 0,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Queen => "queen",
            Self::Superqueen => "superqueen",
            Self::King => "king",
            Self::Knight => "knight",
            Self::Bishop => "bishop",
            Self::Rook => "rook",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A torus is the plane with the board repeated, so an attack on it is an attack on some copy.
    #[test]
    fn attacks_on_a_torus_are_attacks_on_a_tiled_plane() {
        use Piece::*;
        for shape in
            [Shape::square(1), Shape::square(2), Shape::square(5), Shape::new(4, 6), Shape::new(2, 5)]
        {
            let copy = |square: Square, tile: Square| {
                Square::new(square.row + tile.row * shape.rows, square.column + tile.column * shape.columns)
            };
            for piece in [Queen, Superqueen, King, Knight, Bishop, Rook] {
                for (from, to) in shape.squares().flat_map(|from| shape.squares().map(move |to| (from, to))) {
                    let centre = copy(from, Square::new(7, 7));
                    let tiled = Shape::square(15).squares().any(|tile| piece.attacks(centre, copy(to, tile)));
                    assert_eq!(piece.attacks_on_torus(shape, from, to), tiled && from != to);
                }
            }
        }
    }
}
