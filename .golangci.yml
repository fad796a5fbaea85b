version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        script-knows-no-domain:
          files: ["**/internal/script/**", "**/internal/sign/**"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/ride, desc: imports point from ride to script }
            - { pkg: github.com/a2apark/a2apark/internal/park, desc: imports point from park to script }
            - { pkg: github.com/a2apark/a2apark/internal/lab, desc: imports point from lab to script }
        ride-is-pure:
          files: ["**/internal/ride/**", "!$test"]
          deny:
            - { pkg: os, desc: a ride does no I/O }
            - { pkg: net, desc: a ride does no I/O }
            - { pkg: time, desc: a ride reads no clock }
            - { pkg: math/rand, desc: a ride draws only from script.Random }
            - { pkg: crypto/rand, desc: a ride draws only from script.Random }
            - { pkg: github.com/a2apark/a2apark/internal/park, desc: imports point from park to ride }
        park-declares-what-it-needs:
          files: ["**/internal/park/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park/store, desc: the store implements park.Store }
            - { pkg: github.com/a2apark/a2apark/internal/agent, desc: an agent implements park.Rider }
            - { pkg: github.com/a2apark/a2apark/internal/park/door, desc: imports point from door to park }
            - { pkg: github.com/a2apark/a2apark/internal/park/server, desc: imports point from server to park }
        doors-stand-alone:
          files: ["**/internal/park/door/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/park/store, desc: a door reaches storage through the park }
            - { pkg: github.com/a2apark/a2apark/internal/park/door/, desc: a door imports no other door }
            - { pkg: github.com/a2apark/a2apark/internal/park/server, desc: imports point from server to door }
        auditor-is-independent:
          files: ["**/internal/lab/audit/**", "**/internal/lab/study/**", "**/internal/lab/journal/**", "!$test"]
          deny:
            - { pkg: github.com/a2apark/a2apark/internal/lab/role, desc: the auditor builds prompts with its own code }
            - { pkg: github.com/a2apark/a2apark/internal/lab/trial, desc: the auditor routes with its own code }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
