lagwatch_layer(lag PUBLIC lagwatch_model lagwatch_config PRIVATE
                   absl::strings absl::flat_hash_map absl::flat_hash_set)
