# The study that sets every cheap score beside trained models. See docs/evidence.md.
#   ./run --extra lm snakemake lm --cores 2 --configfile config/study.yaml --config corpus=data/
arms:
  - char
  - {name: wordfb, kind: word, size: 28000, fallback: true}
  - {name: bpe, kind: bpe, size: [10000, 16000, 32000, 64000]}
  - {name: bpe-punctuation, kind: bpe, size: 32000, split_punctuation: true}
  - {name: bpe-words, kind: bpe, size: 32000, within_words: true}
  - {name: bpe-short, kind: bpe, size: 32000, max_token_length: 2}
  - {name: unigram, kind: unigram, size: 32000, sample_chars: 3000000}
  - {name: byte, kind: bytebpe, size: [8000, 32000]}
  - {name: byte-words, kind: bytebpe, size: [16000, 32000], learn_within_words: true}
shards: []
lm: {seeds: [1], heldout_chars: 250000}
