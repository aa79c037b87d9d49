lagwatch_layer(model PRIVATE absl::flat_hash_set absl::hash absl::strings absl::time simdutf::simdutf)
