"""The paper's estimator, on one machine or many."""
