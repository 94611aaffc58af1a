# shellcheck shell=bash
# Write the diagnostics that milgate gives into the corpus files named, or into all.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build_command
need python3:python@3.12
python3 "$root/scripts/corpus.py" "$root/build/milgate" "$@"
