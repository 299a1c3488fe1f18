"""Races `elmpipe outliers` against scikit-learn's LocalOutlierFactor, for docs/reference/outliers.md."""
