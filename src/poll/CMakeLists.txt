lagwatch_layer(poll PUBLIC lagwatch_kafka PRIVATE lagwatch_log Threads::Threads)
