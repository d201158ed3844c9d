"""People: skeletons, clips, anatomy and contacts."""
