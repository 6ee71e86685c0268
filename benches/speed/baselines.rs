//! The plain searches that the backtracking engines are measured against.

/// Q(n) by the classic scalar bitmask search, with the first queen in the left half.
pub fn queens(n: u32) -> u64 {
    fn complete(all: u32, columns: u32, left: u32, right: u32) -> u64 {
        if columns == all {
            return 1;
        }
        let mut free = all & !(columns | left | right);
        let mut count = 0;
        while free != 0 {
            let queen = free & free.wrapping_neg();
            free ^= queen;
            count += complete(all, columns | queen, (left | queen) << 1, (right | queen) >> 1);
        }
        count
    }
    let from = |column: u32| {
        let (queen, images) = (1 << column, if 2 * column + 1 == n { 1 } else { 2 });
        images * complete((1 << n) - 1, queen, queen << 1, queen >> 1)
    };
    (0..n.div_ceil(2)).map(from).sum()
}

/// The directed open tours of n x n by bitmask search, from one start square of each class.
pub fn open_tours(n: usize) -> u64 {
    let apart = |a: usize, b: usize| (a / n).abs_diff(b / n) * (a % n).abs_diff(b % n) == 2;
    let moves: Vec<u64> =
        (0..n * n).map(|from| (0..n * n).filter(|&to| apart(from, to)).map(|to| 1 << to).sum()).collect();
    let mut classes = vec![0; n * n];
    for square in 0..n * n {
        let [row, column] = [square / n, square % n].map(|line| line.min(n - 1 - line));
        classes[row.min(column) * n + row.max(column)] += 1;
    }
    let starts = classes.iter().enumerate().filter(|&(_, &size)| size > 0);
    starts.map(|(start, size)| size * extend(&moves, start, (u64::MAX >> (64 - n * n)) ^ 1 << start, 0)).sum()
}

/// `last` is the square, if any, that has only one way in left and so must end the tour.
fn extend(moves: &[u64], knight: usize, unvisited: u64, last: u64) -> u64 {
    if unvisited == 0 {
        return 1;
    }
    let next = moves[knight] & unvisited;
    // When the knight leaves, only its neighbours lose a way in.
    let mut weak = last;
    for square in squares(next) {
        match (moves[square] & unvisited).count_ones() {
            0 => return u64::from(unvisited == 1 << square),
            1 => weak |= 1 << square,
            _ => {}
        }
    }
    let open =
        squares(next).filter(|square| last != 1 << square && (weak & !(1 << square)).count_ones() <= 1);
    open.map(|square| extend(moves, square, unvisited ^ 1 << square, weak & !(1 << square))).sum()
}

fn squares(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let square = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(square)
    })
}
