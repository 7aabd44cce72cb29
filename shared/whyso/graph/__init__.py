"""The catalogue graph, and spreading activation over it. Nothing here knows Redis."""
