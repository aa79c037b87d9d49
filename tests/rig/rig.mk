# Targets that need a real Kafka. The rig fetches its jars into .cache/ on first use.

.PHONY: integration-test sanitize-faults framework-test demo

# Tests mostly wait, so more workers than cores pay off. Each file stays on one worker, with its brokers.
TEST_WORKERS ?= 3
PYTEST := pytest --numprocesses=$(TEST_WORKERS) --dist=loadfile

# make integration-test TESTS=tests/faults; by default, all of them.
integration-test: all
	tests/rig/fetch-alert-tools.sh .cache/debian
	cmake --build --preset release --target codec_probe days_generator
	$(PYTEST) $(TESTS)

# The rig fails a test in which a sanitizer reports anything.
sanitize-faults: asan
	LAGWATCH_BINARY=build/asan/lagwatch $(PYTEST) tests/faults

# Real Spark, Flink, Storm and more. Left out of `test`, as it downloads hundreds of megabytes.
framework-test: all
	pytest tests/frameworks

demo: all
	@PYTHONPATH=tests exec python -m rig.demo
