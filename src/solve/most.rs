//! The most kings, knights, bishops and rooks that fit on an empty board.

use crate::board::{Piece, Shape, Square};

/// A largest placement, for the pieces that have a simple one.
pub(super) fn pattern(piece: Piece, shape: Shape) -> Option<Vec<Square>> {
    if shape.rows > shape.columns {
        let lying = pattern(piece, shape.transposed())?;
        return Some(lying.into_iter().map(|square| Square::new(square.column, square.row)).collect());
    }
    let those = |keep: fn(&Square) -> bool| shape.squares().filter(keep).collect();
    Some(match (piece, shape.rows) {
        (Piece::Queen | Piece::Superqueen, _) => return None,
        (_, 0) => Vec::new(),
        (Piece::Rook, rows) => (0..rows).map(|line| Square::new(line, line)).collect(),
        // One in each 2x2 block.
        (Piece::King, _) => those(|square| square.row % 2 == 0 && square.column % 2 == 0),
        (Piece::Knight | Piece::Bishop, 1) => those(|_| true),
        // On two rows a knight moves two columns along, so pairs of columns alternate.
        (Piece::Knight, 2) => those(|square| square.column % 4 < 2),
        // One colour: on a wider board the squares pair off by knight's moves, but for one.
        (Piece::Knight, _) => those(|square| square.is_even()),
        (Piece::Bishop, _) => bishops(shape),
    })
}

/// Both short sides, and then the middle of the board: one bishop on nearly every rising diagonal.
fn bishops(Shape { rows, columns }: Shape) -> Vec<Square> {
    // On a square board the far corners are on the near corners' diagonals.
    let corner = u32::from(rows == columns);
    let near = (0..rows).map(|row| Square::new(row, 0));
    let far = (corner..rows - corner).map(|row| Square::new(row, columns - 1));
    // An odd board has one middle row, which they fill. An even one has two, and they take every second column.
    let middle_columns = (rows / 2 + 1..columns - rows / 2 - 1).step_by(2 - rows as usize % 2);
    let middle = middle_columns
        .flat_map(|column| ((rows - 1) / 2..=rows / 2).map(move |row| Square::new(row, column)));
    near.chain(far).chain(middle).collect()
}
