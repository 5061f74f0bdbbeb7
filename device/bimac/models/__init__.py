"""The int8 bundle, and a module for each network. Nothing here knows a skill."""
