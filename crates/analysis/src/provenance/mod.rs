//! Captures, known address bits, pointer differences and round trips through integers.
