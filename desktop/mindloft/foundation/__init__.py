"""Foundation models: the pool, the prompt layer and the scheduler."""
