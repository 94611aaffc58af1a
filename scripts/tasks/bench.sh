# shellcheck shell=bash
# Measure speed and memory. Name check, convert or lsp to run only those.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build_command
need time:
need_python "$root"/bench/requirements*.txt
(($#)) || set -- check convert lsp
for name in "$@"; do
    "$venv/bin/python" "$root/bench/$name.py" "$root/build/milgate"
    echo
done
