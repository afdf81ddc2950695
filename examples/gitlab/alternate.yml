# Profiles a merge request and its base in turns, in one job. The runner must allow perf: see docs/ci.md.
# Set FLAMEREPORT_TARBALL to the address of a release's tarball. Replace `make` and `./bench` with your own.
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
    - >
      /usr/local/share/flamereport/compare-refs --build make "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD
      --report-url "$CI_JOB_URL/artifacts/file/diff.html" -- ./bench
  after_script:
    - /usr/local/share/flamereport/post-note summary.md
  artifacts:
    when: always
    expose_as: Flame graph
    paths: [diff.html]
