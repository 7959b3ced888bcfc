# Written by pin.py.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.4.6
  - tqdm=4.70.1
  - pip
