# Chooses wp.system("pair") and "small" without CoSimLex or SimLex. `make pair` copies the result to data/pair.json.
- name: develop-pair
  notebook: study/fit_pair
  parameters:
    sets: [scws, scws-same-word, wic-dev, mcl-wic-dev, am2ico-dev, mcl-wic-ru-dev]
    most_rows: null
    sources: [XLM-R large, MiniLM, MPNet, word2vec-PLUS, WordNet]
    most_senses: null
    precision: auto
