#!/bin/sh
# Written by pin.py.
python -m pip install --no-deps --no-build-isolation \
  certifi==2026.10.18 \
  charset-normalizer==3.5.3 \
  gguf==0.19.0 \
  idna==3.20 \
  ijson==3.6.0 \
  numpy==2.4.6 \
  pywubi==0.3.0 \
  pyyaml==6.0.3 \
  requests==2.34.2 \
  tqdm==4.70.1 \
  urllib3==2.8.1
