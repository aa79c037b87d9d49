# The toolchain and libraries. `make` installs them into .cache/env.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gxx=15.3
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
  - simdutf
  - libxcrypt
  - aws-c-auth
  - libcurl
  - openssl
  - krb5
  # Tests
  - gtest=1.18
  - openjdk=21
  - maven
  - python=3.13
  - pytest
  - pytest-xdist
  - prometheus=2.34
  # Linters
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - ruff
  - shellcheck
