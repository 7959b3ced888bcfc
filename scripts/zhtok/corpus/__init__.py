"""From files as people have them to pieces of documents, split into train and held-out."""
