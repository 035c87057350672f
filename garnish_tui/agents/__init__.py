"""Coding agents: their sessions, and an adapter for each.

Hooks import these, so keep them light.
"""
