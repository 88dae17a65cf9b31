"""What the fine-tuned models share: the training loop, checkpoints, scoring and their folders."""
