- id: symbayes-check
  name: symbayes check
  description: Find wrong formulas in Markdown, LaTeX, notebooks and reStructuredText.
  entry: symbayes check
  language: python
  files: (?i)\.(md|markdown|mdx|myst|qmd|rmd|txt|tex|ltx|latex|rnw|rst|rest|ipynb)$
  # symbayes shares the files among the cores itself.
  require_serial: true
