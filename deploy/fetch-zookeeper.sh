#!/usr/bin/env bash
# Unpacks Debian's build of ZooKeeper's C client, which conda-forge lacks, into DIRECTORY/usr.
# It installs nothing and needs no root. Without apt, CMake looks for a client on the system.
set -euo pipefail

directory=$(realpath --canonicalize-missing "${1:?usage: $0 DIRECTORY}")
if [[ -d $directory/usr ]] || ! command -v apt-get >/dev/null; then
  exit 0
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"
mkdir -p lists/partial cache
apt=(apt-get -qq -o Dir::State::lists="$stage/lists" -o Dir::Cache="$stage/cache" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download libzookeeper-mt-dev
dpkg-deb --extract libzookeeper-mt-dev_*.deb unpacked
mkdir -p "$directory"
mv unpacked/usr "$directory"
