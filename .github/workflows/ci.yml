name: CI

on:
  push:
    branches: [main]
  pull_request:

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # .ci/compat checks out the last release.
          fetch-depth: 0
      # The compiler that ptx/ was built with: another may emit other PTX.
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          components: clippy, rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: .ci/bundle bundle && tar czf bundle.tgz bundle
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: bundle.tgz

  # The runner needs a CUDA toolkit and what the scripts in .ci/on_gpu name, and no Rust. Code from a
  # pull request does not run on it.
  gpu:
    if: github.event_name == 'push'
    needs: check
    runs-on: [self-hosted, gpu]
    timeout-minutes: 120
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: bundle
      - run: tar xzf bundle.tgz && bundle/run
      - run: compute-sanitizer --error-exitcode 1 bundle/memsys demo --backend cuda
