# shellcheck shell=bash
# Sourced by every script here: strict mode, the project's root, and .tools/bin.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=$PWD/.tools
PATH=$PATH:$tools/bin

have() { command -v "$1" >/dev/null; }

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Usage: fetch PROGRAM PACKAGE=VERSION. Puts the program in .tools/bin, from conda-forge.
fetch() {
  local program=$1 package=$2 prefix
  have micromamba ||
    die "$program is not on PATH. Install it, or install micromamba and this will fetch $package."

  echo "Fetching $package into .tools"
  prefix=$tools/conda/$program
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package"
  [[ -x $prefix/bin/$program ]] || die "$package has no program named $program."
  mkdir -p "$tools/bin"
  ln -sf "../conda/$program/bin/$program" "$tools/bin/$program"
}

# Usage: unpack_debian FOLDER PACKAGE...
# With lists and a cache of its own, apt downloads what the system lacks for any user.
unpack_debian() {
  local root=$1 package
  shift
  local apt=(apt-get -qq -o "Dir::State::Lists=$root/apt/lists" -o "Dir::Cache=$root/apt" -o Debug::NoLocking=1)
  rm -rf "$root"
  mkdir -p "$root/apt/lists/partial" "$root/apt/archives/partial"
  "${apt[@]}" update || return
  "${apt[@]}" install -y --no-install-recommends --reinstall --download-only "$@" || return
  for package in "$root"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root" || return
  done
  rm -rf "$root/apt"
}
