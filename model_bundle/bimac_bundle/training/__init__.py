"""Stages three and four of the paper: training the functional tokens. Only this package needs torch."""
