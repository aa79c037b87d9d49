# The toolchain and libraries. `make` installs them into .cache/env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gxx=15.3
  - sysroot_linux-64=2.28 # The oldest glibc that the program is to run on.
  - cmake=4.4
  - ninja
  - ccache
  - pkg-config
  - patchelf
  # The program
  - librdkafka=2.14.1
  - prometheus-cpp=1.3.0
  - cpp-httplib=0.43.2
  - spdlog=1.17
  - toml11=4.4
  - cli11=2.7
  - re2
  - libabseil
  - nlohmann_json=3.12
  - isa-l
  - zlib
  - jemalloc
  - simdutf
  - libxcrypt
  - aws-c-auth
  - libcurl
  - openssl
  - krb5
  - cyrus-sasl
  - asio=1.36
  # Tests
  - gtest=1.18
  - openjdk=21
  - maven
  - python=3.13
  - pytest
  - pytest-xdist
  - prometheus=2.34
  - pyyaml
  - nodejs>=24
  - kubernetes-helm=4
  - docker-compose
  - bubblewrap
  - libfaketime
  - geckodriver
  # Linters
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - ruff
  - biome=2.4
  - shellcheck
