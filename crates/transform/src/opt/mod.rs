//! Passes that simplify how a module uses pointers.
