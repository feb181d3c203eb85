"""The measurements that a search works on: series, gaps, outliers and held-out rows."""
