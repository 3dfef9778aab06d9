# Copy to .github/workflows/nightbench.yml, with github-post.yml beside it. See docs/pull-requests.md.
# This workflow runs the pull request's code, so it has no secret and no token that can write.
name: nightbench

on: pull_request

permissions:
  contents: read

concurrency:
  group: nightbench-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # Where you keep nightbench, and a branch or tag of it.
  TOOL_URL: https://git.example.org/tools/nightbench.git
  TOOL_REF: main
  # Its source must be this checkout, as in source: {git: .., build: make}.
  SUITE: benchmarks/suite.yaml

defaults:
  run:
    shell: bash

jobs:
  gate:
    runs-on: ubuntu-latest # or a throwaway runner with your hardware; it needs git and Python 3.11 or later
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 2 # the merge commit and its parents, so that nothing has to be fetched later

      - name: Get nightbench
        run: git clone --quiet --depth 1 --branch "$TOOL_REF" "$TOOL_URL" "$RUNNER_TEMP/tool"

      - name: Measure
        run: |
          head=$(git rev-parse HEAD)
          base=$(git rev-parse HEAD^1)
          # The suite and its files are the base branch's, whatever the pull request does to them.
          git checkout --quiet --detach "$base"
          "$RUNNER_TEMP/tool/nightbench" gate "$SUITE" --base "$base" --head "$head" --budget 30m \
            --out "$RUNNER_TEMP/gate" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Keep the gate's folder
        if: ${{ !cancelled() }}
        continue-on-error: true # the verdict is the step above
        uses: actions/upload-artifact@v6 # on Enterprise Server, the version that it supports
        with:
          name: nightbench-gate-${{ github.event.pull_request.number }}
          path: ${{ runner.temp }}/gate
          overwrite: true
