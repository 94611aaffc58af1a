# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

command -v npm >/dev/null || need npm:node
cd "$root/tests/editors" || exit
if [[ ! node_modules/.package-lock.json -nt package.json ]]; then
    say "installing with npm: tests/editors/package.json"
    quietly npm install --no-package-lock --ignore-scripts --no-audit --no-fund
fi
