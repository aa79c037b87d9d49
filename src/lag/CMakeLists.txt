lagwatch_layer(lag
  PUBLIC lagwatch_model lagwatch_config lagwatch_diagnosis absl::btree
  PRIVATE absl::strings)
