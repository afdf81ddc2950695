name: flamereport
description: Says on each pull request whether it made the program slower or hungrier, with a flame graph one click away.
branding:
  icon: activity
  color: orange

inputs:
  captures:
    description: This commit's captures, one path or pattern to a line. Each file or directory is one run.
    required: true
  base:
    description: >-
      The baseline's captures, in the same form. Without them, a pull request is compared with the report that this
      action kept when it last ran on the branch that the pull request is for.
    default: ""
  name:
    description: Tells several benchmarks apart. Each name has its own comment, report and baseline.
    default: flamereport
  fail-over:
    description: Fail when the findings add up to more than this, such as 3% or 10MiB.
    default: ""
  fail-inconclusive:
    description: Fail when the captures are too thin for a verdict.
    default: "false"
  accept-label:
    description: A pull request with this label passes the gate.
    default: accept-regression
  options:
    description: More arguments for flamereport, one to a line, such as --metric=leaked.
    default: ""
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  token:
    description: "Needs `pull-requests: write` to comment, and `actions: read` to fetch a kept baseline."
    default: ${{ github.token }}

outputs:
  verdict:
    description: regression, improvement, mixed, unchanged or inconclusive. Empty when nothing was compared.
    value: ${{ steps.report.outputs.verdict }}
  report:
    description: The path of the HTML report.
    value: ${{ steps.report.outputs.report }}
  json:
    description: The path of the same figures as JSON.
    value: ${{ steps.report.outputs.json }}
  report-url:
    description: Where the report was uploaded.
    value: ${{ steps.upload.outputs.artifact-url }}

# Inputs reach the scripts only as variables, so no shell ever parses them.
runs:
  using: composite
  steps:
    - name: Install flamereport
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Make the report
      id: report
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/report"'
      env:
        INPUT_CAPTURES: ${{ inputs.captures }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FAIL_OVER: ${{ inputs.fail-over }}
        INPUT_FAIL_INCONCLUSIVE: ${{ inputs.fail-inconclusive }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_TOKEN: ${{ inputs.token }}

    # An unzipped artifact is named after its file, but "overwrite" looks for "name".
    - name: Upload the report
      id: upload
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        path: ${{ steps.report.outputs.report }}
        name: ${{ steps.report.outputs.artifact }}
        archive: false
        overwrite: true

    - name: Publish the verdict
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/publish"'
      env:
        REPORT: ${{ steps.report.outputs.report }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
