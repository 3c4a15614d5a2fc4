site_name: Earmark
site_dir: build/site
strict: true
use_directory_urls: false # The pages then open from the disk, with no server.
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/*.py
  __pycache__/
not_in_nav: |
  /benchmarks/
  /examples/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # It would load from another host.
  navigation_depth: 3
extra_css: [site/style.css]

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_source: false
            filters: ["!^_"]

nav:
  - Earmark: index.md
  - getting-started.md
  - Guides:
      - login.md
      - call-centre.md
      - household.md
      - comparing-models.md
  - Topics:
      - verdicts.md
      - methods.md
      - attempts.md
      - identification.md
      - timelines.md
      - prompts.md
      - audio.md
  - Interfaces:
      - command.md
      - library.md
      - service.md
      - page.md
      - deployment.md
  - Research:
      - evaluation.md
      - embeddings.md
      - metrics.md
      - models.md
      - papers.md
      - model-card.md
      - training.md
  - Reference:
      - The library: reference/library.md
      - Errors: reference/errors.md
      - Research: reference/research.md
  - The project:
      - benchmarks.md
      - architecture.md
      - CHANGELOG.md
