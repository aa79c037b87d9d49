lagwatch_layer(poll PUBLIC lagwatch_kafka lagwatch_outside 
  PRIVATE lagwatch_log absl::flat_hash_map absl::flat_hash_set absl::strings)
