# shellcheck shell=bash
# Packs the VS Code extension as DIST_DIR/milgate-VERSION.vsix.
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

dist=${1:?usage: editors/package.sh DIST_DIR}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

command -v npm >/dev/null || need npm:node
cp -R "$root/editors/vscode/." "$root/LICENSE" "$work"
say "installing with npm: the extension's language client"
(cd "$work" && quietly npm ci --omit=dev --ignore-scripts --no-audit --no-fund)
say "wrote $(python3 "$root/editors/vsix.py" "$work" "$dist")"
