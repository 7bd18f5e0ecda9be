# The word2vec-PLUS study. Each name is a stage, which runs and publishes by itself: --only NAME.
# docs/protocol.md gives the rules, and data/claims.yaml the contrasts that decide the claims.

- name: trial
  notebook: study/does_the_sum_help
  parameters:
    max_tokens: null
    seeds: [1, 2, 3]
    benchmarks: &trial_benchmarks [google-raw, google, bats, men, simlex999]
    sentences: &trial_sentences [sts2013, stsb-1118]
  grid:
    corpus: [gutenberg-all, [wikipedia, wikipedia-2014], news]

- name: trial
  notebook: study/does_the_sum_help
  parameters: {max_tokens: null, seeds: [1], benchmarks: *trial_benchmarks, sentences: *trial_sentences}
  grid:
    corpus: [[gutenberg-all, wikipedia, wikipedia-2014, news]]

# The first change is none: the paper's window is 2.
- name: settings
  notebook: study/which_setting_matters
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    seeds: [1, 2, 3]
    benchmarks: [google-raw, google, sat, u2+u4, sts2013, stsb-1118, men, simlex999]
  grid:
    change:
      - {window: 2}
      - {trainer: gensim}
      - {window: 5}
      - {window: 10}
      - {sides: left}
      - {sides: left, window: 1}
      - {preset: author}
      - {min_count: 2}
      - {min_count: 20}

- name: terms
  notebook: study/are_the_terms_typical_and_topical
  parameters:
    seeds: [1, 2, 3]
    schedule: linear
    benchmarks: [bless-kind, bless-topical, simlex999, men]
  grid:
    corpus: [gutenberg-all, [wikipedia, wikipedia-2014], news]

# Each rival beside a skip-gram with its window and epochs. The published vectors run only once they have been fetched.
- name: rivals
  notebook: study/does_it_beat_fasttext_and_glove
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    dim: 300
    large_corpus: [gutenberg-all, wikipedia, wikipedia-2014, news]
    benchmarks: [google-raw, google, men, simlex999]
  grid:
    - {rivals: [[fastText]], window: [2], epochs: [3]}
    - {rivals: [[GloVe]], window: [10], epochs: [15]}
    - {rivals: [[GloVe]], window: [2], epochs: [3], published_rivals: [[fasttext, glove]]}

- name: parting
  notebook: study/must_the_words_meet
  parameters:
    corpus: wikipedia
    max_tokens: null
    seeds: [1, 2]
