"""Synthetic people who say requests in noisy rooms, for training and for measuring."""
