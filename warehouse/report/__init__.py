"""The HTML report: one file that works offline."""

from warehouse.report.write import write_plot, write_report

__all__ = ["write_plot", "write_report"]
