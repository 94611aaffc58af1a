# shellcheck shell=bash
# Write the diagnostics that milgate gives into the corpus files named, or into all.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build_command
need_python
"$venv/bin/python" "$root/scripts/corpus.py" "$root/build/milgate" "$@"
