# Days in the life of simulated clusters, through the shipped rules. CI runs only test_days.py.

.PHONY: days

# make days SEED=101 CLUSTERS=16; each cluster has the next seed.
SEED ?= 1
CLUSTERS ?= 8

days: build/build.ninja
	cmake --build --preset release --target days_generator
	PYTHONPATH=tests python -m days --seed=$(SEED) --clusters=$(CLUSTERS) $(DAYS_FLAGS)
