name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # some tests run the released commit
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # the hosts run in namespaces
      - run: .ci/run

  # The other tests use signals, /proc and POSIX shells.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install ".[dev]"
      - run: >-
          pytest tests/portable tests/unit/test_exact.py tests/unit/test_boolean.py tests/unit/test_symbols.py
          tests/integration/test_navigation.py tests/integration/test_callers.py tests/integration/test_messages.py
