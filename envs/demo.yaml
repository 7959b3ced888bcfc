# Written by pin.py.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - tqdm=4.70.1
  - pip
