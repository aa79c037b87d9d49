lagwatch_layer(lag PUBLIC lagwatch_model lagwatch_config PRIVATE absl::strings)
