"""jieba's words: cutting text into them, and counting them."""
