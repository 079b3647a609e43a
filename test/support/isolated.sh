#!/bin/sh
# Runs a command with no network but loopback, so that a call which misses the simulator goes nowhere.
# 203.0.113.7, named mail.example, stands for some other host. It is on loopback too.
set -eu
if [ "${1:-}" != --inside ]; then
  exec unshare $([ "$(id -u)" = 0 ] || echo --map-root-user) --net --mount sh "$0" --inside "$@"
fi
shift
PATH=$PATH:/usr/sbin
ip link set lo up
ip address add 203.0.113.7/32 dev lo
hosts=$(mktemp)
printf '127.0.0.1 localhost %s\n::1 localhost\n203.0.113.7 mail.example\n' "$(uname -n)" >"$hosts"
chmod 644 "$hosts"
mount --bind "$hosts" /etc/hosts
rm "$hosts"
exec "$@"
