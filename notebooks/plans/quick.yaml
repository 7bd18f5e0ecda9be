# The notebooks on their defaults. The only download is multilingual BERT, for the first two entries.
# The slow ones come first, which keeps every core busy under --jobs. The report is in reading order.
- notebook: 08_multilingual_ensembles
- notebook: 07_words_in_context
- notebook: 01_training
- notebook: 06_when_summing_helps
- notebook: 05_benchmarks
- notebook: 04_pc_removal
- notebook: 03_typical_vs_topical
- notebook: 02_extraction
- notebook: 00_overview
