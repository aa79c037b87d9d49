# libFuzzer comes with clang, so this builds the decoders' few sources apart from the rest.

.PHONY: fuzz fuzz-codec fuzz-offsets_record fuzz-jks

FUZZ_SECONDS ?= 60
FUZZ_CXX := $(ENV)/bin/clang++ -std=c++23 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_HEADERS := $(shell find src/model src/kafka src/poll tests/fuzz tests/unit/kafka -name '*.h')
fuzz_objects = $(patsubst %,build/fuzz/objects/%.o,$(1))

build/fuzz/objects/%.o: %.cc $(TOOLS) $(FUZZ_HEADERS)
	mkdir -p $(@D)
	$(FUZZ_CXX) -ffunction-sections -fdata-sections -Isrc -isystem $(ENV)/include -c $< -o $@

# Dropping unused sections leaves out what these sources do besides decoding.
build/fuzz/codec build/fuzz/offsets_record: $(call fuzz_objects,src/model/group src/model/text \
  src/kafka/protocol/wire src/kafka/protocol/members)
	$(FUZZ_CXX) $^ $$(pkg-config --libs absl_strings absl_time simdutf rdkafka) \
	  -Wl,--gc-sections,-z,start-stop-gc,-rpath,$(ENV)/lib -o $@

build/fuzz/offsets_record: $(call fuzz_objects,tests/fuzz/offsets_record_fuzz src/kafka/records/offsets_record)
build/fuzz/codec: $(call fuzz_objects,tests/fuzz/codec_fuzz src/kafka/error src/kafka/protocol/api \
  src/poll/groups/group_answers src/poll/topics/metadata)

build/fuzz/jks: $(call fuzz_objects,tests/fuzz/jks_fuzz src/kafka/login/jks)
	$(FUZZ_CXX) $^ $$(pkg-config --libs libcrypto simdutf) -Wl,-rpath,$(ENV)/lib -o $@

fuzz: fuzz-codec fuzz-offsets_record fuzz-jks

fuzz-codec fuzz-offsets_record fuzz-jks: fuzz-%: build/fuzz/%
	mkdir -p $<-corpus
	$< -dict=tests/fuzz/$*.dict -max_total_time=$(FUZZ_SECONDS) -timeout=5 -malloc_limit_mb=16 \
	  -artifact_prefix=$<- $<-corpus
