//! One placement of pieces, and one knight's tour.

use super::{Piece, Shape, Square};

/// Pieces of one kind on a board, and any pawns that stand between them.
///
/// ```
/// use bezzel::Placements;
/// use bezzel::solve::PlacementSolver;
///
/// let placement = PlacementSolver::new(Placements::queens(8)).solve()?;
/// assert_eq!(placement.squares().len(), 8);
/// # Ok::<(), bezzel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub(crate) shape: Shape,
    pub(crate) piece: Piece,
    /// Sorted by column, then by row.
    pub(crate) squares: Vec<Square>,
    /// Sorted likewise.
    pub(crate) pawns: Vec<Square>,
}

impl Placement {
    pub(crate) fn new(shape: Shape, piece: Piece, mut squares: Vec<Square>, mut pawns: Vec<Square>) -> Self {
        squares.sort_unstable_by_key(|square| (square.column, square.row));
        pawns.sort_unstable_by_key(|square| (square.column, square.row));
        Self { shape, piece, squares, pawns }
    }

    /// The board.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The kind of piece.
    pub fn piece(&self) -> Piece {
        self.piece
    }

    /// Where the pieces stand, column by column.
    pub fn squares(&self) -> &[Square] {
        &self.squares
    }

    /// Where the pawns stand, column by column.
    pub fn pawns(&self) -> &[Square] {
        &self.pawns
    }
}

/// A knight's path that visits every square of a board once.
///
/// ```
/// use bezzel::solve::TourSolver;
/// use bezzel::{Shape, Square, Tours};
///
/// let start: Square = "c3".parse()?;
/// let tour = TourSolver::new(Tours::open(Shape::square(5)).from(start)).solve()?;
/// assert_eq!(tour.squares().next(), Some(start));
/// # Ok::<(), bezzel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tour {
    pub(crate) shape: Shape,
    /// The [`Shape::index`] of each square in turn: half the memory of the squares themselves.
    pub(crate) path: Vec<u32>,
}

impl Tour {
    /// The board.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The squares in the order of the knight's visit.
    pub fn squares(&self) -> impl DoubleEndedIterator<Item = Square> + ExactSizeIterator + Clone {
        self.path.iter().map(|&index| self.shape.square_at(index as usize))
    }

    /// Whether the last square is a knight's move from the first.
    pub fn is_closed(&self) -> bool {
        let mut squares = self.squares();
        squares.next().zip(squares.next_back()).is_some_and(|(first, last)| first.is_knights_move_from(last))
    }
}
