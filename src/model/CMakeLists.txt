lagwatch_layer(model PRIVATE absl::strings simdutf::simdutf)
