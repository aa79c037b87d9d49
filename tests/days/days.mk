# Days in the life of simulated clusters, through the shipped rules. CI runs only a slice of each.

.PHONY: days diagnoses scaling

# make days SEED=101 CLUSTERS=16; each cluster has the next seed.
SEED ?= 1
CLUSTERS ?= 8

days: build/build.ninja
	cmake --build --preset release --target days_generator
	PYTHONPATH=tests python -m days --seed=$(SEED) --clusters=$(CLUSTERS) $(DAYS_FLAGS)

# The same calculator on other clusters, without Prometheus.
diagnoses: build/build.ninja
	cmake --build --preset release --target days_generator
	PYTHONPATH=tests python -m days.diagnoses --seed=$(SEED) --clusters=$(CLUSTERS) $(DAYS_FLAGS)

SCALED_GROUPS ?= 100

scaling: build/build.ninja
	cmake --build --preset release --target days_generator
	PYTHONPATH=tests python -m days.scaling --seed=$(SEED) --groups=$(SCALED_GROUPS) $(DAYS_FLAGS)
