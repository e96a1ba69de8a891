# [[.Marker]]
name: kubequilt

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

# A push is compared with the one before it, so only a pull request's run can be replaced.
concurrency:
  group: kubequilt-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

env:
  KUBEQUILT_VERIFY_FLAGS: ${{ vars.KUBEQUILT_VERIFY_FLAGS }}

jobs:
  plan:
    runs-on: [[template "github runner" .Anywhere]]
    timeout-minutes: 30
    outputs:
      branches: ${{ steps.plan.outputs.branches }}
    steps:
[[- template "github checkout"]]
          fetch-depth: 0
[[- template "github go" .Go]]
[[- template "github tool cache"]]
      - run: ci/setup
      - id: plan
        run: ci/plan "$SINCE"
        env:
          SINCE: ${{ github.event.pull_request.base.sha || github.event.before }}
[[range .Jobs]]
  verify-[[.ID]]:
    name: verify [[.Name]]
    needs: plan
    if: contains(needs.plan.outputs.branches, ',[[.Name]],')
    runs-on: [[template "github runner" .]]
    timeout-minutes: [[if .VM]]360[[else]]120[[end]]
    steps:
[[- template "github checkout"]]
[[- template "github go" $.Go]]
      - uses: actions/cache@v5
[[- template "github branch cache" .]]
      - run: ci/setup
      - run: ci/host [[.Name]]
      - run: ci/verify [[.Name]]
      - run: ci/package [[.Name]][[range .Arches]] [[.]][[end]]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-[[.Name]]
          path: |
            _output/*/junit.xml
            _output/*/report.*
            _output/*/logs/
      - uses: actions/upload-artifact@v7
        with:
          name: packages-[[.Name]]
          path: _output/[[.Name]]/packages/
          if-no-files-found: error
[[end]]
  report:
    needs:
      - plan
[[- range .Jobs]]
      - verify-[[.ID]]
[[- end]]
    if: ${{ !cancelled() && contains(needs.plan.outputs.branches, '.') }}
    runs-on: [[template "github runner" .Anywhere]]
    timeout-minutes: 30
    steps:
[[- template "github checkout"]]
[[- template "github go" .Go]]
[[- template "github tool cache"]]
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          merge-multiple: true
          path: _output
      - run: ci/setup
      - run: ci/report
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: _output/report.html
          if-no-files-found: error

  # The one job to require. GitHub counts a skipped job as passed, so this one always runs.
  required:
    needs:
      - plan
[[- range .Jobs]]
      - verify-[[.ID]]
[[- end]]
      - report
    if: always()
    runs-on: [[template "github runner" .Anywhere]]
    timeout-minutes: 5
    steps:
      - env:
          PLAN: ${{ needs.plan.result }}
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: |
          echo "plan: $PLAN; all jobs: $RESULTS"
          [ "$PLAN" = success ] || exit 1
          case $RESULTS in *failure* | *cancelled*) exit 1 ;; esac
