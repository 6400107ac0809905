name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  # Debian 12's GCC and CMake are too old, so scripts/test installs GCC 16 and CMake 4.4 with micromamba.
  debian:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: scripts/test
