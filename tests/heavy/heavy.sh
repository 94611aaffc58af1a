# shellcheck shell=bash
# Converts the stock models into build/models, unless MILGATE_MODELS names a folder that has them.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

converter=$(dirname "${MILGATE_DATA:-$root/../shared/data}")/tools/convert-models
models=$root/build/models
[[ -z ${MILGATE_MODELS:-} && -f $converter ]] || exit 0

# The converter needs an older transformers. It goes in front of the oracle's, and shares its PyTorch.
python=$venv/torch/bin/python
older=$venv/torch/converter
stamp=$older/installed-$(cksum <"${BASH_SOURCE[0]}" | tr ' ' -)

# convert NAME...: in one process, since starting takes longer than a small model does.
convert() {
    local name
    [[ -e $models/$1.done ]] && return
    say "converting $*"
    for name in "$@"; do rm -rf "${models:?}/$name" "$models/$name.mlpackage"; done
    PYTHONPATH=$older OMP_NUM_THREADS=1 quietly "$python" "$converter" "$models" "$@"
    touch "$models/$1.done"
}

bash "$root/scripts/pytorch.sh"
if [[ ! -e $stamp ]]; then
    need_uv
    say "installing with uv: coremltools, and its transformers"
    quietly uv pip install --python "$python" --target "$older" \
        transformers==4.46.3 coremltools==9.0 "numpy==2.2.*"
    touch "$stamp"
fi

# The converter uses one core, and the first model takes as long as the rest.
convert smollm &
first=$!
convert minilm t5 resnet whisper
wait "$first"
