# wordplus run own-model -p encoders=NAME,NAME -p usages=FILE (or -p pairs=FILE) [-p language=en]
- notebook: 17_your_own_model
  name: own-model
  required: [encoders]
  parameters:
    systems: [ours]
    precision: auto
