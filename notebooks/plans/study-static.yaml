# The word2vec-PLUS study. Each name is a stage, which runs and publishes by itself: --only NAME.
# docs/protocol.md gives the rules, and data/claims.yaml the contrasts that decide the claims.

# The trial: the paper's stated settings, word2vec's own schedule, and the paper's analogy rule (google-raw).

# Only its standard errors are used, to say what each test can detect.
- name: pilot
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    seeds: [1, 2, 3]
    schedule: linear
    benchmarks: [google-raw, sat-like, sts2013, stsb-1118]
    views: [target, target-pc, context, sum, concat, sum-pc]

- name: pilot
  notebook: 03_typical_vs_topical
  parameters:
    corpus: wikipedia
    settings: {max_tokens: 17000000, schedule: linear}
    seeds: [1, 2, 3]
    benchmarks: [bless-kind, bless-topical]

- name: trial
  notebook: 06_when_summing_helps
  parameters:
    seeds: [1, 2, 3]
    schedule: linear
    benchmarks: &trial [google-raw, google, sat, sat-like, sts2013, stsb-1118, sts2012, men, simlex999]
    views: [target, centred target, target-pc, context, sum, centred sum, concat, centred concat, sum-pc]
  grid:
    corpus: &five
      - &joined [gutenberg-all, wikipedia, wikipedia-2014, news]
      - gutenberg-all
      - &wikipedia [wikipedia, wikipedia-2014]
      - news
      - classic

- name: trial-author
  notebook: 06_when_summing_helps
  parameters:
    preset: author
    benchmarks: *trial
    views: [target, centred target, context, sum, sum-pc]
  grid:
    corpus: *five

- name: trial-terms
  notebook: 03_typical_vs_topical
  parameters:
    settings: &linear {schedule: linear}
    seeds: [1, 2, 3]
    benchmarks: [bless-kind, bless-topical, simlex999, men]
  grid:
    corpus: [gutenberg-all, *wikipedia, news]

- name: trial-settings
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    seeds: [1, 2, 3]
    schedule: linear
    against: *linear
    benchmarks: [google-raw, sat, sat-like, sts2013, stsb-1118, men]
    views: [target, sum]
  grid:
    - window: [1, 5, 10]
    - min_count: [2, 20]

- name: trial-subwords
  notebook: 06_when_summing_helps
  parameters:
    corpus: *wikipedia
    schedule: linear
    subwords: true
    against: *linear
    benchmarks: [google-raw, google, sts2013, stsb-1118, men]
    views: [target, sum, centred concat]

- name: trial-baselines
  notebook: 05_benchmarks
  parameters:
    corpus: *joined
    settings: *linear
    benchmarks: [google-raw, sat, sat-like, sts2013, stsb-1118, men]
    baselines: [glove, fasttext, spacy-en]

- name: combinations
  notebook: 06_when_summing_helps
  parameters:
    corpus: *joined
    seeds: [1, 2, 3]
    schedule: linear
    benchmarks: [sat, sat-like, sts2013]
    views: [sum, sum-pc]
  grid:
    against:
      - {corpus: gutenberg-all, schedule: linear}
      - {corpus: *wikipedia, schedule: linear}
      - {corpus: news, schedule: linear}

# A small corpus against a large one of its kind.
- name: small-corpora
  notebook: 06_when_summing_helps
  parameters:
    seeds: [1, 2, 3]
    schedule: linear
    benchmarks: [google-raw]
    views: [target-pc, sum-pc]
  grid:
    - {corpus: [classic, gutenberg], against: [{corpus: gutenberg-all, schedule: linear}]}
    - {corpus: [wikipedia], max_tokens: [17000000], against: [{corpus: *wikipedia, max_tokens: null, schedule: linear}]}

- name: table-2
  notebook: 02_extraction
  parameters:
    small_corpora: [classic, sample, gutenberg, gutenberg-all, wikipedia, wikipedia-2014, news]
    questions: [sat, sat-like]

# Why the sum gains and loses. data/predictions.yaml has the contrasts that test the account.

- name: mirror
  notebook: 12_the_mirror
  parameters:
    seeds: [1, 2, 3]
    settings: *linear
    benchmarks: [google, bats, men, simlex999]
    dial_benchmarks: [google, bless-kind, men, simlex999]
  grid:
    - {sides: [both], corpus: [gutenberg-all, news]}
    - {sides: [left], corpus: [news]}

# Align, then add. data/alignment.yaml has the contrasts that test it, and docs/protocol.md the rule that picks `turns`.

- name: aligned-development
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    subwords: false
    schedule: linear
    benchmarks: [google-dev]
    views: &aligned [centred target, centred sum, aligned sum]
    turns: [0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875]
  grid:
    preset: [paper, adaptive]

