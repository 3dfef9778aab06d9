# Copy to .github/workflows/nightbench-post.yml. It takes effect once it is on the default branch.
# It is a workflow of its own because a pull request from a fork gives its workflows a read-only token.
# This one can write, so it must never check out or run anything of the pull request.
name: nightbench post

on:
  workflow_run:
    workflows: [nightbench]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write
  statuses: write

env:
  # As in nightbench.yml.
  TOOL_URL: https://git.example.org/tools/nightbench.git
  TOOL_REF: main

defaults:
  run:
    shell: bash

jobs:
  post:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest # never a runner that measures
    timeout-minutes: 15
    steps:
      - name: Get nightbench
        run: |
          git clone --quiet --depth 1 --branch "$TOOL_REF" "$TOOL_URL" "$RUNNER_TEMP/tool"
          "$RUNNER_TEMP/tool/nightbench" --version

      - name: Post
        env:
          NIGHTBENCH_FORGE_TOKEN: ${{ github.token }}
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.server_url }}/${{ github.repository }}
          RUN: ${{ github.event.workflow_run.id }}
          RUN_URL: ${{ github.event.workflow_run.html_url }}
          BRANCH: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
        run: |
          gh run download "$RUN" --pattern 'nightbench-gate-*' --dir "$RUNNER_TEMP/gates"
          # The event names no pull request from a fork, and the artifact may name any. Only this branch's count.
          numbers=$(gh api -X GET "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/pulls" \
            -f state=all -f head="$BRANCH" --jq '.[].number')
          for number in $numbers; do
            gate="$RUNNER_TEMP/gates/nightbench-gate-$number"
            if [ -d "$gate" ]; then
              exec "$RUNNER_TEMP/tool/nightbench" post "$gate" --pull "$GH_REPO/pull/$number" --link "$RUN_URL"
            fi
          done
          echo "The run left no gate for a pull request of its branch; see $RUN_URL" >&2
          exit 2
