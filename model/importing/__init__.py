"""Ordinary networks, with their encoders, from models that other tools have trained."""
