"""The fitted steps that turn a raw panel into standardised series, and back."""
