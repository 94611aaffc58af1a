# shellcheck shell=bash
# The GitHub action's first step: builds this checkout, and puts it on the job's PATH.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

folder=$RUNNER_TEMP/milgate
if [[ ! -x $folder/milgate ]]; then
    need_build_tools
    quietly cmake -S "$root" -B "$folder/build" -G Ninja
    quietly cmake --build "$folder/build" --target milgate
    cp "$folder/build/milgate" "$folder"
fi
echo "$folder" >>"$GITHUB_PATH"
