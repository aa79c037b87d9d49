lagwatch_layer(model PRIVATE absl::hash absl::strings absl::time simdutf::simdutf)
