# Measurements and long runs, which CI leaves out. docs/performance.md explains them.

.PHONY: bench soak

# make bench PARTS="reference wide" PEERS="kminion=/path/to/kminion" BENCH_FLAGS=--scale=0.1
bench: all
	PYTHONPATH=tests python -m bench $(PARTS) $(addprefix --peer=,$(PEERS)) $(BENCH_FLAGS)

# make soak SOAK_FLAGS="--faults=2000 --seed=7"
soak: all build/asan/build.ninja build/tsan/build.ninja
	for preset in asan tsan; do cmake --build --preset $$preset --target lagwatch || exit; done
	PYTHONPATH=tests python -m faults.soak --asan=build/asan/lagwatch --tsan=build/tsan/lagwatch $(SOAK_FLAGS)
