find_package(re2 REQUIRED)

lagwatch_layer(config PUBLIC lagwatch_model PRIVATE re2::re2)
