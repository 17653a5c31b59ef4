# shellcheck shell=sh
# usage, with the seccomp filter's file as $0: BWRAP [ARGUMENT...]
# Bubblewrap takes the filter only as an open descriptor.
exec "$@" 9<"$0"
