//! Recomputes known values, cheapest first, within a budget of time.
