# Measurements and long runs, which CI leaves out. docs/performance.md explains them.

.PHONY: bench

# make bench PARTS="reference wide" PEERS="kminion=/path/to/kminion" BENCH_FLAGS=--scale=0.1
bench: all
	PYTHONPATH=tests python -m bench $(PARTS) $(addprefix --peer=,$(PEERS)) $(BENCH_FLAGS)
