#!/usr/bin/env bash
# Completes a container's root that holds the bundle in opt/lagwatch, with files of this Debian system.
set -euo pipefail
umask 022

if (($# != 1)) || [[ ! -x $1/opt/lagwatch/bin/lagwatch ]]; then
  echo "usage: $0 ROOT, after make install PREFIX=ROOT/opt/lagwatch" >&2
  exit 2
fi
root=$(realpath "$1")
bundle=$root/opt/lagwatch

{
  # What the bundle leaves to the system is glibc.
  ldd "$bundle/bin/lagwatch" "$bundle"/lib/lagwatch/sasl2/* |
    sed -n 's/^\t\(.* => \)\?\(\/.*\) (0x[0-9a-f]*)$/\2/p' | grep -vF "$bundle/" | sort -u
  echo /etc/ssl/certs/ca-certificates.crt
  printf '/usr/share/doc/%s/copyright\n' libc6 ca-certificates
} | while read -r file; do install -D --mode=755 "$file" "$root$file"; done

echo "hosts: files dns" >"$root/etc/nsswitch.conf"
echo "nobody:x:65534:65534::/nonexistent:/nonexistent" >"$root/etc/passwd"
echo "nogroup:x:65534:" >"$root/etc/group"
