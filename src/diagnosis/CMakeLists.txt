lagwatch_layer(diagnosis PUBLIC lagwatch_model lagwatch_config PRIVATE absl::strings absl::str_format)
