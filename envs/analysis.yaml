# Written by pin.py.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - huggingface_hub=1.32.0
  - jieba=0.42.1
  - jiter=0.17.0
  - numba=0.68.0
  - numpy=2.4.6
  - pyarrow=25.0.0
  - pypinyin=0.55.0
  - tokenizers=0.23.3
  - tqdm=4.70.1
  - unicodedata2=18.0.0
  - xopen=2.1.0
  - python-xxhash=3.7.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - pandas=3.0.6
  - scikit-learn=1.9.1
  - pip
