#!/usr/bin/env bash
# Installs the package into a temporary folder, with no compiler, and runs it there.
# usage: scripts/try-install.sh [global] [local] [git] [global-git]    (git installs what is committed)
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CC=false CXX=false MAKE=false
install() { npm install --no-audit --no-fund --prefer-offline --loglevel=error "$@" >&2; }

tarball=$scratch/$(npm pack --silent --pack-destination "$scratch")
for way in "${@:-global}"; do
  prefix=$scratch/$way
  mkdir "$prefix"
  cd "$prefix"
  case $way in
    global) install --global --prefix "$prefix" "$tarball" ;;
    # Given the address itself, npm builds in a second global install, which collides with the first.
    global-git) install --global --prefix "$prefix" "./$(npm pack --silent "git+file://$checkout")" ;;
    local) echo '{}' >package.json && install "$tarball" ;;
    git) echo '{}' >package.json && install "git+file://$checkout" ;;
    *) echo "Unknown way to install: $way" >&2 && exit 2 ;;
  esac
  program=$prefix/node_modules/.bin/hermes-tui
  [[ $way != global* ]] || program=$prefix/bin/hermes-tui
  echo "# $way, on Node $(node --version)"
  (cd "$checkout" && INSTALLED_PROGRAM=$program node test/install/installed.js)
done
