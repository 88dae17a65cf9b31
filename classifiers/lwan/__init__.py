"""The label-wise attention network with dual attention (Khanna et al.)."""
