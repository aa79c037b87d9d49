# Targets that need a real Kafka. The rig fetches its jars into .cache/ on first use.

.PHONY: integration-test framework-test demo

# Tests mostly wait, so more workers than cores pay off. Each file stays on one worker, with its brokers.
TEST_WORKERS ?= 3

integration-test: all
	pytest --numprocesses=$(TEST_WORKERS) --dist=loadfile

# Real Spark, Flink, Storm and more. Left out of `test`, as it downloads hundreds of megabytes.
framework-test: all
	pytest tests/frameworks

demo: all
	@PYTHONPATH=tests exec python -m rig.demo
