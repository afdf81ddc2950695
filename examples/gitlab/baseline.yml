# Keeps a report of each push to unstable, and compares merge requests with it.
# Set FLAMEREPORT_TARBALL to the address of a release's tarball, and FLAMEREPORT_TOKEN to a project access token with
# the "api" scope. Replace bench.js with your own.
profile:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == "unstable"
  before_script:
    - apt-get update && apt-get install -y jq
    - curl -fsSL "$FLAMEREPORT_TARBALL" | tar -xz --strip-components=1 -C /usr/local
  script:
    - for run in 1 2 3; do node --cpu-prof --cpu-prof-dir="profiles/$run" bench.js; done
    - outputs=(-o report.html -o summary.md --report-url "$CI_JOB_URL/artifacts/file/report.html")
    - flamereport --repeats profiles/* "${outputs[@]}"
    # Without a usable baseline, exit status 2 leaves that plain report in place. Only a gate's 1 fails the job.
    - |
      if [ -n "$CI_MERGE_REQUEST_IID" ]; then
        curl -fsSL -H "Authorization: Bearer $FLAMEREPORT_TOKEN" -o baseline.html \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/unstable/raw/report.html?job=profile" || true
        flamereport diff --base baseline.html --head profiles/* "${outputs[@]}" || [ $? = 2 ]
      fi
  after_script:
    - /usr/local/share/flamereport/post-note summary.md
  artifacts:
    when: always
    expose_as: Flame graph
    paths: [report.html]
