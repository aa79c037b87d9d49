# Targets that need a real Kafka. The rig fetches its jars into .cache/ on first use.

.PHONY: integration-test demo

# Tests mostly wait, so more workers than cores pay off. Each file stays on one worker, with its brokers.
TEST_WORKERS ?= 3

integration-test: all
	pytest --numprocesses=$(TEST_WORKERS) --dist=loadfile

demo: all
	@PYTHONPATH=tests exec python -m rig.demo
