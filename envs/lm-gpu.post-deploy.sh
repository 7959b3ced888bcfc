#!/bin/sh
# Written by pin.py.
python -m pip install --no-deps --no-build-isolation \
  cuda-bindings==13.5.1 \
  cuda-pathfinder==1.10.2 \
  cuda-toolkit==13.0.3.0 \
  filelock==4.2.0 \
  fsspec==2026.9.0 \
  jinja2==3.1.6 \
  markupsafe==3.0.4 \
  mpmath==1.3.0 \
  networkx==3.6.1 \
  nvidia-cublas==13.1.1.3 \
  nvidia-cuda-cupti==13.0.85 \
  nvidia-cuda-nvrtc==13.0.88 \
  nvidia-cuda-runtime==13.0.96 \
  nvidia-cudnn-cu13==9.20.0.48 \
  nvidia-cufft==12.0.0.61 \
  nvidia-cufile==1.15.1.6 \
  nvidia-curand==10.4.0.35 \
  nvidia-cusolver==12.0.4.66 \
  nvidia-cusparse==12.6.3.3 \
  nvidia-cusparselt-cu13==0.8.1 \
  nvidia-nccl-cu13==2.29.7 \
  nvidia-nvjitlink==13.5.79 \
  nvidia-nvshmem-cu13==3.4.5 \
  nvidia-nvtx==13.0.85 \
  setuptools==81.0.0 \
  sympy==1.14.0 \
  torch==2.13.0 \
  triton==3.7.1 \
  typing-extensions==4.16.0
