# libFuzzer comes with clang, so this builds the decoder's few sources apart from the rest.

.PHONY: fuzz

FUZZ_SECONDS ?= 60
FUZZ_SOURCES := tests/fuzz/offsets_record_fuzz.cc src/kafka/offsets_record.cc src/model/group.cc src/model/text.cc

build/fuzz/offsets_record: $(TOOLS) $(FUZZ_SOURCES) $(wildcard src/model/*.h)
	mkdir -p $(@D)/corpus
	$(ENV)/bin/clang++ -std=c++23 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Isrc \
	  $(FUZZ_SOURCES) $$(pkg-config --cflags --libs absl_strings absl_time simdutf) -Wl,-rpath,$(ENV)/lib -o $@

fuzz: build/fuzz/offsets_record
	$< -dict=tests/fuzz/offsets_record.dict -max_total_time=$(FUZZ_SECONDS) -timeout=5 -malloc_limit_mb=16 \
	  -artifact_prefix=$(<D)/ $(<D)/corpus
