#!/usr/bin/env bash
# Unpacks Debian's Prometheus and Alertmanager into DIRECTORY/usr, for promtool and amtool, which conda-forge lacks.
# It installs nothing, starts no service and needs no root. Without apt the tests look for both on PATH.
set -euo pipefail

directory=$(realpath --canonicalize-missing "${1:?usage: $0 DIRECTORY}")
if [[ -x $directory/usr/bin/amtool ]] || ! command -v apt-get >/dev/null; then
  exit 0
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"
mkdir -p lists/partial cache no-sources "$directory"
apt=(apt-get -qq -o Dir::State::lists="$stage/lists" -o Dir::Cache="$stage/cache" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" download prometheus

# Alertmanager posts to Microsoft Teams from 0.28, which came with Debian 13.
# shellcheck disable=SC2016
if mirrors=$("${apt[@]}" indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$'); then
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirrors%%$'\n'*} trixie main" >sources.list
  apt+=(-o Dir::Etc::SourceList="$stage/sources.list" -o Dir::Etc::SourceParts="$stage/no-sources")
  "${apt[@]}" update
fi
"${apt[@]}" download prometheus-alertmanager

for package in prometheus_*.deb prometheus-alertmanager_*.deb; do
  dpkg-deb --extract "$package" "$directory"
done
