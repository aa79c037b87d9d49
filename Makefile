# Every target installs what it needs under .cache/ and builds under build/.

ENV := $(CURDIR)/.cache/env
TOOLS := $(ENV)/.installed
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

export PATH := $(ENV)/bin:$(PATH)
export CMAKE_PREFIX_PATH := $(ENV)
export CMAKE_CXX_COMPILER_LAUNCHER := ccache
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)
export CCACHE_DIR ?= $(CURDIR)/.cache/ccache
export CXX := $(ENV)/bin/g++

# Whether the program can read offsets from ZooKeeper: ON, OFF, or AUTO if a client can be had.
ZOOKEEPER ?= AUTO
ZOOKEEPER_CHOICE := build/.zookeeper-$(ZOOKEEPER)

CXX_FILES = $(shell find src tests -name '*.cc' -o -name '*.h')

.PHONY: all install package test unit-test asan sanitize lint format clean

all: build/build.ninja
	cmake --build --preset release --target lagwatch

PREFIX ?= /usr/local
PACKAGE = lagwatch-$(shell sed -n 's/^project.lagwatch VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)-linux-$(shell uname -m)

install: all
	deploy/bundle.sh build/lagwatch "$(DESTDIR)$(PREFIX)"

package: all
	rm -rf build/$(PACKAGE)
	deploy/bundle.sh build/lagwatch build/$(PACKAGE)
	mkdir build/$(PACKAGE)/share/lagwatch
	cp -R --parents config dashboards docs $(addprefix deploy/,alertmanager prometheus systemd) build/$(PACKAGE)/share/lagwatch
	tar --create --gzip --owner=0 --group=0 --directory build --file build/$(PACKAGE).tar.gz $(PACKAGE)
	@echo "Wrote build/$(PACKAGE).tar.gz"

$(TOOLS): environment.yml
	@test -n "$(CONDA)" || { echo "lagwatch builds with micromamba, mamba or conda: get one at https://mamba.readthedocs.io" >&2; exit 1; }
	rm -rf $(ENV)
	$(CONDA) env create --yes --quiet --prefix $(ENV) --file environment.yml
	touch $@

$(ZOOKEEPER_CHOICE):
	test $(ZOOKEEPER) = OFF || deploy/fetch-zookeeper.sh .cache/zookeeper || test $(ZOOKEEPER) = AUTO
	mkdir -p build && rm -f build/.zookeeper-* && touch $@

build/build.ninja: $(TOOLS) $(ZOOKEEPER_CHOICE) CMakePresets.json
	cmake --preset release -DLAGWATCH_ZOOKEEPER=$(ZOOKEEPER)
	touch $@

build/asan/build.ninja build/tsan/build.ninja: $(TOOLS) $(ZOOKEEPER_CHOICE) CMakePresets.json
	cmake --preset $(notdir $(@D)) -DLAGWATCH_ZOOKEEPER=$(ZOOKEEPER)
	touch $@

test: unit-test integration-test

unit-test: build/build.ninja
	cmake --build --preset release
	ctest --test-dir build --output-on-failure

asan: build/asan/build.ninja
	cmake --build --preset asan --target tests/unit/all lagwatch

sanitize: asan
	ctest --test-dir build/asan --output-on-failure

lint: build/build.ninja
	clang-format --dry-run --Werror $(CXX_FILES)
	python tests/lint/private_names.py
	ruff check
	ruff format --check
	biome ci --error-on-warnings
	shellcheck .ci/run deploy/*.sh tests/rig/*.sh
	run-clang-tidy -p build -j $(CMAKE_BUILD_PARALLEL_LEVEL) -quiet

format: $(TOOLS)
	clang-format -i $(CXX_FILES)
	ruff format
	biome format --write

clean:
	rm -rf build

include tests/rig/rig.mk
include tests/bench/bench.mk
include tests/fuzz/fuzz.mk
include tests/days/days.mk
include tests/shipped/shipped.mk
