"""The detectors of outliers."""
