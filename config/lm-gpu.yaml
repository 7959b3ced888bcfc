# A language model for one GPU: bf16 and fused attention. See docs/language-models.md.
lm:
  device: cuda
  train_chars: 200000000
  heldout_chars: 5000000
  seeds: [1, 2, 3]
  layers: 8
  width: 512
  heads: 8
  context: 1024
  batch: 16
  learning_rate: 0.002
