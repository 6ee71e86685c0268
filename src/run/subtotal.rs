//! The exact value of a unit, or of a sum of units.

use std::ops::AddAssign;

use num_bigint::BigInt;
use num_traits::Zero;

/// A short vector of signed big integers, added term by term. Missing terms are zero.
///
/// ```
/// use bezzel::Subtotal;
///
/// let mut sum = Subtotal::of(u128::MAX);
/// sum += &Subtotal::from_terms([1, -2]);
/// assert_eq!(sum.term(0).to_string(), "340282366920938463463374607431768211456");
/// assert_eq!(sum.term(1), (-2).into());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subtotal(
    /// Never ends in a zero, so that equal vectors compare equal.
    Vec<BigInt>,
);

impl Subtotal {
    /// A subtotal of one term.
    pub fn of(value: impl Into<BigInt>) -> Self {
        Self::from_terms([value])
    }

    /// A subtotal of several terms.
    pub fn from_terms(terms: impl IntoIterator<Item: Into<BigInt>>) -> Self {
        let mut subtotal = Self(terms.into_iter().map(Into::into).collect());
        subtotal.trim();
        subtotal
    }

    /// One term, which is zero past the end.
    pub fn term(&self, index: usize) -> BigInt {
        self.0.get(index).cloned().unwrap_or_default()
    }

    /// The terms up to the last that is not zero.
    pub fn terms(&self) -> &[BigInt] {
        &self.0
    }

    fn trim(&mut self) {
        while self.0.pop_if(|last| last.is_zero()).is_some() {}
    }
}

impl AddAssign<&Self> for Subtotal {
    fn add_assign(&mut self, other: &Self) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), BigInt::ZERO);
        }
        for (term, addend) in self.0.iter_mut().zip(&other.0) {
            *term += addend;
        }
        self.trim();
    }
}
