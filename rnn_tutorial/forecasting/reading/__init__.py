"""Reading time series from CSV, TSV and xlsx files, by the rules in docs/files.md.

A file passes through `rows` (bytes to cells of text), `layout` (which rows are the table),
`times` and `dates` (the index) and `numbers` (the values). `table` joins the steps.
"""

from rnn_tutorial.forecasting.reading.table import read_series, read_table

__all__ = ["read_series", "read_table"]
