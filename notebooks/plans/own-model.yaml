# wordplus run own-model -p encoders=NAME,NAME -p usages=FILE (or -p pairs=FILE) [-p language=fi]
- notebook: 14_one_word_two_sentences
  name: own-model
  required: [encoders]
  parameters:
    systems: [ours]
    precision: auto
