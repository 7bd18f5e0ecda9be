# The word2vec-PLUS study. Each name is a stage, which runs and publishes by itself: --only NAME.
# docs/protocol.md gives the rules, and data/claims.yaml the contrasts that decide the claims.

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
