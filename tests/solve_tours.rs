//! `solve tours`, against a checker that shares no code with the crate.

mod common;

use bezzel::solve::{Ties, TourMethod, TourSolver};
use bezzel::{ErrorKind, Shape, Square, Tour, Tours};
use common::{assert_refused, run, stdout};

#[track_caller]
fn check(tour: &Tour, shape: Shape, closed: bool, start: Option<Square>) {
    let path: Vec<_> =
        tour.squares().map(|square| (i64::from(square.row), i64::from(square.column))).collect();
    let (rows, columns) = (i64::from(shape.rows), i64::from(shape.columns));
    let mut seen = vec![false; (rows * columns) as usize];
    for &(row, column) in &path {
        assert!(row < rows && column < columns, "{shape}");
        assert!(!std::mem::replace(&mut seen[(row * columns + column) as usize], true), "{shape}");
    }
    let is_move = |a: (i64, i64), b: (i64, i64)| ((a.0 - b.0) * (a.1 - b.1)).abs() == 2;
    assert!(path.len() == seen.len() && path.windows(2).all(|step| is_move(step[0], step[1])), "{shape}");
    assert!(!closed || is_move(path[0], path[path.len() - 1]), "{shape}");
    assert!(start.is_none() || tour.squares().next() == start, "{shape}");
}

fn boards(longest: u32) -> impl Iterator<Item = Shape> {
    (1..=longest).flat_map(move |rows| (1..=longest).map(move |columns| Shape::new(rows, columns)))
}

fn has_tour(shape: Shape, closed: bool) -> bool {
    let sides = (shape.rows.min(shape.columns), shape.rows.max(shape.columns));
    match closed {
        true => (sides.0 * sides.1).is_multiple_of(2) && !matches!(sides, (1 | 2 | 4, _) | (3, 4 | 6 | 8)),
        false => !matches!(sides, (1, 2..) | (2, _) | (3, 3 | 5 | 6) | (4, 4)),
    }
}

#[test]
fn the_default_succeeds_on_every_board_that_has_a_tour() {
    let large = [(3, 5001), (4, 5000), (5002, 3), (5, 999), (501, 503), (500, 701)];
    for shape in boards(40).chain(large.map(|(rows, columns)| Shape::new(rows, columns))) {
        for (closed, wanted) in [(false, Tours::open(shape)), (true, Tours::closed(shape))] {
            match TourSolver::new(wanted.clone()).seed(shape.rows.into()).solve() {
                Ok(tour) => check(&tour, shape, closed, None),
                Err(error) => {
                    assert!(error.kind() == ErrorKind::Failed && !has_tour(shape, closed), "{error}")
                }
            }
        }
    }
}

/// A core depends only on how far the start is from each edge, and past 14 lines the cases repeat.
#[test]
fn the_default_starts_on_every_possible_square() {
    let thin = (4..=36).flat_map(|long| [Shape::new(3, long), Shape::new(long, 4), Shape::new(5, long)]);
    for shape in boards(13).chain(thin).chain([Shape::new(23, 25)]).filter(|&shape| has_tour(shape, false)) {
        for start in shape.squares() {
            let wanted = Tours::open(shape).from(start);
            match TourSolver::new(wanted.clone()).solve() {
                Ok(tour) => check(&tour, shape, false, Some(start)),
                Err(error) => assert_eq!(wanted.count(), Ok(0u8.into()), "{error}"),
            }
        }
    }
}

#[test]
fn a_heuristic_gives_a_tour_or_says_that_it_failed() {
    let ties = [Ties::Random, Ties::Pohl, Ties::Roth, Ties::Ordering("34261578".parse().unwrap())];
    for method in ties.map(TourMethod::Warnsdorff).into_iter().chain([TourMethod::SquirrelCullInTurn]) {
        let mut found = 0;
        for shape in boards(40).filter(|&shape| has_tour(shape, false)) {
            match TourSolver::new(Tours::open(shape)).method(method).solve() {
                Ok(tour) => (check(&tour, shape, false, None), found += 1).0,
                Err(error) => assert!(error.to_string().starts_with("the heuristic failed"), "{error}"),
            }
        }
        assert!(found > 800, "{method:?} found {found}");
    }
}

#[test]
fn switching_orderings_fail_only_at_74() {
    for shape in (5..=130).chain([333]).map(Shape::square) {
        match TourSolver::new(Tours::open(shape)).method(TourMethod::SquirrelCullSwitching).solve() {
            Ok(tour) if shape.rows != 74 => check(&tour, shape, false, None),
            other => assert!(shape.rows == 74 && other.is_err(), "{shape}"),
        }
    }
}

#[test]
fn parberrys_tours_are_closed() {
    for side in (6..=60).step_by(2).chain([402]) {
        for shape in [Shape::square(side), Shape::new(side, side + 2), Shape::new(side + 2, side)] {
            let start = Square::new(3, 4);
            let tour = TourSolver::new(Tours::open(shape).from(start)).method(TourMethod::Parberry).solve();
            check(&tour.unwrap(), shape, true, Some(start));
        }
    }
}

#[test]
fn the_program_says_why_there_is_no_tour() {
    for (arguments, words) in [
        ("4x1000000000 --closed", "Schwenk"),
        ("7 --from b1", "colour"),
        ("3x7 --from d2", "a full search found none"),
        ("74 --method squirrel-cull", "stuck"),
    ] {
        let ran = run(&format!("solve tours {arguments}"));
        assert!(ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains(words), "{ran:?}");
    }
}

#[test]
fn the_program_keeps_to_its_options() {
    assert!(stdout("solve tours 6 --closed --from c3 --format squares").starts_with("c3 "));
    assert!(stdout("solve tours 5 --to c3 --format squares").ends_with(" c3"));
    assert_ne!(stdout("solve tours 8 --seed 1"), stdout("solve tours 8 --seed 2"));
    assert_refused("solve tours 7 --method parberry", "n even");
    assert_refused("solve tours 8 --ties 1234567", "ordering");
    assert_refused("solve tours 8 --trials 5", "heuristic");
    assert_refused("solve tours 30000", "at most");
}
