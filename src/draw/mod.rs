//! Solutions as text and as pictures.
