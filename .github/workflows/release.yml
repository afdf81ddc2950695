# Pushing the tag vX.Y.Z publishes the static program for that version. The Action downloads it from there.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package
      - name: Check that the tag is the program's version
        run: test "$(build-static/flamereport --version)" = "flamereport ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: build-static/dist/

  try-on-alpine:
    needs: package
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          name: ${{ matrix.runner }}
      - run: |
          tar -xzf flamereport-*.tar.gz --strip-components=1
          docker run --rm -v "$PWD:/src" -w /src alpine bin/flamereport diff examples/captures/base examples/captures/head -o diff.html

  publish:
    needs: try-on-alpine
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum flamereport* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes flamereport* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
