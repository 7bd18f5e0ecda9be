# Chooses the signals and weights of wp.system("best") without CoSimLex. `make best` copies them to data/best.
- name: develop
  notebook: 17_choosing_a_system
  parameters:
    sets: [scws, wic]
    size: 600
    sources: [mBERT, XLM-R large, MiniLM, BERT large, RoBERTa, MPNet, word2vec-PLUS, WordNet]
    precision: auto
