# shellcheck shell=bash
# Every HTML page is tested through browser.py here, and the graph with Graphviz.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need graphviz
# Ubuntu has no such package, and Homebrew only a cask.
need chromium: || say "without Chromium, the test of the HTML page is skipped"
