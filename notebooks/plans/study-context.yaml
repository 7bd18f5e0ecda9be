# The JUSTMasters study. Each name is a stage, which runs and publishes by itself: --only NAME.

# Every row of the paper's tables, and its own ensemble. Most of the time goes on the cleaned English texts.
- name: justmasters
  notebook: study/are_justmasters_claims_true
  parameters:
    pairs: cosimlex
    rows: null
    models: null
    precision: auto
    allow_pickle: true  # Flair's models are pickles. They load only where you have installed the flair extra.
  grid:
    language: [en, hr, sl, fi]

# With -p language=fi -p systems=baseline,light, a part of this runs on multilingual BERT alone.
- name: systems
  notebook: study/can_we_beat_justmasters
  parameters:
    pairs: cosimlex
    systems: [baseline, justmasters, pair, small, light]
    taken_apart: pair
    precision: auto
  grid:
    language: [en, hr, sl, fi]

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

# Every two of eight models. docs/protocol.md has the predictions.
- name: joining
  notebook: study/when_does_joining_pay
  parameters:
    sets: {scws: 500, mcl-wic-dev: 500, cosimlex-en: null, mcl-wic-test: null, wic-dev: null}
    transformers:
      MiniLM: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
      mBERT: google-bert/bert-base-multilingual-uncased
      XLM-R base: FacebookAI/xlm-roberta-base
      RoBERTa: FacebookAI/roberta-base
      MPNet: sentence-transformers/all-mpnet-base-v2
      BERT base: google-bert/bert-base-uncased
      Flan-T5: google/flan-t5-small
    static: spacy-en
    precision: auto
  grid: {language: [en]}

- name: joining
  notebook: study/when_does_joining_pay
  parameters:
    sets: {am2ico-dev: null, am2ico-test: null, nordiachange: null}
    transformers: &joining_multilingual
      MiniLM: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
      mBERT: google-bert/bert-base-multilingual-uncased
      XLM-R base: FacebookAI/xlm-roberta-base
    static: null
    precision: auto
  grid: {language: [any]}

- name: joining
  notebook: study/when_does_joining_pay
  parameters: {sets: {cosimlex-hr: null}, transformers: *joining_multilingual, static: spacy-hr, precision: auto}
  grid: {language: [hr]}

- name: joining
  notebook: study/when_does_joining_pay
  parameters: {sets: {cosimlex-sl: null}, transformers: *joining_multilingual, static: spacy-sl, precision: auto}
  grid: {language: [sl]}

- name: joining
  notebook: study/when_does_joining_pay
  parameters: {sets: {cosimlex-fi: null}, transformers: *joining_multilingual, static: spacy-fi, precision: auto}
  grid: {language: [fi]}

# A job for each test. The longest come first, and later ones find their development sets in the cache.
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: mcl-wic-fr-test, language: fr, models: [XLM-R large, MiniLM], precision: auto,
    development: [mcl-wic-fr-dev, mcl-wic-ar-dev, mcl-wic-zh-dev]}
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
  parameters: {test: mcl-wic-zh-test, language: zh, models: [XLM-R large, MiniLM], precision: auto,
    development: [mcl-wic-zh-dev, mcl-wic-fr-dev, mcl-wic-ar-dev]}
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: mcl-wic-ar-test, language: ar, models: [XLM-R large, MiniLM], precision: auto,
    development: [mcl-wic-ar-dev, mcl-wic-fr-dev, mcl-wic-zh-dev]}
- name: usages
  notebook: study/learning_or_joining
  parameters: {test: nordiachange, language: "no", models: [XLM-R large, MiniLM], precision: auto,
    development: [am2ico-dev, mcl-wic-fr-dev, mcl-wic-ar-dev, mcl-wic-zh-dev]}
