lagwatch_layer(poll PUBLIC lagwatch_kafka lagwatch_outside 
  PRIVATE lagwatch_log absl::strings)
