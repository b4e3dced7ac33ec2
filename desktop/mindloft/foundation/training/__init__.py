"""Training a LoRA adapter with PEFT, in a process of its own."""
