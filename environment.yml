# The study's environment. `make` builds .venv from this file; requirements.lock pins everything below it.
name: wordplus
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - numpy=2.4.6
  - spacy=3.8.11
  - spacy-model-en_core_web_lg=3.8.0
  - spacy-model-fi_core_news_lg=3.8.0
  - spacy-model-hr_core_news_lg=3.8.0
  - spacy-model-sl_core_news_lg=3.8.0
