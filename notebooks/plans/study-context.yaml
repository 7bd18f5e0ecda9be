# The JUSTMasters study, on all of CoSimLex. Each name is a stage, which runs and publishes by itself.

- name: ensembles
  notebook: 08_multilingual_ensembles
  parameters:
    pairs: cosimlex
    systems: [baseline, justmasters, small, pair, light]
    rebuild: true
    precision: auto
    allow_pickle: true  # Flair's models are pickles. They load only where you have installed the flair extra.
  grid:
    - {language: [en]}
    - {language: [hr], static_corpus: [croatian-novels], static_settings: [{epochs: 20}]}
    - {language: [sl], static_corpus: [[slovenian-novels, slovenian-parliament]], static_settings: [{epochs: 5}]}
    - {language: [fi], static_corpus: [[finnish-books, finnish-statutes]], static_settings: [{epochs: 5}]}

- name: parts
  notebook: 08_multilingual_ensembles
  parameters:
    pairs: cosimlex
    systems: [pair]
    take_apart: true
    precision: float32
  grid:
    language: [en, hr, sl, fi]

# Every two of eight models. docs/protocol.md has the predictions.
- name: joining-development
  notebook: 08_multilingual_ensembles
  parameters:
    systems: [baseline]
    joined_sets: {scws: en, mcl-wic-dev: en, am2ico-dev: any}
    joined_rows: 500

- name: joining-justmasters
  notebook: 08_multilingual_ensembles
  parameters:
    pairs: cosimlex
    systems: [justmasters]
    take_apart: true

- name: joining-english
  notebook: 08_multilingual_ensembles
  parameters:
    systems: [baseline]
    joined_sets: {cosimlex-en: en}

- name: joining-languages
  notebook: 08_multilingual_ensembles
  parameters:
    systems: [baseline]
    joined_sets: {cosimlex-hr: hr, cosimlex-sl: sl, cosimlex-fi: fi}

- name: joining-usages
  notebook: 08_multilingual_ensembles
  parameters:
    systems: [baseline]
    joined_sets: {mcl-wic-test: en, wic-dev: en, dwug-en: en}

- name: joining-usages-multilingual
  notebook: 08_multilingual_ensembles
  parameters:
    systems: [baseline]
    joined_sets: {am2ico-test: any, nordiachange: any}

- name: usages
  notebook: 14_one_word_two_sentences
  parameters:
    # Each test set, with the development sets that choose its rival's model and layer.
    trial:
      mcl-wic-test: [mcl-wic-dev]
      am2ico-test: [am2ico-dev]
      nordiachange: [mcl-wic-dev, am2ico-dev, mcl-wic-ru-dev]
      wic-dev: [mcl-wic-dev]
      dwug-en: [mcl-wic-dev]
    rivals: [FacebookAI/xlm-roberta-large, sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, google-bert/bert-base-multilingual-uncased]
    precision: auto

- name: layers-english
  notebook: 07_words_in_context
  parameters:
    pairs: cosimlex
    encoders: [google-bert/bert-large-uncased, FacebookAI/roberta-base]
    precision: auto

- name: layers
  notebook: 07_words_in_context
  parameters:
    pairs: cosimlex
    encoders: [google-bert/bert-base-multilingual-uncased, FacebookAI/xlm-roberta-large]
    precision: auto
  grid:
    language: [en, hr, sl, fi]

# Small and exactly repeatable, so that the tests can compute it again and compare.
- name: small-context
  notebook: 08_multilingual_ensembles
  parameters:
    pairs: cosimlex
    language: fi