- name: aligned
  notebook: 06_when_summing_helps
  parameters:
    seeds: [1, 2]
    subwords: false
    schedule: linear
    benchmarks: [google, google-test, bats, men, simlex999, stsb]
    views: *aligned
    turns: [0.75]
  grid:
    - {preset: [paper], corpus: [news]}
    - {preset: [paper], corpus: [gutenberg-all], shuffle: [0], max_tokens: [36000000]}
    - {preset: [adaptive], corpus: [news], max_tokens: [17000000]}
    - {preset: [adaptive], corpus: [finnish-books], benchmarks: [[finnish-analogies]]}

# Every way to spend 300 or 600 numbers a word, with the adaptive preset.
- name: equal-cost
  notebook: 06_when_summing_helps
  parameters: &equal_cost
    corpus: news
    preset: adaptive
    seeds: [1, 2, 3]
    benchmarks: [google, bats, men, simlex999, stsb]
    views: [target]
    equal_cost: true
  grid:
    max_tokens: [300000, 2000000]
    subwords: [false, true]

- name: equal-cost-17m
  notebook: 06_when_summing_helps
  parameters: *equal_cost
  grid: {max_tokens: [17000000], subwords: [false]}

- name: equal-cost-17m-subwords
  notebook: 06_when_summing_helps
  parameters: *equal_cost
  grid: {max_tokens: [17000000], subwords: [true]}

# One pass over this text reads half as many tokens again as the preset's five passes over 17 million.
- name: equal-cost-131m
  notebook: 06_when_summing_helps
  parameters: &equal_cost_131m
    corpus: *wikipedia
    preset: adaptive
    epochs: 1
    seeds: [1]
    benchmarks: [google, bats, men, simlex999, stsb]
    views: [target]
    equal_cost: true
  grid: {subwords: [false]}

- name: equal-cost-131m-subwords
  notebook: 06_when_summing_helps
  parameters: *equal_cost_131m
  grid: {subwords: [true]}

- name: intervention
  notebook: 12_the_mirror
  parameters:
    intervention: wikipedia

- name: rules
  notebook: 04_pc_removal
  parameters:
    benchmarks: [wordsim353]
    rules: true
  grid:
    - {corpus: [news, wikipedia], settings: [*linear]}
    - {corpus: [gutenberg-all], settings: [{schedule: linear, shuffle: 0, max_tokens: 36000000}]}

# Other models with two matrices. The pair of skip-gram and GloVe also decides claim 8b.
- name: beyond
  notebook: 15_beyond_skip_gram
  parameters:
    dim: 300
    epochs: 3
    benchmarks: [google, google-raw, bats, men, simlex999]
    language_models: []
  grid:
    - {corpus: [wikipedia], kinds: [[skip-gram, GloVe]]}
    - {corpus: [news], max_tokens: [17000000], kinds: [[CBOW, hierarchical softmax]]}
    - {kinds: [[]], language_models: [[EleutherAI/pythia-160m, google/flan-t5-small, google/flan-t5-base]]}

# The view that Pythia chose, against the output rows of the others.
- name: language-models
  notebook: 15_beyond_skip_gram
  parameters:
    kinds: []
    language_models: [google/flan-t5-small, google/flan-t5-base]
    benchmarks: [google, bats, men, simlex999]

# fastText's default settings, which no benchmark here chose.
- name: languages
  notebook: 13_four_languages
  parameters:
    seeds: [1, 2, 3]
  grid:
    - {language: [Finnish], corpus: [[finnish-books, finnish-statutes]], epochs: [5], benchmarks: [[finnish-analogies]]}
    - {language: [Slovenian], corpus: [[slovenian-novels, slovenian-parliament]], epochs: [5], benchmarks: [[]]}
    - {language: [Croatian], corpus: [croatian-novels], epochs: [20], benchmarks: [[croatian-analogies, wordsim353-hr]]}

# Equal amounts of older fiction, as much as there is in Croatian.
- name: languages-matched
  notebook: 13_four_languages
  parameters:
    seeds: [1, 2, 3]
    max_tokens: 1400000
    epochs: 20
  grid:
    - {language: [English], corpus: [gutenberg], benchmarks: [[google, wordsim353]]}
    - {language: [Finnish], corpus: [finnish-books], benchmarks: [[finnish-analogies]]}
    - {language: [Slovenian], corpus: [slovenian-novels], benchmarks: [[]]}
    - {language: [Croatian], corpus: [croatian-novels], benchmarks: [[croatian-analogies, wordsim353-hr]]}

