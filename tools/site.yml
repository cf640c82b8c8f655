# Quarto's configuration. build_site.py adds the sidebar's contents.
project:
  type: website
  resources: [reports/*.html, LICENSE, licenses/*.txt, constraints.txt]
website:
  title: kgagents
  page-navigation: true
  sidebar: {style: docked, search: true, collapse-level: 2}
format:
  html:
    # The default theme asks for no web fonts, and no page has mathematics.
    theme: default
    html-math-method: plain
    from: markdown-citations-tex_math_dollars-smart-implicit_figures+lists_without_preceding_blankline+gfm_auto_identifiers
    toc: true
    code-overflow: scroll
    columns: 1000  # or a table with a long line gets columns of equal width
    grid: {body-width: 900px}
