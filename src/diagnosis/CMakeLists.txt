lagwatch_layer(diagnosis
  PUBLIC lagwatch_model lagwatch_config absl::node_hash_map
  PRIVATE absl::strings absl::str_format)
