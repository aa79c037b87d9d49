lagwatch_layer(history PUBLIC lagwatch_model absl::inlined_vector)
