"""Every quest of a home at one moment, kept current and searchable."""
