"""Photos, recordings and other files that users bring: decoding, limits and touching up."""
