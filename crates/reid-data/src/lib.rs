//! Image files, benchmarks, manifests and generated people for re-identification.
