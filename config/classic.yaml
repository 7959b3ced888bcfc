# The five arms as a common research script builds them: trained on all the text, and with two
# faults in its BPE arms. They drop whitespace, and they keep every character, however rare.
heldout: 0
arms:
  - char
  - {name: bpe8k, drop_whitespace: true, keep_rare_characters: true}
  - {name: bpe32k, drop_whitespace: true, keep_rare_characters: true}
  - word50k
  - wordfb
