# Fits wp.system("usage") for English without any test set. `make usage-english` copies the result to data/usage-english.
# "wic-train[1:5]" is four of the set's five folds of words.
- name: develop-usage-english
  notebook: study/fit_usage
  parameters:
    models: [RoBERTa large, BERT large, MPNet]
    training: ["wic-train[1:5]", "mcl-wic-train[0:3]"]
    development: [mcl-wic-dev, "wic-train[0:1]", scws]
    same_source:
      mcl-wic-dev: "mcl-wic-train[0:3]"
      "wic-train[0:1]": "wic-train[1:5]"
    precision: auto
