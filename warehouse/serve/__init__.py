"""What readers of the warehouse use: the catalog, cubes, stored macros, mart files and exports."""
