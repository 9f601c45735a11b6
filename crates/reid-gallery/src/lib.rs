//! Storage and exact top-k search for re-identification codes.
