//! Turns a false-match rate into a threshold on distances.
