"""Dependency trees from pretrained language models, without training on trees."""

__version__ = "0.1.0"
