# Publishes the site of every disease. First, in the repository's Settings > Pages, set Source to GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    env:
      EXPLORER_DATA: ~/explorer-cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14" # Pyodide's, so that the pages carry bytecode
      - uses: actions/cache@v4
        with:
          path: ~/explorer-cache
          key: runtime-${{ hashFiles('explorer/publish/runtime.toml') }}
      - run: pip install .
      - run: explorer publish -o site/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
