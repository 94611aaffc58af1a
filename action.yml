name: milgate
description: Check MIL programs and Core ML models for faults, and for what the Apple Neural Engine refuses
branding:
  icon: check-square
  color: blue

inputs:
  paths:
    description: Programs or folders, one on each line. If empty, milgate is only installed.
    default: .
  options:
    description: Options of a check, separated by spaces, such as `--target m1,m4 --strict`
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well
    default: ""
  passed-file:
    description: Where to list the programs that pass without a baseline's help, for `--files-from`
    default: ""

runs:
  using: composite
  steps:
    - name: Install milgate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"
    # Inputs reach the shell as variables, never as part of its text.
    - name: Check
      if: inputs.paths != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/check.sh"
      env:
        MILGATE_PATHS: ${{ inputs.paths }}
        MILGATE_OPTIONS: ${{ inputs.options }}
        MILGATE_SARIF_FILE: ${{ inputs.sarif-file }}
        MILGATE_PASSED_FILE: ${{ inputs.passed-file }}