# Candidates for the adaptive preset, by the amount of text. They see development items only.
- name: adaptive-search
  notebook: 06_when_summing_helps
  parameters:
    benchmarks: [google-dev, men-dev, simlex999-dev, stsb-dev]
    views: [target]
  grid:
    - corpus: [wikipedia]
      max_tokens: [17000000]
      candidates: [{subwords: [true], dim: [300], sample: [3e-5, 1e-4], epochs: [5, 10], schedule: [plateau, linear]}]
    - corpus: [wikipedia, gutenberg]
      max_tokens: [1000000]
      candidates: &some_text
        - {subwords: [true], dim: [100, 300], sample: [3e-5, 3e-4], epochs: [5, 10, 20]}
        - {subwords: [false], dim: [100], sample: [3e-5, 3e-4], epochs: [5, 10, 20]}
    - corpus: [croatian-novels]
      max_tokens: [1000000]
      benchmarks: &croatian [[croatian-analogies-dev, wordsim353-hr-dev]]
      candidates: *some_text
    - corpus: [wikipedia, gutenberg]
      max_tokens: [100000]
      candidates: &little_text [{subwords: [true, false], dim: [100, 300], sample: [1e-4, 1e-3], epochs: [5, 10, 20]}]
    - {corpus: [croatian-novels], max_tokens: [100000], benchmarks: *croatian, candidates: *little_text}

# Wider windows for it, with as much more subsampling as keeps them within its time. Development items only.
- name: adaptive-window
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    preset: adaptive
    benchmarks: [google-dev, men-dev, simlex999-dev, stsb-dev]
    views: [weighted concat]
  grid:
    - {window: [8], sample: [5e-5]}
    - {window: [12], sample: [2e-5]}

# The adaptive preset and its views, on items that the search never saw, though pilots had seen some (docs/protocol.md).
- name: adaptive
  notebook: 06_when_summing_helps
  parameters:
    preset: adaptive
    against: {preset: gensim, trainer: gensim}
    benchmarks: [google-test, bats, men-test, simlex999-test, stsb]
    views: [target, centred sum, weighted concat]
  grid:
    - {corpus: [wikipedia], max_tokens: [17000000]}
    # One fixed set of settings, tuned on the development items at this size.
    - {corpus: [wikipedia], max_tokens: [17000000], preset: [paper], window: [8], sample: [3e-5], learning_rate: [0.05], epochs: [8]}
    - {corpus: [classic], max_tokens: [120000]}
    - {corpus: [classic], max_tokens: [120000], preset: [paper], window: [8], sample: [3e-5], learning_rate: [0.05], epochs: [8]}
    - {corpus: [news], max_tokens: [300000, 3000000]}
    - {corpus: [finnish-books], max_tokens: [2000000], benchmarks: [[finnish-analogies]]}
    - {corpus: [croatian-novels], benchmarks: [[croatian-analogies-test, wordsim353-hr-test]]}

# Smaller corpora, the plateau schedule and gensim's analogy rule. Of these stages, only `fasttext` decides a verdict.

# The headline contrast again, without our trainer.
- name: gensim
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    trainer: gensim
    seeds: [1, 2, 3, 4, 5]
    benchmarks: &four [google, u2+u4, stsb-1118, men]
    views: &three [target, centred target, sum]

- name: fasttext
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    trainer: gensim
    subwords: true
    against: {preset: paper}
    benchmarks: *four
    views: *three

# One setting at a time, from the paper's.
- name: sweep
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    benchmarks: *four
    views: *three
  grid:
    - sides: [both, left]
    - window: [1, 5, 10]
    - sample: [1e-4, 1e-5]
    - learning_rate: [0.0125, 0.075]
    - epochs: [1, 6]
    - dim: [50, 100]
    - negative: [2, 11]

# Nested random samples of articles, scored on what the smallest knows.
- name: sizes
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    shuffle: 0
    against: {max_tokens: 2000000}
    benchmarks: [google, men, stsb-1118]
    views: *three
  grid:
    max_tokens: [2000000, 4000000, 8000000, 16000000, 32000000]

- name: geometry
  notebook: 04_pc_removal
  parameters:
    corpus: wikipedia
    benchmarks: [google, men, stsb-1118]
  grid:
    preset: [paper, author]

- name: baselines
  notebook: 05_benchmarks
  parameters:
    corpus: [wikipedia, gutenberg]
    benchmarks: [google, sat, u2, u4, u2+u4, stsb-1118, stsb, sts2013, wordsim353, men, simlex999]
    baselines: [glove, fasttext, spacy-en]
    transformer: google-bert/bert-base-uncased

- name: mix
  notebook: 06_when_summing_helps
  parameters:
    corpus: wikipedia
    max_tokens: 17000000
    benchmarks: [google-dev, men-dev, stsb-dev, google-test, men-test, stsb]
    views: [target, sum]
    alphas: [0, 0.25, 0.5, 0.75, 1, 1.5, 2, 4]
  grid:
    - {preset: [paper]}
    - {window: [8], sample: [3e-5], learning_rate: [0.05], epochs: [8]}

- name: downstream
  notebook: 05_benchmarks
  parameters:
    corpus: wikipedia
    settings: {window: 8, sample: 3e-5, learning_rate: 0.05, epochs: 8}
    benchmarks: [simlex999]
    downstream: true

# Small and exactly repeatable, so that the tests can compute it again and compare.
- name: small-static
  notebook: 06_when_summing_helps
  parameters:
    corpus: classic
    dim: 50
    workers: 1
    seeds: [1, 2]
    benchmarks: [google, men]
    views: *three
