"""The library of documents: adding, indexing and searching them."""
