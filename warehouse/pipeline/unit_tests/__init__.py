"""`warehouse test`: runs a project's SQL on fixture rows, in a database in memory."""
