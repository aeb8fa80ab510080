"""Seeded kernels, built on each route and checked against a plain model."""
