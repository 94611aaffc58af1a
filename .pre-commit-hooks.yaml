- id: milgate
  name: milgate check
  description: Check MIL programs for faults, and for what the Apple Neural Engine refuses
  entry: milgate check .
  language: python
  # Any file may be a program's weights or settings, and so may one that was deleted.
  always_run: true
  pass_filenames: false

- id: milgate-fmt
  name: milgate fmt
  description: Lay MIL text out as Apple's compiler does
  entry: milgate fmt --force-exclude
  language: python
  files: (?i)\.mil$
  exclude: (^|/)\._
