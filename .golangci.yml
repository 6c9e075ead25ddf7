version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - usetesting
  exclusions:
    presets: [comments]
formatters:
  enable:
    - gofmt
