- id: milgate
  name: milgate check
  description: Check MIL programs for faults, and for what the Apple Neural Engine refuses
  entry: milgate check
  language: python
  files: (?i)\.(mil|mlmodel)$
  exclude: (^|/)\._
  require_serial: true # it has threads of its own

- id: milgate-fmt
  name: milgate fmt
  description: Lay MIL text out as Apple's compiler does
  entry: milgate fmt
  language: python
  files: (?i)\.mil$
  exclude: (^|/)\._
