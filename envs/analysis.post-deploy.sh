#!/bin/sh
# Written by pin.py.
python -m pip install --no-deps --no-build-isolation \
  noto-cjk-sans-otc==0.0.1
