"""What every part needs: errors, limits, reading and writing files, progress and workers."""
