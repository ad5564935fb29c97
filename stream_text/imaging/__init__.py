"""Arrays, geometry and resampling that every stage shares."""
