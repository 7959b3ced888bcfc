# Every key is optional. config/README.md in zhtok's repository lists them all.

# A file, folder or glob. Without it, the demo corpus is used.
# corpus: data/
#
# Or named sources, which the report scores apart:
# corpus:
#   - {name: news, path: "news/*.jsonl.gz", text_field: body}
#   - {name: books, path: books/, encoding: gb18030, document: file}
#   - {name: forum, path: forum.csv, eval_only: true}

# The share of documents that is kept from training, to score the arms on.
heldout: 0.02

# The tokenizers to build. Without it: char, bpe8k, bpe32k, word50k, wordfb and charfold.
# arms:
#   - char
#   - {name: bpe, kind: bpe, size: [16000, 32000], byte_fallback: true}
#   - {name: words, kind: word, size: 50000, fallback: true}
#   - {name: mbert, kind: pretrained, source: google-bert/bert-base-multilingual-cased}

# A copy of results/vocab, whose arms are loaded and not trained, so that their ids stay.
# vocab_from: frozen/v1

# The same for all arms. By default, text is kept as it stands.
# normalize: NFKC
# deduplicate: true

# More evidence for the report.
# gold: gold.conllu
# labelled: reviews.csv

# Other forms of the shards: megatron (one merged shard), parquet or tfrecord.
# exports:
#   - {format: megatron, arms: [char], end_with_sep: true}
