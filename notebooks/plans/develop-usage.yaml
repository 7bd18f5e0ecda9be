# Fits wp.system("usage") for other languages than English, without any test set. `make usage` copies the result to data/usage.
- name: develop-usage
  notebook: study/fit_usage
  parameters:
    models: [XLM-R large, MiniLM]
    training: [wic-train, mcl-wic-train, am2ico-train]
    development: [mcl-wic-dev, am2ico-dev, mcl-wic-ru-dev]
    same_source: {}
    precision: auto
