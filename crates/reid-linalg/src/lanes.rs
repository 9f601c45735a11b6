//! Small symmetric matrices, one to each vector lane.
