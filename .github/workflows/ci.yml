name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # scripts/wine10 enters a Debian 13 root, which takes a mount namespace.
      options: --privileged
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git zstd
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install GCC 16 and CMake 4.4
        run: |
          micromamba create -y -q -p /opt/tools -c conda-forge gxx=16 cmake=4.4
          echo /opt/tools/bin >>"$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: weft
          path: build/package/*.zip
