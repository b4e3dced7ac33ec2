"""The small models behind recall: an embedder and a reranker, in a worker of their own."""
