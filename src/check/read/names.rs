//! A list of squares by name: `a4 b6 c8`, `A4-B6-C8`, `Qa4, Pd5`, or `1. Na1 2. Nb3`.

use std::num::NonZeroU8;

use super::cells::figurine;
use super::table::Table;
use super::words::{bare, items, number};
use super::{Goal, Man, Position, push, quoted, several};
use crate::board::{Piece, Shape, Square};
use crate::error::{Result, refuse};

pub(super) fn read(table: &Table, goal: Goal, size: Option<Shape>) -> Result<Position> {
    let words = table.rows.iter().flat_map(|row| items(row));
    // Up to the z-file no name has two letters, so the first of two must be a piece's.
    let fits_the_alphabet =
        |word| man(bare(word), true).is_ok_and(|man| man.square.row.max(man.square.column) < 26);
    let is_narrow = match size {
        Some(size) => size.columns <= 26,
        None => words.clone().filter(|word| move_number(word).is_none()).all(fits_the_alphabet),
    };
    let mut men = Vec::new();
    for word in words {
        match move_number(word) {
            Some(number) if (men.len()..=men.len() + 1).contains(&(number as usize)) => {}
            Some(_) => refuse!("{} stands among squares, and is not the next one's number", quoted(word)),
            None => push(&mut men, man(bare(word), is_narrow)?)?,
        }
    }
    let position = Position::new(None, men);
    if has_one_on_each_line(table, &position, goal) { Err(several()) } else { Ok(position) }
}

fn move_number(word: &str) -> Option<u32> {
    number(word.trim_end_matches(':'))
}

/// On a wide board, only its case tells the pawn `Pd5` from the square `pd5` or `PD5`.
fn man(word: &str, is_narrow: bool) -> Result<Man> {
    let mut chars = word.chars();
    let letter = match (chars.next(), chars.clone().next()) {
        (Some(first), _) if figurine(first).is_some() => figurine(first),
        (Some(first), Some(second)) if second.is_ascii_alphabetic() && first.is_ascii_alphabetic() => {
            let is_prefix = is_narrow || first.is_ascii_uppercase() && second.is_ascii_lowercase();
            Some(first.to_ascii_uppercase() as u8).filter(|letter| is_prefix && b"KQRBNP".contains(letter))
        }
        _ => None,
    };
    let square: Square = if letter.is_some() { chars.as_str() } else { word }.parse()?;
    Ok(Man { square, letter: letter.and_then(NonZeroU8::new) })
}

/// Whether every line is long enough to be a whole solution, as in the output of `list`.
fn has_one_on_each_line(table: &Table, position: &Position, goal: Goal) -> bool {
    let bounds = position.bounds();
    let whole = match goal {
        Goal::Tour => bounds.area(),
        Goal::Pieces(Piece::Queen | Piece::Superqueen | Piece::Rook) => bounds.short_side().into(),
        _ => return false,
    };
    table.filled().nth(1).is_some()
        && whole > 2
        && table.filled().all(|row| items(row).count() as u64 >= whole)
}
