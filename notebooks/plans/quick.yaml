# The notebooks on their defaults. The only download is multilingual BERT, for the first two entries.
# Those come first because they take longest, which keeps every core busy under --jobs.
- notebook: 08_multilingual_ensembles
- notebook: 07_words_in_context
- notebook: 00_overview
- notebook: 01_training
- notebook: 02_extraction
- notebook: 03_typical_vs_topical
- notebook: 04_pc_removal
- notebook: 05_benchmarks
- notebook: 06_when_summing_helps
