# The JUSTMasters study. Each name is a stage, which runs and publishes by itself: --only NAME.

- name: layers
  notebook: study/which_layer_is_best
  parameters:
    pairs: cosimlex
    encoders:
      - google-bert/bert-base-multilingual-uncased
      - FacebookAI/xlm-roberta-large
      - google-bert/bert-large-uncased
      - FacebookAI/roberta-base
    precision: auto
  grid: {language: [en]}

- name: layers
  notebook: study/which_layer_is_best
  parameters:
    pairs: cosimlex
    encoders: [google-bert/bert-base-multilingual-uncased, FacebookAI/xlm-roberta-large]
    precision: auto
  grid: {language: [hr, sl, fi]}

# A job for each test.
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: mcl-wic-test, language: en, models: [RoBERTa large, BERT large], precision: auto,
    development: [mcl-wic-dev]}
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: am2ico-test, language: fi, models: [XLM-R large, MiniLM], precision: auto,
    development: [am2ico-dev]}
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: wic-dev, language: en, models: [RoBERTa large, BERT large], precision: auto,
    development: ["wic-train[0:1]"]}
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: nordiachange, language: "no", models: [XLM-R large, MiniLM], precision: auto,
    development: [am2ico-dev]}
