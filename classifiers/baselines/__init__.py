"""The GAN-BERT paper's baselines that fine-tune nothing."""
