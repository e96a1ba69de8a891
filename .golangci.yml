version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, revive, unconvert]
  settings:
    depguard:
      # Each folder is denied all those above it.
      rules:
        workflow:
          files: ["**/tools/internal/workflow/**"]
          deny:
            - &cli {pkg: github.com/kubequilt/kubequilt/tools/internal/cli, desc: &upward "a folder may import only those below it; see docs/architecture.md"}
        exchange:
          files: ["**/tools/internal/exchange/**"]
          deny:
            - *cli
            - &workflow {pkg: github.com/kubequilt/kubequilt/tools/internal/workflow, desc: *upward}
        ci:
          files: ["**/tools/internal/ci/**"]
          deny:
            - *cli
            - *workflow
            - &exchange {pkg: github.com/kubequilt/kubequilt/tools/internal/exchange, desc: *upward}
        verify:
          files: ["**/tools/internal/verify/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - &ci {pkg: github.com/kubequilt/kubequilt/tools/internal/ci, desc: *upward}
        port:
          files: ["**/tools/internal/port/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - &verify {pkg: github.com/kubequilt/kubequilt/tools/internal/verify, desc: *upward}
        build:
          files: ["**/tools/internal/build/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - *verify
            - &port {pkg: github.com/kubequilt/kubequilt/tools/internal/port, desc: *upward}
        repo:
          files: ["**/tools/internal/repo/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - *verify
            - *port
            - &build {pkg: github.com/kubequilt/kubequilt/tools/internal/build, desc: *upward}
        source:
          files: ["**/tools/internal/source/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - *verify
            - *port
            - *build
            - &repo {pkg: github.com/kubequilt/kubequilt/tools/internal/repo, desc: *upward}
        patch:
          files: ["**/tools/internal/patch/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - *verify
            - *port
            - *build
            - *repo
            - &source {pkg: github.com/kubequilt/kubequilt/tools/internal/source, desc: *upward}
        sys:
          files: ["**/tools/internal/sys/**"]
          deny:
            - *cli
            - *workflow
            - *exchange
            - *ci
            - *verify
            - *port
            - *build
            - *repo
            - *source
            - &patch {pkg: github.com/kubequilt/kubequilt/tools/internal/patch, desc: *upward}
    errcheck:
      # These writers keep their first error for Flush, or cannot fail.
      exclude-functions:
        - fmt.Fprintf(*bufio.Writer)
        - fmt.Fprintln(*bufio.Writer)
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
