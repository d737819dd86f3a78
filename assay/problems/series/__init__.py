"""What forecasting and volatility share: times, identifiers and statistical tests."""
