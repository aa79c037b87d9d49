lagwatch_layer(model PRIVATE absl::strings absl::time simdutf::simdutf)
