"""GAN-BERT, and the plain fine-tuned encoder that it is compared with."""
