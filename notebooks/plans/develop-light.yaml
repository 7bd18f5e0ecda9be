# Fits wp.system("light") without CoSimLex. `make light` copies the result to data/light.
- name: develop-light
  notebook: study/fit_light
  parameters:
    rows_each: 600
    precision: auto
