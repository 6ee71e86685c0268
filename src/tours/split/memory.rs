//! How much memory a count needs.

use super::pairing::Changes;
use super::seam::Seam;
use super::store::{Layer, SLAB_BYTES};

/// The most that is held outside the pool: tables, indexes of pages, and each thread's small buffers.
pub(super) fn beside_pool(seam: &Seam, threads: usize) -> u64 {
    let steps = seam.sweeps.iter().map(|sweep| sweep.steps.len()).max().unwrap_or(0) as u64;
    let per_page = 6 * Layer::BYTES_PER_PAGE + steps.div_ceil(8);
    Changes::most_bytes(seam.most_paths()) + seam.paging.pages() as u64 * per_page + ((threads as u64) << 18)
}

/// The smallest pool in which every unit fits.
pub(super) fn least_pool(_seam: &Seam, threads: usize) -> u64 {
    (4 * threads as u64 + 4) * SLAB_BYTES
}
