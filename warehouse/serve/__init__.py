"""What readers of the file use: marts, cubes, stored macros, exports."""
