# Fits wp.system("light") without CoSimLex. `make light` copies the result to data/light.
- name: develop-light
  notebook: 17_choosing_a_system
  parameters:
    sources: [mBERT]
    light_rows: 600
    precision: auto
