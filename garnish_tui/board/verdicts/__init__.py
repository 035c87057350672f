"""Running a quest's gates, and knowing whether their verdicts still hold."""
