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

# Each test's development sets choose its rivals. The first of them sets the thresholds.
- name: usages-english
  notebook: 14_one_word_two_sentences
  parameters:
    trial:
      mcl-wic-test: {language: en, development: [mcl-wic-dev]}
      wic-dev: {language: en, development: ["wic-train[0:1]"]}
      dwug-en: {language: en, development: [mcl-wic-dev]}
    rivals: {RoBERTa large: 24, BERT large: 24, MPNet: 12}
    precision: auto

- name: usages
  notebook: 14_one_word_two_sentences
  parameters:
    trial:
      am2ico-test: {language: fi, development: [am2ico-dev]}
      nordiachange: {language: "no", development: [am2ico-dev, &fr mcl-wic-fr-dev, &ar mcl-wic-ar-dev, &zh mcl-wic-zh-dev]}
      mcl-wic-fr-test: {language: fr, development: [*fr, *ar, *zh]}
      mcl-wic-ar-test: {language: ar, development: [*ar, *fr, *zh]}
      mcl-wic-zh-test: {language: zh, development: [*zh, *fr, *ar]}
    rivals: {XLM-R large: 24, MiniLM: 12, mBERT: 12}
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
