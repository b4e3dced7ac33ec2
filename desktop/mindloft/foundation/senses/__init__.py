"""The specialist models that hear, speak and see, each in a worker."""
