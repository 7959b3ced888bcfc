#!/bin/sh
# Written by pin.py.
python -m pip install --no-deps --no-build-isolation \
  snownlp==0.12.3
