# wordplus run own-model -p encoders=NAME,NAME -p usages=FILE (or -p pairs=FILE) [-p language=en]
- notebook: 14_one_word_two_sentences
  name: own-model
  required: [encoders]
  parameters:
    systems: [ours]
    precision: auto
