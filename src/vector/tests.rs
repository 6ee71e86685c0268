//! Every operation against its definition, on every instruction set that the CPU has.

use super::*;

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn halves(words: &[u32]) -> Vec<u16> {
    words.iter().flat_map(|&word| [word as u16, (word >> 16) as u16]).collect()
}

fn zipped<T: Copy>(a: &[T], b: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

struct CheckOperations;

impl Kernel for CheckOperations {
    type Output = ();

    fn run<S: Simd>(self, simd: S) {
        let mut random = fastrand::Rng::with_seed(1);
        let words = |vector: S::Vector| {
            let mut words = vec![0; S::LANES];
            vector.store(&mut words);
            words
        };
        for _ in 0..2000 {
            let mut word = |_| if random.u8(..4) == 0 { 0 } else { random.u32(..) };
            let a: Vec<u32> = (0..S::LANES).map(&mut word).collect();
            let b: Vec<u32> = (0..S::LANES).map(&mut word).collect();
            let (x, y, count) = (simd.load(&a), simd.load(&b), random.u32(..32));

            assert_eq!(words(simd.splat(a[0])), vec![a[0]; S::LANES]);
            assert_eq!(words(x & y), zipped(&a, &b, |a, b| a & b));
            assert_eq!(words(x | y), zipped(&a, &b, |a, b| a | b));
            assert_eq!(words(x ^ y), zipped(&a, &b, |a, b| a ^ b));
            assert_eq!(words(x.and_not(y)), zipped(&a, &b, |a, b| a & !b));
            assert_eq!(words(x + y), zipped(&a, &b, u32::wrapping_add));
            assert_eq!(words(x - y), zipped(&a, &b, u32::wrapping_sub));
            assert_eq!(words(x << count), zipped(&a, &b, |a, _| a << count));
            assert_eq!(words(x >> count), zipped(&a, &b, |a, _| a >> count));

            let lanes = |zero: bool| (0..S::LANES).map(|i| u32::from((b[i] == 0) == zero) << i).sum::<u32>();
            assert_eq!((y.zero_lanes(), y.nonzero_lanes()), (lanes(true), lanes(false)));
            let chosen: Vec<u32> = (0..S::LANES).filter(|&i| b[i] != 0).map(|i| a[i]).collect();
            assert_eq!(words(x.compress(lanes(false)))[..chosen.len()], chosen);
            let mut stored = vec![7; S::LANES + 1];
            x.compress_store(lanes(false), &mut stored);
            assert_eq!((&stored[..chosen.len()], stored[S::LANES]), (&chosen[..], 7));

            let positions = zipped(&a, &b, |a, _| a % 31);
            assert_eq!(words(simd.load(&zipped(&positions, &b, |i, _| 1 << i)).bit_index()), positions);

            assert_eq!(bytes(&words(simd.splat(1 << 31).bit_index()))[0], 31);
            let table: [u32; 16] = std::array::from_fn(|_| random.u32(..));
            assert_eq!(words(x.lookup16(&table)), zipped(&a, &b, |a, _| table[a as usize % 16]));
            assert_eq!(
                words(x.lookup8(&table.as_chunks().0[0])),
                zipped(&a, &b, |a, _| table[a as usize % 8])
            );

            let sums = zipped(&halves(&a), &halves(&b), u16::saturating_add);
            assert_eq!(halves(&words(x.saturating_add_halves(y))), sums);
            let products = zipped(&halves(&a), &halves(&b), u16::wrapping_mul);
            assert_eq!(halves(&words(x.multiply_halves(y))), products);
            let (a, b) = (bytes(&a), bytes(&b));
            assert_eq!(bytes(&words(x.saturating_add_bytes(y))), zipped(&a, &b, u8::saturating_add));
            assert_eq!(bytes(&words(x.count_byte_ones())), zipped(&a, &b, |a, _| a.count_ones() as u8));
            assert_eq!(x.has_full_byte(), a.contains(&u8::MAX));

            for (half, vector) in x.zip_bytes(y).into_iter().enumerate() {
                let byte = |i: usize| [&a, &b][i % 2][i / 16 * 16 + half * 8 + i % 16 / 2];
                assert_eq!(bytes(&words(vector)), (0..a.len()).map(byte).collect::<Vec<_>>());
            }
            let blocks = a.chunks(16).zip(b.chunks(16)).flat_map(|(a, b)| [a, b].concat());
            assert_eq!(bytes(&x.zip_blocks(y).map(words).concat()), blocks.collect::<Vec<_>>());
        }
    }
}

#[test]
fn operations_match_their_definitions() {
    for isa in Isa::available() {
        isa.run(CheckOperations);
    }
}

#[test]
fn short_slices_are_refused() {
    struct Overrun(bool);
    impl Kernel for Overrun {
        type Output = ();
        fn run<S: Simd>(self, simd: S) {
            let mut short = vec![0; S::LANES - 1];
            if self.0 { simd.splat(1).store(&mut short) } else { _ = simd.load(&short) }
        }
    }
    for isa in Isa::available() {
        for storing in [false, true] {
            assert!(std::panic::catch_unwind(|| isa.run(Overrun(storing))).is_err());
        }
    }
}

#[test]
fn the_choice_is_the_best_or_the_one_named() {
    let available = [Isa::Portable, Isa::Avx2];
    assert_eq!(Isa::choose("", &available), Ok(Isa::Avx2));
    assert_eq!(Isa::choose(" Portable\r", &available), Ok(Isa::Portable));
    for (wanted, cause) in [("neon", "this CPU lacks"), ("sse", "not an instruction set")] {
        let message = Isa::choose(wanted, &available).unwrap_err().to_string();
        assert!(message.contains(cause) && message.ends_with("portable, avx2"), "{message}");
    }
    assert_eq!(Isa::available().contains(&Isa::Neon), cfg!(target_arch = "aarch64"));
}

#[test]
fn buffers_start_on_a_cache_line() {
    for len in 0..40 {
        let buffer = Buffer::zeroed(len);
        assert_eq!((buffer.as_ptr().addr() % 64, &buffer[..]), (0, &vec![0; len][..]));
    }
}
