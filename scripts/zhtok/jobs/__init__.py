"""What a rule's job has while it runs. It needs only the standard library and tqdm."""
