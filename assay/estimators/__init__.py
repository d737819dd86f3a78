"""Our own scikit-learn estimators, for the methods that no well-kept library has."""
