# Builds, runs and records a merge request and its base in one job. Set FLAMEREPORT_TARBALL to the address of a
# release's tarball, and see docs/ci.md for FLAMEREPORT_TOKEN. Replace `make` and `./bench` with your own.

# Copy this too, unless you have workflow rules that allow merge request pipelines. Without it the job below would get
# a pipeline of its own, and a merge request could be merged while your tests fail in the other. A test job that has
# `rules` or `only` must match merge requests as well.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED != "true" && $CI_COMMIT_BRANCH != "unstable"
      when: never
    - when: always

profile:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  before_script:
    - apt-get update && apt-get install -y build-essential curl git jq linux-perf
    - curl -fsSL "$FLAMEREPORT_TARBALL" | tar -xz --strip-components=1 -C /usr/local
  script:
    # A merged results pipeline holds the target branch's newest commit, and the others only the merge base.
    # Exit 1 is a failed gate, which the label lets pass.
    - >
      env -u FLAMEREPORT_TOKEN flamereport bench --build make
      "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" "$CI_COMMIT_SHA"
      -o diff.html -o summary.md --report-url "$CI_JOB_URL/artifacts/file/diff.html" -- ./bench
      || [[ $? == 1 && ,${CI_MERGE_REQUEST_LABELS-}, == *,accept-regression,* ]]
  after_script:
    - /usr/local/share/flamereport/post-note summary.md
  artifacts:
    when: always
    expose_as: Flame graph
    paths: [diff.html]
