name: lm-gpu
