site_name: synestimate
site_description: Estimate how many concepts and synonyms no terminology lists
theme:
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            inherited_members: true
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            heading_level: 3
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
nav:
  - index.md
  - tutorial.md
  - Your data: [input.md, tables.md, formats.md, alignment.md, cleaning.md, limits.md]
  - Estimating: [answer.md, audit.md, model.md, assess.md, report.md, strata.md, capture.md, covariates.md, log-linear.md, capture-paper.md]
  - Curating: [curating.md, gaps.md, gain.md]
  - The Bayesian workflow: [workflow.md, numpyro.md, arviz.md]
  - How far to trust it: [known-answers.md, validation.md, benchmarks.md]
  - What missing synonyms cost: [normalisers.md, names.md, ablation.md, redundancy.md, similarity.md]
  - Finding them: [link.md, ner.md, ner-results.md, harvest.md]
  - Look-up: [reference.md, api.md, notices.md, outputs.md]
  - The code: [architecture.md, papers.md, contributing.md]
