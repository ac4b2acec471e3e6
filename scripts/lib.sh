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
