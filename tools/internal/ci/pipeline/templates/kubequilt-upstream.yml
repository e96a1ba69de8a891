# [[.Marker]]
name: kubequilt upstream

on:
  schedule:
    - cron: "17 4 * * 4"
  workflow_dispatch:

permissions:
  contents: read

env:
  KUBEQUILT_VERIFY_FLAGS: ${{ vars.KUBEQUILT_VERIFY_FLAGS }}

jobs:
[[- range .Jobs]]
  upstream-[[.ID]]:
    name: upstream [[.Name]]
    runs-on: [[template "github runner" .]]
    timeout-minutes: [[if .VM]]360[[else]]180[[end]]
    steps:
[[- template "github checkout"]]
[[- template "github go" $.Go]]
      - uses: actions/cache/restore@v5
[[- template "github branch cache" .]]
      - run: ci/setup
      - run: ci/host [[.Name]]
      - run: ci/upstream [[.Name]]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: upstream-[[.Name]]
          path: _output/upstream/[[.Name]]/
          if-no-files-found: ignore
  soak-[[.ID]]:
    name: soak [[.Name]]
    runs-on: [[template "github runner" .]]
    timeout-minutes: [[if .VM]]360[[else]]180[[end]]
    steps:
[[- template "github checkout"]]
[[- template "github go" $.Go]]
      - uses: actions/cache/restore@v5
[[- template "github branch cache" .]]
      - run: ci/setup
      - run: ci/host [[.Name]]
      - run: ci/soak [[.Name]]
      - uses: actions/upload-artifact@v7
        if: ${{ failure() }}
        with:
          name: soak-[[.Name]]
          path: _output/[[.Name]]/soak/
          if-no-files-found: ignore
[[- if .Shards]]
  upstream-e2e-[[.ID]]:
    name: upstream-e2e [[.Name]] ${{ matrix.shard }}
    runs-on: [[template "github runner" $.Anywhere]]
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        shard: [[.ShardList]]
    steps:
[[- template "github checkout"]]
[[- template "github go" $.Go]]
      - uses: actions/cache/restore@v5
[[- template "github branch cache" .]]
      - run: ci/setup
      - run: ci/upstream-e2e [[.Name]] "$SHARD"
        env:
          SHARD: ${{ matrix.shard }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: upstream-e2e-[[.Name]]-${{ strategy.job-index }}
          path: _output/[[.Name]]/upstream*
          if-no-files-found: ignore
[[- end]]
[[- end]]
