# Copy into .gitlab-ci.yml, or include it from there. See docs/pull-requests.md.
# Add the masked variable NIGHTBENCH_FORGE_TOKEN with the environment scope nightbench-post,
# so that only the second job gets it.

.nightbench:
  stage: test
  image: python:3.12 # anything with bash, git and Python 3.11 or later
  inherit:
    default: false # neither job takes the project's cache or scripts
  variables:
    # Where you keep nightbench, and a branch or tag of it.
    TOOL_URL: https://git.example.org/tools/nightbench.git
    TOOL_REF: main
  before_script:
    - tool=$(mktemp -d)
    - git clone --quiet --depth 1 --branch "$TOOL_REF" "$TOOL_URL" "$tool"

nightbench-gate:
  extends: .nightbench
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  timeout: 1h
  variables:
    # Its source must be this checkout, as in source: {git: .., build: make}.
    SUITE: benchmarks/suite.yaml
  script:
    - |
      if [ -n "${NIGHTBENCH_FORGE_TOKEN:-}" ]; then
        echo "This job runs the merge request's code; scope NIGHTBENCH_FORGE_TOKEN to nightbench-post." >&2
        exit 2
      fi
    # The first is set only for merged results.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git cat-file -e "$base" || git fetch --quiet --depth 1 origin "$base"
    # The remote's address holds the job's token.
    - git remote remove origin
    # The suite and its files are the target branch's, whatever the merge request does to them.
    - git checkout --quiet --detach "$base"
    - >-
      "$tool/nightbench" gate "$SUITE" --base "$base" --head "$CI_COMMIT_SHA" --budget 30m
      --out nightbench-gate
  artifacts:
    when: always
    paths: [nightbench-gate/]
    expire_in: 30 days

# It runs nothing of the merge request. Retry it when the forge was down, or after retrying the gate.
nightbench-post:
  extends: .nightbench
  needs: [nightbench-gate]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  allow_failure: true # the verdict is the job above
  environment:
    name: nightbench-post
    action: access
  variables:
    GIT_STRATEGY: empty # none could leave the folder of an earlier gate
  script:
    - cd "$tool"
    - >-
      ./nightbench post "$CI_PROJECT_DIR/nightbench-gate" --forge "$CI_SERVER_URL" --link "$CI_PIPELINE_URL"
      --pull "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"
