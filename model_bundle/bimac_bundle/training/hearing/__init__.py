"""Adapts Whisper to requests, and finds out how it mishears them."""
