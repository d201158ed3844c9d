"""From a clip to a robot motion: binding, targets, solving and quality."""
