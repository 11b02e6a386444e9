"""The learner: its methods, and what it reports."""
