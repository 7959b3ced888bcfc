# Every key is optional. config/README.md in zhtok's repository lists them all.

# A file, folder or glob. Without it, the demo corpus is used.
# corpus: data/
#
# Or named sources, which the report scores apart:
# corpus:
#   - {name: news, path: "news/*.jsonl.gz", text_field: body}
#   - {name: books, path: books/, encoding: gb18030, document: file}
#   - {name: code, path: code/, document: file, weight: 2}
#   - {name: forum, path: forum.csv, eval_only: true}

# The share of documents that is kept from training, to score the arms on.
heldout: 0.02

# The tokenizers to build. Without it: char, bpe8k, bpe32k, word50k, wordfb, charfold and byte32k.
# arms:
#   - char
#   - {name: llm, kind: bytebpe, size: [32000, 64000], learn_within_words: true}
#   - {name: words, kind: word, size: 50000, fallback: true}
#   - {name: mbert, kind: pretrained, source: google-bert/bert-base-multilingual-cased}

# The arms to encode the whole corpus with. The others are only compared.
# shards: [char, llm-64000]

# A copy of results/vocab, whose arms are loaded and not trained, so that their ids stay.
# vocab_from: frozen/v1

# The same for all arms. By default, text is kept as it stands.
# normalize: NFKC
# deduplicate: true

# The model that you mean to train. The recommendation weighs each arm's cost in it.
# evaluation: {model_parameters: 1.5e9, embedding_width: 2048}

# More evidence for the report.
# gold: gold.conllu
# labelled: reviews.csv

# Forms for other programs. See docs/exports.md.
# exports: [blend, tiktoken, gguf]
