lagwatch_layer(diagnosis
  PUBLIC lagwatch_model lagwatch_config absl::strings
  PRIVATE absl::str_format)
