"""Recurrent neural networks, written from their equations."""
