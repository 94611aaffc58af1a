# shellcheck shell=bash
# The page is tested in a browser, and the graph with Graphviz.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need graphviz
# Ubuntu has no such package, and Homebrew only a cask.
need chromium: || say "without Chromium, the test of the HTML page is skipped"
