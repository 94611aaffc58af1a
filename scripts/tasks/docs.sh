# shellcheck shell=bash
# Write docs/rules.md and docs/ops.md from the tables of rules and ops.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build_command
for page in explain:rules ops:ops; do
    file=$root/docs/${page#*:}.md
    "$root/build/milgate" "${page%:*}" --format markdown >"$file.new"
    mv "$file.new" "$file"
done
