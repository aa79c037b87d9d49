#!/usr/bin/env bash
# Installs the program with every library it needs but glibc. The result can be moved anywhere.
set -euo pipefail
export LC_ALL=C
umask 022

if (($# != 2)) || [[ -z $2 ]]; then
  echo "usage: $0 PROGRAM PREFIX" >&2
  exit 2
fi
program=$1
prefix=$2

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
libraries=$stage/lib/lagwatch
mkdir -p "$stage/bin" "$libraries/sasl2" "$stage/share/doc/lagwatch"

needed_by() {
  ldd "$@" | sed -n 's/.* => \(\/.*\) (0x[0-9a-f]*)$/\1/p' | xargs -d '\n' realpath --no-symlinks | sort -u
}

toolchain=$(needed_by "$program" | sed -n 's|/lib/librdkafka\.so.*||p')
if [[ ! -d $toolchain/conda-meta ]]; then
  echo "$program does not use the libraries that make installs; build it with make" >&2
  exit 1
fi

# Each SASL mechanism is a plug-in of Cyrus SASL. OpenSSL's providers are built into libcrypto.
plugins=("$toolchain"/lib/sasl2/lib{plain,scram,gssapiv2}.so)
install "${plugins[@]}" "$libraries/sasl2"
needed_by "$program" "${plugins[@]}" | grep -F "$toolchain/" | xargs -d '\n' install --target-directory "$libraries"

find "$libraries" -type f -exec strip --strip-debug {} +
strip --strip-debug -o "$stage/bin/lagwatch" "$program"
patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/lagwatch" "$stage/bin/lagwatch"

# The libraries would load settings and plug-ins from the toolchain's path, which anyone might own
# on another machine. A path of the same length that never exists takes its place.
nowhere=$(printf '%-*s' "${#toolchain}" /nonexistent | tr ' ' /)
pattern=$(printf '%s' "$toolchain" | sed 's/[][\.*^$|]/\\&/g')
grep -rlFZ "$toolchain" "$stage" | xargs -0 sed -i "s|$pattern|$nowhere|g"

# Each bundled package, with its version and licence.
grep -lF "$(find "$libraries" -type f -printf '"lib/%P"\n')" "$toolchain"/conda-meta/*.json |
  while read -r record; do
    echo "$(basename "$record" .json): $(sed -n 's/^ *"license": "\(.*\)",\?$/\1/p' "$record")"
  done >"$stage/share/doc/lagwatch/libraries.txt"
if [[ $(nm "$program") == *" zookeeper_init2"* ]]; then
  echo "libzookeeper-mt, linked statically: Apache-2.0" >>"$stage/share/doc/lagwatch/libraries.txt"
fi

# Replacing files, not writing into them, leaves a running lagwatch unharmed.
mkdir -p "$prefix"
rm -rf "$prefix/lib/lagwatch"
cp -R --remove-destination "$stage"/* "$prefix"
