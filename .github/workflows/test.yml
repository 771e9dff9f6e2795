name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes tmux zsh fish strace lsof xvfb
      - run: npm install --global pnpm@10 yarn@1
      - run: pipx install uv
      - run: npm ci
      - run: npm run test:core
      - run: npm run test:whole
      - name: Test in desktop VS Code
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm run test:host
        env:
          WTASK_VSCODE: desktop
      - name: Test in the oldest VS Code that the extension supports
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm run test:host
        env:
          WTASK_VSCODE: desktop
          WTASK_VSCODE_VERSION: 1.101.0

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: sudo apt-get update && sudo apt-get install --yes tmux fonts-noto-cjk
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - name: Build the .vsix and click through it
        run: npm run test:story && npm run test:ui
        env:
          WTASK_BROWSER: /usr/bin/google-chrome
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: "*.vsix"
          if-no-files-found: error
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots
          path: .cache/screenshots
          include-hidden-files: true

  agents:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - run: sudo apt-get update && sudo apt-get install --yes tmux
      - name: Allow the user namespace that keeps the agents off the network
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run test:agents
