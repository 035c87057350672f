"""Coding agents: their sessions, and one adapter for each kind. Hooks pay for every import."""
