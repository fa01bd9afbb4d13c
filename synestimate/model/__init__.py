"""The capture-recapture mixture: pure mathematics, with no input or output."""
